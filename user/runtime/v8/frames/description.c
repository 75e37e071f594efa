// SPDX-License-Identifier: GPL-2.0-only

#include <linux/jitprof.h>

#include "protocol/notes.h"
#include "runtime/v8/frames/deopt-points.h"
#include "runtime/v8/frames/description.h"
#include "runtime/v8/heap/tables.h"

/* In the deoptimization data, the offset of the exits follows the table of inlinings. */
#define DEOPT_EXITS_AFTER_INLININGS 1
#define LITERALS_MAX 65536
/* A description takes from the heap's budget, so that a process cannot fill the journal at will. */
#define BYTES_PER_UNIT 32
#define KEPT_BYTES_MAX (1 << 20)
/* A function that is inlined into itself has this in place of a literal. */
#define OWN_FUNCTION UINT32_MAX

/* One place at which a function was inlined. Zeros stand for the code's own function. */
struct instance {
	int function;
	u32 caller; /* the frame that it was inlined into, or 0 */
};

/* @instances has an entry for each inlining, or is NULL. Returns 0 on failure. */
static u32 frame_at(struct v8_tree *tree, const GArray *instances,
		    struct v8_place place)
{
	struct instance instance = { 0 };

	if (place.inlining >= (s32)(instances ? instances->len : 0))
		return 0;
	if (place.inlining >= 0)
		instance = g_array_index(instances, struct instance,
					 place.inlining);
	return v8_tree_frame(tree, instance.function, place.position,
			     instance.caller);
}

static GArray *add_inlinings(struct v8_tree *tree, const GArray *inlinings,
			     const GArray *literals)
{
	g_autoptr(GArray) instances =
		g_array_new(FALSE, FALSE, sizeof(struct instance));

	for (guint i = 0; i < inlinings->len; i++) {
		struct v8_inlining each =
			g_array_index(inlinings, struct v8_inlining, i);
		struct instance instance = { .caller = frame_at(tree, instances,
								each.call) };

		if (each.literal != OWN_FUNCTION)
			instance.function = v8_tree_function(
				tree, v8_literal(literals, each.literal));
		if (instance.function < 0 || !instance.caller)
			return NULL;
		g_array_append_val(instances, instance);
	}
	return g_steal_pointer(&instances);
}

/* The code from @end on gets no place. */
static bool add_positions(struct v8_tree *tree, const GArray *instances,
			  const GArray *positions, u32 end)
{
	for (guint i = 0; i < positions->len; i++) {
		struct v8_position each =
			g_array_index(positions, struct v8_position, i);
		u32 number = frame_at(tree, instances, each.place);

		if (!number)
			return false;
		if (each.offset < end)
			v8_tree_add_range(tree, each.offset, number);
	}
	v8_tree_add_range(tree, end, 0);
	return true;
}

static bool describe_without_positions(struct v8_description *out,
				       const struct v8_code *code,
				       const GArray *literals)
{
	struct v8_deopt_points points = { code->deopt_data, literals,
					  out->calls, out->bytes, out->exits };

	out->code.flags |= JITPROF_CODE_APPROXIMATE;
	return !out->tree.sources.heap->layout->version
			->has_known_translations ||
	       v8_add_deopt_points(&out->tree, &points);
}

static bool describe_optimized(struct v8_description *out,
			       const struct v8_code *code)
{
	struct v8_heap *heap = out->tree.sources.heap;
	const u32 *of = heap->layout->of;
	u32 last = of[V8_DEOPT_INLININGS] + DEOPT_EXITS_AFTER_INLININGS;
	g_autoptr(GArray) data = v8_words(heap, code->deopt_data, last + 1);
	g_autoptr(GArray) positions =
		v8_read_positions(heap, code->object,
				  heap->layout->version->code_positions);
	g_autoptr(GArray) literals = NULL;
	g_autoptr(GArray) inlinings = NULL;
	g_autoptr(GArray) instances = NULL;
	g_autoptr(GBytes) table = NULL;

	if (!positions || !data ||
	    data->len <= MAX(last, of[V8_DEOPT_LITERALS]))
		return false;
	out->exits = (u32)v8_smi(g_array_index(data, u64, last)) ?: UINT32_MAX;
	out->exits = MIN(out->exits, out->code.size);
	out->calls = v8_read_calls(heap, code);
	literals = v8_words(heap,
			    g_array_index(data, u64, of[V8_DEOPT_LITERALS]),
			    LITERALS_MAX);
	if (!out->calls || !literals)
		return false;
	/* Maglev gives a whole loop the position of its head, once it has peeled off an iteration. */
	if (!positions->len || code->id.tier == V8_MAGLEV)
		return describe_without_positions(out, code, literals);

	table = v8_bytes(heap,
			 g_array_index(data, u64, of[V8_DEOPT_INLININGS]));
	inlinings = table ? v8_decode_inlinings(table) : NULL;
	instances = inlinings ? add_inlinings(&out->tree, inlinings, literals) :
				NULL;
	return instances &&
	       add_positions(&out->tree, instances, positions, out->exits);
}

/* V8 computes the positions of a function's bytecode only once it needs them. */
static bool describe_unoptimized(struct v8_description *out,
				 const struct v8_code *code)
{
	struct v8_sources sources = out->tree.sources;
	const struct v8_version *version = sources.heap->layout->version;
	g_autoptr(GArray) positions =
		v8_read_positions(sources.heap, code->bytecode,
				  version->bytecode_positions);
	g_autoptr(GArray) translated = NULL;
	g_autoptr(GBytes) bytecode = NULL;
	g_autoptr(GBytes) lengths = NULL;

	out->lacks_lines = !positions || !positions->len;
	if (out->lacks_lines)
		return true;
	if (code->id.tier == V8_IGNITION)
		return add_positions(&out->tree, NULL, positions,
				     code->id.size);

	lengths = v8_bytes(sources.heap, v8_field(sources.heap, code->object,
						  version->code_positions));
	bytecode = v8_bytes(sources.heap, code->bytecode);
	if (lengths && bytecode && sources.bytecode_sizes)
		translated = v8_decode_baseline(lengths, bytecode, positions,
						sources.bytecode_sizes);
	return !translated ||
	       add_positions(&out->tree, NULL, translated, code->id.size);
}

static bool describe_function(struct v8_description *out,
			      const struct v8_code *code)
{
	if (v8_tree_function(&out->tree, code->shared) < 0 ||
	    !(code->deopt_data ? describe_optimized(out, code) :
				 describe_unoptimized(out, code)))
		return false;
	v8_tree_finish(&out->tree, &out->code);
	return true;
}

static bool describe_regexp(struct v8_description *out,
			    const struct v8_code *code,
			    const struct v8_clues *clues)
{
	g_autofree char *pattern =
		v8_regexp_pattern(out->tree.sources.heap, code, clues);
	g_autofree char *name = g_strconcat("RegExp:", pattern, NULL);

	out->code.name = g_string_chunk_insert(out->tree.texts, name);
	return pattern;
}

static bool read_bytes(struct v8_description *out, const struct v8_code *code)
{
	struct v8_heap *heap = out->tree.sources.heap;
	const struct v8_identity *id = &code->id;
	u8 *bytes;

	if (id->tier == V8_IGNITION) {
		out->code = (struct code){ .size = id->size + 1,
					   .flags = JITPROF_CODE_INTERPRETER };
		out->bytes = v8_bytes(heap, code->bytecode);
		return out->bytes && g_bytes_get_size(out->bytes) == id->size;
	}
	bytes = g_malloc(id->size);
	out->bytes = g_bytes_new_take(bytes, id->size);
	out->code = (struct code){ id->start, id->size, .bytes = bytes };
	return v8_read(heap, id->start, bytes, id->size);
}

static bool finish(struct v8_description *out)
{
	size_t size = notes_size(&out->code);
	g_autoptr(GBytes) notes = NULL;
	u8 *data;

	if (out->code.size > KEPT_BYTES_MAX)
		out->code.bytes = NULL;
	out->tree.sources.heap->budget -=
		(s64)(size + (out->code.bytes ? out->code.size : 0)) /
		BYTES_PER_UNIT;
	if (size > JITPROF_NOTES_MAX)
		return false;
	data = g_malloc0(size + 1);
	notes_write(&out->code, data);
	notes = g_bytes_new_take(data, size);
	out->code.name_size = strlen(out->code.name);
	out->digest = g_bytes_hash(notes) * 31 + g_str_hash(out->code.name);
	out->digest = out->digest ?: 1;
	return out->code.name_size;
}

struct v8_description *v8_describe(struct v8_sources sources,
				   const struct v8_code *code,
				   const struct v8_clues *clues)
{
	struct v8_description *out;

	if (code->id.tier == V8_OTHER_CODE)
		return NULL;
	out = g_new0(struct v8_description, 1);
	out->exits = UINT32_MAX;
	v8_scripts_trim(sources.scripts);
	v8_tree_init(&out->tree, sources, code->id.tier);
	if (read_bytes(out, code) &&
	    (code->id.tier == V8_REGEXP ? describe_regexp(out, code, clues) :
					  describe_function(out, code)) &&
	    finish(out))
		return out;
	v8_description_free(out);
	return NULL;
}

void v8_description_free(struct v8_description *description)
{
	g_clear_pointer(&description->bytes, g_bytes_unref);
	g_clear_pointer(&description->calls, g_array_unref);
	v8_tree_exit(&description->tree);
	g_free(description);
}
