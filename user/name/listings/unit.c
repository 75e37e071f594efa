// SPDX-License-Identifier: GPL-2.0-only

#include "name/listings/unit.h"
#include "base/search.h"
#include "format/machine-code/decode.h"
#include "name/codemap/lookup.h"

#define LISTED_SIZE_MAX (16U << 20)
#define CALLEES_NAMED 3

struct making {
	struct unit *unit;
	struct listings *listings;
	struct recording *recording;
	struct listed_file *file; /* or NULL */
	u64 base; /* the key of a hit at the code's start */
};

struct listed_file *listings_file(struct listings *listings,
				  const struct recording *recording,
				  const struct region *region)
{
	g_autofree char *id =
		g_base64_encode(region->build_id.bytes, region->build_id.size);
	g_autofree char *key = g_strconcat(id, " ", region->path, NULL);
	struct listed_file *file = g_hash_table_lookup(listings->files, key);

	if (!file) {
		file = listed_file_open(region, recording->profile->wall_time);
		g_hash_table_insert(listings->files, g_steal_pointer(&key),
				    file);
	}
	return file;
}

static const char *label_of_outermost(struct inlined place)
{
	while (place.caller)
		place = *place.caller;
	return place.frame ? place.frame->function->label : NULL;
}

static const char *name_in_process(const struct making *making, u64 addr)
{
	const struct unit *unit = making->unit;
	struct recording *recording = making->recording;
	const struct named *named =
		namer_name(recording->namer, unit->space, addr, unit->time);
	const struct region *region;
	struct listed_file *file;

	if (!named->span)
		return NULL;
	if (!named->flaw)
		return label_of_outermost(
			(struct inlined){ named->frame, named->caller });

	/* The recording has only the symbols that samples hit. */
	region = address_map_find(recording->profile->addresses,
				  unit->space->id, addr, unit->time);
	file = region && region->path ?
		       listings_file(making->listings, recording, region) :
		       NULL;
	if (!file || file->why_unusable)
		return NULL;
	return label_of_outermost(
		listed_file_frames(file,
				   addr - region->start + region->offset));
}

static int hotter_first(const void *a, const void *b, void *samples)
{
	return COMPARE(GPOINTER_TO_SIZE(g_hash_table_lookup(samples, b)), GPOINTER_TO_SIZE(g_hash_table_lookup(samples, a))) ?:
		       strcmp(((const struct function *)a)->label,
			      ((const struct function *)b)->label);
}

static const char *name_callees(const struct making *making,
				GHashTable *callees)
{
	g_autoptr(GList) all =
		g_list_sort_with_data(g_hash_table_get_keys(callees),
				      hotter_first, callees);
	g_autoptr(GString) text = g_string_new("sampled in ");
	const GList *each = all;

	for (int i = 0; each && i < CALLEES_NAMED; i++, each = each->next)
		g_string_append_printf(text, "%s%s", i ? ", " : "",
				       ((struct function *)each->data)->label);
	if (each)
		g_string_append_printf(text, " and %u more",
				       g_list_length((GList *)each));
	return g_string_chunk_insert_const(making->listings->texts, text->str);
}

/*
 * A runtime may change a call's target after it has announced the code, so the callees that were sampled come
 * first. A native file's targets are as the instructions say.
 */
static const char *name_target(const struct making *making,
			       const struct instruction *instruction,
			       GHashTable *callees)
{
	const struct listing *listing = making->unit->listing;
	u64 target = instruction->target;
	bool is_elsewhere = target && target - listing->addr >= listing->size;

	if (making->file && is_elsewhere)
		return label_of_outermost(listed_file_frames(
			making->file,
			binary_offset(&making->file->lines->binary, target)));
	if (callees && instruction->flow == FLOW_CALL)
		return name_callees(making, callees);
	return is_elsewhere ? name_in_process(making, target) : NULL;
}

static void add_instruction(const struct making *making,
			    const struct instruction *instruction)
{
	const struct unit *unit = making->unit;
	u64 key = making->base + instruction->offset;
	struct listed_instruction listed = {
		unit->listing->addr + instruction->offset, instruction->text
	};
	GHashTable *callees = NULL;

	for (u8 i = 0; i < instruction->size; i++) {
		const struct hit *hit =
			g_hash_table_lookup(unit->hits, hash_key(key + i));

		if (!hit)
			continue;
		listed.self += hit->self;
		listed.below += hit->below;
		callees = hit->callees ?: callees;
	}
	listed.target = name_target(making, instruction, callees);
	/* A call's own place is that of its last byte, as for a sample in its callee. */
	if (instruction->flow == FLOW_CALL)
		key += instruction->size - 1;
	listed.place = making->file ? listed_file_frames(making->file, key) :
				      code_frame_at(making->recording->profile,
						    unit->described, key,
						    making->recording->naming);
	g_array_append_val(unit->listing->instructions, listed);
}

/* Where a sample has interrupted the code, an instruction begins. */
static GArray *find_starts(const struct making *making)
{
	const struct unit *unit = making->unit;
	GArray *starts = g_array_new(FALSE, FALSE, sizeof(u32));

	for (u32 offset = 0; offset < unit->listing->size; offset++) {
		const struct hit *hit =
			g_hash_table_lookup(unit->hits,
					    hash_key(making->base + offset));

		if (hit && hit->self)
			g_array_append_val(starts, offset);
	}
	return starts;
}

static void read_lines(const struct making *making, const GArray *instructions)
{
	g_autoptr(GArray) offsets = g_array_new(FALSE, FALSE, sizeof(u64));

	for (guint i = 0; i < instructions->len; i++) {
		const struct instruction *each =
			&g_array_index(instructions, struct instruction, i);
		u64 offset = making->base + each->offset +
			     (each->flow == FLOW_CALL ? each->size - 1 : 0);

		g_array_append_val(offsets, offset);
	}
	listed_file_read_lines(making->file, offsets);
}

/* Returns why there are no instructions, or NULL. */
static const char *list_bytes(const struct making *making, const u8 *bytes)
{
	const struct unit *unit = making->unit;
	g_autoptr(GArray) starts = find_starts(making);
	struct machine_code code = { unit->machine, unit->listing->addr, bytes,
				     unit->listing->size, starts };
	g_autoptr(GArray) instructions =
		machine_code_decode(&code, making->listings->texts);

	if (!instructions)
		return "its processor is neither x86 nor arm64";
	if (making->file)
		read_lines(making, instructions);
	for (guint i = 0; i < instructions->len; i++)
		add_instruction(making, &g_array_index(instructions,
						       struct instruction, i));
	return NULL;
}

static const char *list_native(struct making *making)
{
	struct listing *listing = making->unit->listing;
	const struct symbol *symbol;
	g_autofree u8 *bytes = NULL;

	making->file = listings_file(making->listings, making->recording,
				     making->unit->region);
	if (making->file->why_unusable)
		return making->file->why_unusable;
	symbol = symtab_find(making->file->symbols, making->unit->offset);
	if (!symbol)
		return "its file does not tell where it begins";
	if (symbol->size > LISTED_SIZE_MAX)
		return "it is larger than 16 MiB";

	making->base = symbol->start;
	listing->addr =
		binary_address(&making->file->lines->binary, symbol->start);
	listing->size = symbol->size;
	bytes = listed_file_read(making->file, symbol);
	return bytes ? list_bytes(making, bytes) : "its file is cut short";
}

static const char *list_generated(const struct making *making)
{
	const struct jit_code *jit = making->unit->jit;

	if (making->unit->listing->frame->type == FRAME_INTERPRETED &&
	    !jit->code.bytes)
		return "it was interpreted there; -f top --lines has its lines";
	if (!jit->code.bytes)
		return "the recording does not have its bytes, as when a perf map names it";
	return jit->code.size > LISTED_SIZE_MAX ?
		       "it is larger than 16 MiB" :
		       list_bytes(making, jit->code.bytes);
}

void unit_list(struct unit *unit, struct listings *listings,
	       struct recording *recording)
{
	struct making making = { unit, listings, recording };
	struct listing *listing = unit->listing;

	if (!listing->self && !listing->below)
		listing->why_empty = "it has no samples";
	else if (unit->jit)
		listing->why_empty = list_generated(&making);
	else if (unit->region)
		listing->why_empty = list_native(&making);
	else
		listing->why_empty =
			"a recording has none of the kernel's code; use perf annotate";
}
