// SPDX-License-Identifier: GPL-2.0-only

#include "profile/groups.h"

/* A build starts thousands of compilers, and a frame for each would hide what they do. */
#define PROCESSES_APART_MAX 8

/* A table of sets, such as the pids that have each title. */
static GHashTable *create_sets(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
				     (GDestroyNotify)g_hash_table_unref);
}

static void add_to_set(GHashTable *sets, const char *key, const void *member)
{
	GHashTable *set = g_hash_table_lookup(sets, key);

	if (!set) {
		set = g_hash_table_new(NULL, NULL);
		g_hash_table_insert(sets, g_strdup(key), set);
	}
	g_hash_table_add(set, (void *)member);
}

static guint size_of_set(GHashTable *sets, const char *key)
{
	GHashTable *set = g_hash_table_lookup(sets, key);

	return set ? g_hash_table_size(set) : 0;
}

/*
 * Replaces a name's last number with a star, as in "pool-2-thread-*". The numbers before the last
 * tell pools apart, and the digit in "C2 Compiler" is part of a word. Free it with g_free().
 */
static char *without_number(const char *name)
{
	static GRegex *last_number;

	last_number =
		last_number ?:
			      g_regex_new(
				      "\\d+$|(?<![[:alnum:]])\\d+(?=[^[:alnum:]]\\D*$)",
				      0, 0, NULL);
	return g_regex_replace_literal(last_number, name, -1, 0, "*", 0, NULL);
}

/* The number stays in a name that no other thread shares, such as "python3". */
static void label_pools(struct profile *profile)
{
	g_autoptr(GHashTable) names = create_sets();

	for (guint i = 0; i < profile->threads->len; i++) {
		const struct thread *thread = profile->threads->pdata[i];
		g_autofree char *pool = without_number(thread->name);

		add_to_set(names, pool, thread->name);
	}
	for (guint i = 0; i < profile->threads->len; i++) {
		struct thread *thread = profile->threads->pdata[i];
		g_autofree char *pool = without_number(thread->name);
		g_autofree char *label =
			g_strdup_printf("[%s]", size_of_set(names, pool) > 1 ?
							pool :
							thread->name);

		thread->pool_label = profile_text(profile, label);
	}
}

u64 *groups_count_samples(const struct profile *profile)
{
	u64 *counts = g_new0(u64, profile->threads->len + 1);

	for (guint i = 0; i < profile->traces.by_id->len; i++) {
		const struct trace *trace = profile->traces.by_id->pdata[i];

		counts[trace->thread->id] += trace->count;
	}
	return counts;
}

static void label_processes(struct profile *profile)
{
	g_autoptr(GHashTable) pids = create_sets();
	u64 *counts = groups_count_samples(profile);

	for (guint i = 0; i < profile->threads->len; i++) {
		const struct thread *thread = profile->threads->pdata[i];

		if (counts[i])
			add_to_set(pids, thread->process_title,
				   GUINT_TO_POINTER(thread->pid));
	}
	g_free(counts);

	for (guint i = 0; i < profile->threads->len; i++) {
		struct thread *thread = profile->threads->pdata[i];
		guint count = size_of_set(pids, thread->process_title);
		g_autofree char *label = NULL;

		if (count < 2 || count > PROCESSES_APART_MAX)
			continue;
		label = g_strdup_printf("%s pid=%u", thread->process_title,
					thread->pid);
		thread->process_label = profile_text(profile, label);
	}
}

void groups_label(struct profile *profile)
{
	label_pools(profile);
	label_processes(profile);
}

const struct thread **groups_find_leaders(const struct profile *profile,
					  struct grouping grouping)
{
	g_autoptr(GHashTable) by_labels =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	const struct thread **leaders =
		g_new(const struct thread *, profile->threads->len);

	for (guint i = 0; i < profile->threads->len; i++) {
		const struct thread *thread = profile->threads->pdata[i];
		g_autofree char *labels = g_strjoin(
			"\n", grouping.processes ? thread->process_label : "",
			grouping.threads ? thread->pool_label : "", NULL);

		leaders[i] = g_hash_table_lookup(by_labels, labels) ?: thread;
		if (!grouping.threads || grouping.pools)
			g_hash_table_insert(by_labels, g_steal_pointer(&labels),
					    (void *)leaders[i]);
	}
	return leaders;
}
