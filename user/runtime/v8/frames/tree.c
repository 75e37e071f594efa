// SPDX-License-Identifier: GPL-2.0-only

#include "base/search.h"
#include "runtime/v8/frames/tree.h"

/* A frame's key has its function, its caller and its line or position in one word. */
#define FUNCTION_BITS 13
#define FRAME_BITS 19

static const char tier_marks[] = {
	[V8_IGNITION] = '~',
	[V8_SPARKPLUG] = '^',
	[V8_MAGLEV] = '+',
	[V8_TURBOFAN] = '*',
};

void v8_tree_init(struct v8_tree *tree, struct v8_sources sources,
		  enum v8_tier tier)
{
	*tree = (struct v8_tree){
		sources,
		tier,
		g_string_chunk_new(256),
		g_array_new(FALSE, FALSE, sizeof(struct jitprof_function)),
		g_array_new(FALSE, FALSE, sizeof(struct jitprof_frame)),
		g_array_new(FALSE, FALSE, sizeof(struct jitprof_range)),
		g_array_new(FALSE, FALSE, sizeof(struct jitprof_line)),
		g_array_new(FALSE, FALSE, sizeof(u32)),
		false,
		g_ptr_array_new(),
		g_hash_table_new(NULL, NULL),
		g_hash_table_new(NULL, NULL),
	};
}

void v8_tree_exit(struct v8_tree *tree)
{
	g_string_chunk_free(tree->texts);
	g_array_unref(tree->functions);
	g_array_unref(tree->frames);
	g_array_unref(tree->ranges);
	g_array_unref(tree->lines);
	g_array_unref(tree->columns);
	g_ptr_array_unref(tree->scripts);
	g_hash_table_unref(tree->by_shared);
	g_hash_table_unref(tree->by_place);
}

int v8_tree_function(struct v8_tree *tree, u64 shared)
{
	void *known = g_hash_table_lookup(tree->by_shared, hash_key(shared));
	g_autofree char *name = NULL;
	struct jitprof_function named;
	struct v8_function function;

	if (known)
		return GPOINTER_TO_INT(known) - 1;
	if (tree->functions->len >> FUNCTION_BITS ||
	    !v8_function_read(tree->sources.heap, tree->sources.scripts, shared,
			      &function))
		return -1;
	name = function.script ?
		       g_strdup_printf("JS:%c%s", tier_marks[tree->tier],
				       function.text) :
		       g_strdup(function.text);
	g_free(function.text);

	named.name = g_string_chunk_insert(tree->texts, name);
	named.file =
		function.script ?
			g_string_chunk_insert_const(tree->texts,
						    function.script->name) :
			"";
	g_array_append_val(tree->functions, named);
	g_ptr_array_add(tree->scripts, function.script);
	g_hash_table_insert(tree->by_shared, hash_key(shared),
			    GUINT_TO_POINTER(tree->functions->len));
	return (int)tree->functions->len - 1;
}

/* Columns make for more frames, so only a script with a source map gets them. */
u32 v8_tree_frame(struct v8_tree *tree, int function, s32 position, u32 caller)
{
	const struct v8_script *script = tree->scripts->pdata[function];
	bool needs_column = script && script->names_map;
	u32 column = needs_column ? v8_column_at(script, position) : 0;
	struct jitprof_frame frame = { function, v8_line_at(script, position),
				       .caller = caller };
	void *key = hash_key((u64)(needs_column ? (u32)position : frame.line)
				     << 32 |
			     caller << FUNCTION_BITS | frame.function);
	void *number = g_hash_table_lookup(tree->by_place, key);

	if (number || (tree->frames->len + 1) >> FRAME_BITS)
		return GPOINTER_TO_UINT(number);
	g_array_append_val(tree->frames, frame);
	g_array_append_val(tree->columns, column);
	tree->has_columns |= needs_column;
	g_hash_table_insert(tree->by_place, key,
			    GUINT_TO_POINTER(tree->frames->len));
	return tree->frames->len;
}

void v8_tree_add_range(struct v8_tree *tree, u32 offset, u32 number)
{
	const struct jitprof_function *functions =
		(const void *)tree->functions->data;
	const struct jitprof_frame *frames = (const void *)tree->frames->data;
	const struct jitprof_range *ranges = (const void *)tree->ranges->data;
	struct jitprof_line line = { offset, .file = functions->file };
	struct jitprof_range range = { offset, number };

	if (number ==
	    (tree->ranges->len ? ranges[tree->ranges->len - 1].frame : 0))
		return;
	if (number) {
		line.line = frames[number - 1].line;
		line.column = g_array_index(tree->columns, u32, number - 1);
		line.file = functions[frames[number - 1].function].file;
	}
	g_array_append_val(tree->ranges, range);
	g_array_append_val(tree->lines, line);
}

void v8_tree_finish(struct v8_tree *tree, struct code *code)
{
	tree->result = (struct jitprof_tree){
		(const void *)tree->functions->data,
		(const void *)tree->frames->data,
		(const void *)tree->ranges->data,
		tree->functions->len,
		tree->frames->len,
		tree->ranges->len,
	};
	code->name = tree->result.functions->name;
	code->tree = &tree->result;
	code->columns = tree->has_columns ? (const void *)tree->columns->data :
					    NULL;
	code->lines = (const void *)tree->lines->data;
	code->nr_lines = tree->lines->len;
}
