// SPDX-License-Identifier: GPL-2.0-only

#include "input/cpuprofile/tree.h"
#include "base/search.h"

static void destroy_call(void *data)
{
	struct call *call = data;

	g_clear_pointer(&call->lines, g_array_unref);
	g_free(call);
}

struct call *call_tree_find(const struct call_tree *tree, const json_t *id)
{
	return json_is_integer(id) ?
		       g_hash_table_lookup(tree->by_id,
					   hash_key(json_integer_value(id))) :
		       NULL;
}

static bool add_call(struct call_tree *tree, json_t *json, struct call *caller)
{
	const json_t *id = json_object_get(json, "id");
	struct call *call = g_new(struct call, 1);

	*call = (struct call){ json, caller };
	g_ptr_array_add(tree->calls, call);
	if (!id && tree->is_nested)
		return json_is_object(json);
	return json_is_integer(id) &&
	       g_hash_table_insert(tree->by_id,
				   hash_key(json_integer_value(id)), call);
}

/* A node names its children, its parent, or both. */
static bool link_call(struct call_tree *tree, struct call *call)
{
	const json_t *parent = json_object_get(call->json, "parent");
	json_t *each;
	size_t i;

	json_array_foreach(json_object_get(call->json, "children"), i, each)
	{
		struct call *child = call_tree_find(tree, each);

		if (tree->is_nested) {
			if (!add_call(tree, each, call))
				return false;
			continue;
		}
		if (!child || (child->caller && child->caller != call))
			return false;
		child->caller = call;
	}
	if (json_is_integer(parent) && !call->caller)
		call->caller = call_tree_find(tree, parent);
	return call->caller || json_integer_value(parent) <= 0;
}

const char *call_tree_init(struct call_tree *tree, struct builder *builder,
			   json_t *profile)
{
	json_t *head = json_object_get(profile, "head"), *each;
	size_t i;

	*tree = (struct call_tree){
		builder, g_ptr_array_new_with_free_func(destroy_call),
		g_hash_table_new(NULL, NULL), head
	};
	if (head && !add_call(tree, head, NULL))
		return "a head that is no node";
	json_array_foreach(head ? NULL : json_object_get(profile, "nodes"), i,
			   each)
	{
		if (!add_call(tree, each, NULL))
			return "a node without an id of its own";
	}
	for (i = 0; i < tree->calls->len; i++) {
		if (!link_call(tree, tree->calls->pdata[i]))
			return "nodes that do not form a tree";
	}
	return tree->calls->len ? NULL : "no nodes";
}

void call_tree_exit(struct call_tree *tree)
{
	g_hash_table_unref(tree->by_id);
	g_ptr_array_unref(tree->calls);
}

static const json_t *describe(const struct call *call, const char *key)
{
	return json_object_get(json_object_get(call->json, "callFrame") ?:
				       call->json,
			       key);
}

/* Returns a line or a column that counts from 1, or 0. */
static u32 position_of(const struct call_tree *tree, const struct call *call,
		       const char *key)
{
	const json_t *json = describe(call, key);
	json_int_t number = json_integer_value(json);

	return json_is_integer(json) && number >= 0 && number < INT32_MAX ?
		       number + !tree->is_nested :
		       0;
}

/* Returns the path or the URL that a recording would show. Free it with g_free(). */
static char *file_of(const char *url)
{
	g_autofree char *bare =
		g_strndup(url,
			  strcspn(url, g_str_has_prefix(url, "data:") ? "," :
				       g_str_has_prefix(url, "file:") ? "?" :
									""));

	return g_filename_from_uri(bare, NULL, NULL) ?: g_steal_pointer(&bare);
}

/* A name such as "(idle)" is no function's, and so has no layer. */
static const struct frame *name_call(struct call_tree *tree,
				     const struct call *call)
{
	const char *name = json_string_value(describe(call, "functionName")) ?:
									       "";
	g_autofree char *file =
		file_of(json_string_value(describe(call, "url")) ?: "");
	struct jit_name parts = { *name ? name : NAME_ANONYMOUS,
				  .file = *file ? file : "[eval]",
				  .line = position_of(tree, call, "lineNumber"),
				  .column = position_of(tree, call,
							"columnNumber"),
				  .is_local = true,
				  .layer = LAYER_LANGUAGE };
	const char *colon = strchr(file, ':');

	if (!*file && !parts.line)
		parts = (struct jit_name){ parts.function,
					   .layer = *name == '(' ?
							    LAYER_NONE :
							    LAYER_NATIVE };
	/* A runtime's own modules, such as "node:fs/promises", are known by their whole names. */
	if (colon && *file != '/' && colon[1] != '/' && colon[1] != '\\')
		parts.module = file;
	return builder_jit_frame(tree->builder, parts, "",
				 (struct frame){ .type = FRAME_UNKNOWN });
}

static bool is_root(const struct call *call)
{
	return !call->caller &&
	       !g_strcmp0(json_string_value(describe(call, "functionName")),
			  "(root)");
}

static const struct frame *on_line(struct builder *builder,
				   const struct frame *frame, u32 line)
{
	struct frame key = *frame;

	if (!line || !*frame->function->file)
		return frame;
	key.line = line;
	builder->found |= INPUT_LINES;
	return profile_frame(builder->profile, key);
}

/* Only the innermost frame has a line. A loop among the nodes ends at the builder's limit. */
static const struct stack *name_stack(struct call_tree *tree, struct call *leaf,
				      u32 line)
{
	struct builder *builder = tree->builder;

	for (struct call *call = leaf; call && !builder->has_failed;
	     call = call->caller) {
		if (call != leaf && is_root(call))
			break;
		call->frame = call->frame ?: name_call(tree, call);
		builder_push(builder,
			     call == leaf ?
				     on_line(builder, call->frame, line) :
				     call->frame);
	}
	return builder_stack(builder, false);
}

static u64 common_divisor(u64 a, u64 b)
{
	while (b) {
		u64 rest = a % b;

		a = b;
		b = rest;
	}
	return a;
}

static void read_lines(struct call *call)
{
	struct line_hits hits = { 0 };
	json_t *each;
	size_t i;

	call->lines = g_array_new(FALSE, FALSE, sizeof(hits));
	json_array_foreach(json_object_get(call->json, "positionTicks"), i,
			   each)
	{
		json_int_t line =
			json_integer_value(json_object_get(each, "line"));
		json_int_t ticks =
			json_integer_value(json_object_get(each, "ticks"));

		hits.line = CLAMP(line, 0, INT32_MAX);
		hits.up_to += CLAMP(ticks, 0, INT32_MAX);
		g_array_append_val(call->lines, hits);
	}
	if (!hits.up_to) {
		hits = (struct line_hits){ .up_to = 1 };
		g_array_append_val(call->lines, hits);
	}
	call->stride = call->samples * 5 / 8;
	while (common_divisor(call->stride, call->samples) != 1)
		call->stride++;
}

/*
 * The file counts a node's hits on each line, and does not say which sample was where. The stride
 * visits each of the node's samples once, and so spreads each line's share evenly over time.
 */
const struct stack *call_tree_take_stack(struct call_tree *tree,
					 struct call *call)
{
	struct line_hits *lines;
	u64 hit;

	if (!call->lines)
		read_lines(call);
	lines = (struct line_hits *)call->lines->data;
	call->position = (call->position + call->stride) % call->samples;
	hit = (unsigned __int128)call->position *
	      lines[call->lines->len - 1].up_to / call->samples;
	lines += COUNT_UP_TO(call->lines->len, i, lines[i].up_to, hit);
	if (!lines->stack)
		lines->stack = name_stack(tree, call, lines->line);
	return lines->stack;
}
