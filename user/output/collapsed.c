// SPDX-License-Identifier: GPL-2.0-only
/* Collapsed stacks: "root;...;leaf COUNT", one line each, sorted. */

#include "output/output.h"

/* The format has no escapes, so a name's own semicolons become colons. */
static void append_frame(GString *line, const char *name)
{
	size_t start = line->len + !!line->len;

	g_string_append_printf(line, "%s%s", line->len ? ";" : "", name);
	g_strdelimit(line->str + start, ";", ':');
}

static char *make_line(const struct stack *stack, const char *process)
{
	GString *line = g_string_new(NULL);

	if (process)
		append_frame(line, process);
	if (stack->cut)
		append_frame(line, NAME_CUT);
	for (u32 i = stack->depth; i--;)
		append_frame(line, stack->frames[i]->function->label);
	return g_string_free(line, FALSE);
}

static void add_count(GTree *lines, char *line, size_t count)
{
	count += GPOINTER_TO_SIZE(g_tree_lookup(lines, line));
	g_tree_insert(lines, line, GSIZE_TO_POINTER(count));
}

static guint hash_ids(const void *key)
{
	return GPOINTER_TO_SIZE(key) * 0x9e3779b97f4a7c15ULL >> 32;
}

/* A whole machine's stacks go under the names of their processes. */
static void add_by_process(GTree *lines, const struct profile *profile)
{
	g_autoptr(GHashTable) counts = g_hash_table_new(hash_ids, NULL);
	GHashTableIter iter;
	void *key, *count;

	for (guint i = 0; i < profile->samples->len; i++) {
		const struct sample *sample =
			&g_array_index(profile->samples, struct sample, i);

		key = GSIZE_TO_POINTER((u64)sample->thread << 32 |
				       sample->stack);
		count = g_hash_table_lookup(counts, key);
		g_hash_table_insert(counts, key,
				    GSIZE_TO_POINTER(GPOINTER_TO_SIZE(count) +
						     1));
	}

	g_hash_table_iter_init(&iter, counts);
	while (g_hash_table_iter_next(&iter, &key, &count)) {
		u64 ids = GPOINTER_TO_SIZE(key);
		const struct thread *thread =
			profile->threads->pdata[ids >> 32];

		add_count(lines,
			  make_line(profile->stacks.by_id->pdata[(u32)ids],
				    thread->process_name),
			  GPOINTER_TO_SIZE(count));
	}
}

static int compare_lines(const void *a, const void *b, void *unused)
{
	return strcmp(a, b);
}

static gboolean print_line(void *line, void *count, void *file)
{
	fprintf(file, "%s %zu\n", (char *)line, GPOINTER_TO_SIZE(count));
	return FALSE;
}

static void write_collapsed(FILE *file, const struct profile *profile)
{
	g_autoptr(GTree) lines =
		g_tree_new_full(compare_lines, NULL, g_free, NULL);
	const GPtrArray *stacks = profile->stacks.by_id;

	if (profile->whole_machine) {
		add_by_process(lines, profile);
	} else {
		for (guint i = 0; i < stacks->len; i++) {
			const struct stack *stack = stacks->pdata[i];

			add_count(lines, make_line(stack, NULL),
				  stack->samples);
		}
	}
	g_tree_foreach(lines, print_line, file);
}

const struct output output_collapsed = {
	.name = "collapsed",
	.extensions = { ".collapsed", ".folded", ".txt" },
	.write = write_collapsed,
};
