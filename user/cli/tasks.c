// SPDX-License-Identifier: GPL-2.0-only

#include "cli/tasks.h"
#include "base/error.h"
#include "base/search.h"
#include "base/text.h"

#define LISTED 6

/* A process or a pool of threads. */
struct group {
	char *text;
	u64 samples;
};

static void free_group(void *group)
{
	g_free(((struct group *)group)->text);
	g_free(group);
}

static int busier_first(const void *left, const void *right)
{
	const struct group *a = *(struct group *const *)left,
			   *b = *(struct group *const *)right;

	return a->samples != b->samples ? COMPARE(b->samples, a->samples) :
					  strcmp(a->text, b->text);
}

/* Lists the groups with the most samples. Threads that @describe gives the same text are a group. */
static char *list_groups(const struct profile *profile,
			 char *(*describe)(const struct thread *thread))
{
	g_autoptr(GHashTable) by_text =
		g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GPtrArray) groups =
		g_ptr_array_new_with_free_func(free_group);
	u64 *counts = groups_count_samples(profile);
	GString *list = g_string_new(NULL);

	for (guint i = 0; i < profile->threads->len; i++) {
		g_autofree char *text = describe(profile->threads->pdata[i]);
		struct group *group = g_hash_table_lookup(by_text, text);

		if (!counts[i])
			continue;
		if (!group) {
			group = g_new0(struct group, 1);
			group->text = g_steal_pointer(&text);
			g_hash_table_insert(by_text, group->text, group);
			g_ptr_array_add(groups, group);
		}
		group->samples += counts[i];
	}
	g_free(counts);

	g_ptr_array_sort(groups, busier_first);
	for (guint i = 0; i < MIN(groups->len, LISTED); i++) {
		const struct group *group = groups->pdata[i];

		g_string_append_printf(list, "%s%s %s", i ? ", " : "",
				       group->text,
				       SHARE(group->samples, profile->total));
	}
	if (groups->len > LISTED)
		g_string_append_printf(list, ", and %s more",
				       COUNT(groups->len - LISTED));
	return g_string_free(list, FALSE);
}

static char *describe_process(const struct thread *thread)
{
	return g_strdup_printf("%u (%s)", thread->pid, thread->process_title);
}

static char *describe_pool(const struct thread *thread)
{
	return g_strdup(thread->pool_label);
}

char *tasks_list_processes(const struct profile *profile)
{
	return list_groups(profile, describe_process);
}

static bool has_process(const struct profile *profile, u32 pid)
{
	for (guint i = 0; i < profile->traces.by_id->len; i++) {
		const struct trace *trace = profile->traces.by_id->pdata[i];

		if (trace->thread->pid == pid)
			return true;
	}
	return false;
}

static int check_pids(const GArray *pids, const struct profile *profile,
		      const char *path)
{
	g_autoptr(GString) missing = g_string_new(NULL);
	g_autofree char *choices = NULL;
	guint found = 0;

	for (guint i = 0; i < pids->len; i++) {
		u32 pid = g_array_index(pids, u32, i);

		if (has_process(profile, pid))
			found++;
		else
			g_string_append_printf(missing, "%s%u",
					       missing->len ? ", " : "", pid);
	}
	if (found == pids->len)
		return 0;
	if (found) {
		warning_print("%s has no samples of process %s", path,
			      missing->str);
		return 0;
	}
	choices = tasks_list_processes(profile);
	return fail("%s has no samples of process %s; give --pid one of %s",
		    path, missing->str, choices);
}

int tasks_check(const struct selection *selection,
		const struct profile *profile, const char *path)
{
	g_autofree char *choices = NULL;

	if (!profile->total)
		return 0;
	if (check_pids(selection->pids, profile, path))
		return -1;
	for (guint i = 0; i < profile->threads->len; i++) {
		if (selection_has_thread(selection, profile->threads->pdata[i]))
			return 0;
	}
	choices = list_groups(profile, describe_pool);
	return fail(
		"no thread of %s matches --thread; its busiest threads, in brackets, are %s",
		path, choices);
}
