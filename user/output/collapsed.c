// SPDX-License-Identifier: GPL-2.0-only
/* Collapsed stacks: "root;...;leaf COUNT", one line each, sorted. */

#include "output/output.h"
#include "profile/path.h"

/* The format has no escapes, so a name's own semicolons become colons. */
static char *make_line(const GPtrArray *labels)
{
	GString *line = g_string_new(NULL);

	for (guint i = 0; i < labels->len; i++) {
		size_t start;

		if (i)
			g_string_append_c(line, ';');
		start = line->len;
		g_string_append(line, labels->pdata[i]);
		g_strdelimit(line->str + start, ";", ':');
	}
	/* Readers would skip a line that begins as a comment does. */
	if ((*line->str == '#' && strchr(" #!", line->str[1])) ||
	    g_str_has_prefix(line->str, "// ")) {
		char escape[sizeof("\\xNN")];

		snprintf(escape, sizeof(escape), "\\x%02x", (u8)*line->str);
		g_string_prepend(g_string_erase(line, 0, 1), escape);
	}
	return g_string_free(line, FALSE);
}

static void add_count(GTree *lines, char *line, size_t count)
{
	count += GPOINTER_TO_SIZE(g_tree_lookup(lines, line));
	g_tree_insert(lines, line, GSIZE_TO_POINTER(count));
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

static void write_collapsed(FILE *file, const struct profile *profile,
			    const struct output_options *options)
{
	g_autoptr(GTree) lines =
		g_tree_new_full(compare_lines, NULL, g_free, NULL);
	g_autoptr(GPtrArray) labels = g_ptr_array_new();

	for (guint i = 0; i < profile->traces.by_id->len; i++) {
		const struct trace *trace = profile->traces.by_id->pdata[i];

		if (trace->event != profile->event)
			continue;
		path_of(profile, trace, options->grouping, options->reverse,
			labels);
		add_count(lines, make_line(labels),
			  trace_amount(trace, output_by_weight(options,
							       trace->event)));
	}
	g_tree_foreach(lines, print_line, file);
}

const struct output output_collapsed = {
	.name = "collapsed",
	.extensions = { ".collapsed", ".folded", ".txt" },
	.takes = OUTPUT_TAKES_AMOUNTS | OUTPUT_TAKES_REVERSE,
	.write = write_collapsed,
};
