// SPDX-License-Identifier: GPL-2.0-only

#include "input/perf-script/stacks.h"
#include "name/frames/code-frames.h"

#define KERNEL_START 0xffff000000000000ULL

void script_stacks_init(struct script_stacks *stacks, struct builder *builder)
{
	*stacks = (struct script_stacks){
		builder, g_array_new(FALSE, FALSE, sizeof(struct script_place)),
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
		g_string_new(NULL)
	};
}

void script_stacks_exit(struct script_stacks *stacks)
{
	g_string_free(stacks->key, TRUE);
	g_hash_table_unref(stacks->frames);
	g_array_unref(stacks->places);
}

static char *copy_text(struct cursor text)
{
	return g_strndup(text.left ? (const char *)text.pos : "", text.left);
}

/* A perf map, or one of the files that 'perf inject --jit' makes of a jitdump */
static bool has_generated_code(const char *module)
{
	return (g_str_has_prefix(module, "perf-") &&
		g_str_has_suffix(module, ".map")) ||
	       (g_str_has_prefix(module, "jitted-") &&
		g_str_has_suffix(module, ".so")) ||
	       g_str_has_prefix(module, "[JIT]");
}

static bool is_kernel(const struct script_frame *frame, const char *module)
{
	return (frame->address >= KERNEL_START &&
		strcmp(module, "[vsyscall]") != 0 &&
		strcmp(module, NAME_UNKNOWN) != 0) ||
	       g_str_has_prefix(module, "[kernel.") ||
	       g_str_has_prefix(module, "vmlinux") ||
	       g_str_has_suffix(module, ".ko");
}

/* One function's lines can be in several files, so each frame has its own file. */
static const struct frame *name_place(struct builder *builder,
				      const struct script_place *place)
{
	g_autofree char *symbol = copy_text(place->frame.symbol);
	g_autofree char *path = copy_text(place->frame.file);
	g_autofree char *source = copy_text(place->source);
	struct function function = { symbol, module_of_path(path),
				     .layer = *path ? LAYER_NATIVE :
						      LAYER_NONE };
	struct frame frame = { .type = *path ? FRAME_NATIVE : FRAME_UNKNOWN,
			       .inlined_from = { place->line ? source : NULL,
						 place->line } };
	bool is_generated = has_generated_code(function.module);

	if (!*symbol || !strcmp(symbol, NAME_UNKNOWN)) {
		function.name = NAME_UNKNOWN;
		function.layer = LAYER_NONE;
	} else if (is_generated) {
		struct jit_name name = jit_name_parse(symbol, "");

		frame.type = place->frame.is_inlined ? FRAME_INLINED :
						       name.type;
		frame.tier = name.tier;
		return builder_jit_frame(builder, name, "jit", frame);
	}
	if (is_kernel(&place->frame, function.module)) {
		function.module = "kernel";
		function.layer = *path ? LAYER_KERNEL : LAYER_NONE;
		frame.type = FRAME_KERNEL;
	} else if (is_generated || !strcmp(function.module, NAME_UNKNOWN)) {
		function.module = "";
		frame.type = FRAME_UNKNOWN;
	}
	if (place->frame.is_inlined)
		frame.type = FRAME_INLINED;
	return builder_frame(builder, function, frame);
}

static void add_to_key(GString *key, struct cursor text)
{
	if (text.left)
		g_string_append_len(key, (const char *)text.pos,
				    (gssize)text.left);
	g_string_append_c(key, '\n');
}

static const struct frame *frame_of(struct script_stacks *stacks,
				    const struct script_place *place)
{
	GString *key = g_string_truncate(stacks->key, 0);
	const struct frame *frame;

	g_string_append_c(key,
			  '0' + place->frame.is_inlined +
				  2 * (place->frame.address >= KERNEL_START));
	add_to_key(key, place->frame.symbol);
	add_to_key(key, place->frame.file);
	add_to_key(key, place->source);
	if (place->line)
		g_string_append_printf(key, "%u", place->line);
	frame = g_hash_table_lookup(stacks->frames, key->str);
	if (!frame) {
		frame = name_place(stacks->builder, place);
		g_hash_table_insert(stacks->frames, g_strdup(key->str),
				    (void *)frame);
	}
	return frame;
}

/*
 * An inlined frame has the file of the next frame, at the same address. perf also marks a function
 * as inlined if its name in the debug information is not its symbol's, and no such frame follows then.
 */
static void find_hosts(GArray *places)
{
	const struct script_frame *caller = NULL;

	for (guint i = places->len; i--;) {
		struct script_frame *frame =
			&g_array_index(places, struct script_place, i).frame;

		frame->is_inlined &= caller &&
				     caller->address == frame->address;
		if (frame->is_inlined)
			frame->file = caller->file;
		caller = frame;
	}
}

const struct stack *script_stacks_take(struct script_stacks *stacks)
{
	GArray *places = stacks->places;

	find_hosts(places);
	for (guint i = 0; i < places->len; i++)
		builder_push(stacks->builder,
			     frame_of(stacks,
				      &g_array_index(places,
						     struct script_place, i)));
	g_array_set_size(places, 0);
	return builder_stack(stacks->builder, false);
}
