// SPDX-License-Identifier: GPL-2.0-only
/*
 * A compiled method has three tables. Its places give a scope for each of some addresses. A scope
 * begins with three numbers: the offset of its caller's scope, an index into the metadata, and its
 * bytecode. The metadata holds pointers to Methods.
 */

#include "base/search.h"
#include "runtime/hotspot/frames/numbers.h"
#include "runtime/hotspot/frames/scopes.h"

#define TABLE_MAX (4U << 20)
/* HotSpot inlines far less deeply than this. */
#define DEPTH_MAX 250
#define METHODS_MAX 4096

struct tables {
	u64 places;
	u64 places_end;
	u64 scopes;
	u64 scopes_end;
	u64 metadata;
};

struct reading {
	const struct hotspot *vm;
	struct source_methods *methods;
	struct scopes *out;
	u64 metadata;
	GBytes *scopes;
	GHashTable
		*frames; /* numbers of frames, by the offsets of their scopes */
	GHashTable *
		same_frames; /* numbers of frames, by the GBytes of their contents */
	GHashTable *pointers; /* to Methods, by their index in the metadata */
	GHashTable *
		functions; /* indexes plus one, by the pointers to their Methods */
};

/* JDK 23 has moved the places and scopes out of the blob, and JDK 25 the metadata too. */
static struct tables find_tables(const struct hotspot *vm, u64 blob)
{
	u64 places = hotspot_field(vm, blob, HS_NMETHOD_PLACES);
	u64 scopes = hotspot_field(vm, blob, HS_NMETHOD_SCOPES);
	u64 metadata = hotspot_field(vm, blob, HS_NMETHOD_METADATA);
	u64 outside = hotspot_field(vm, blob, HS_NMETHOD_IMMUTABLE);

	if (!hotspot_has(vm, HS_NMETHOD_IMMUTABLE))
		return (struct tables){
			.places = blob + places,
			.places_end =
				blob + hotspot_field(vm, blob,
						     HS_NMETHOD_DEPENDENCIES),
			.scopes = vm->items[HS_NMETHOD_SCOPES].width ==
						  sizeof(u64) ?
					  scopes :
					  blob + scopes,
			.scopes_end = blob + places,
			.metadata = blob + metadata,
		};
	return (struct tables){
		.places = outside + places,
		.places_end = outside + scopes,
		.scopes = outside + scopes,
		.scopes_end =
			outside +
			hotspot_field(vm, blob, HS_NMETHOD_IMMUTABLE_SIZE),
		.metadata =
			hotspot_has(vm, HS_BLOB_MUTABLE) ?
				hotspot_field(vm, blob, HS_BLOB_MUTABLE) +
					hotspot_field(vm, blob,
						      HS_BLOB_RELOCATION_SIZE) :
				blob + hotspot_field(vm, blob, HS_BLOB_DATA) +
					metadata,
	};
}

/* The copy is empty if the table cannot be read. */
static GBytes *copy_table(const struct hotspot *vm, u64 start, u64 end)
{
	size_t size = end - start <= TABLE_MAX ? end - start : 0;
	u8 *copy = g_malloc(size);

	return g_bytes_new_take(copy,
				hotspot_read(vm, start, copy, size) ? size : 0);
}

static u64 look_up(GHashTable *table, u64 key)
{
	return GPOINTER_TO_SIZE(g_hash_table_lookup(table, hash_key(key)));
}

static u64 remember(GHashTable *table, u64 key, u64 value)
{
	g_hash_table_insert(table, hash_key(key), GSIZE_TO_POINTER(value));
	return value;
}

/* The metadata is counted from 1. */
static u64 method_at(struct reading *reading, u32 index)
{
	return look_up(reading->pointers, index) ?:
		       remember(reading->pointers, index,
				hotspot_number(reading->vm,
					       reading->metadata +
						       (index - 1ULL) *
							       sizeof(u64),
					       sizeof(u64)));
}

static u32 function_of(struct reading *reading, u64 pointer,
		       const struct source_method *method)
{
	struct jitprof_function function = { method->name, method->file };
	GArray *functions = reading->out->functions;

	if (!look_up(reading->functions, pointer))
		remember(reading->functions, pointer,
			 g_array_append_val(functions, function)->len);
	return look_up(reading->functions, pointer) - 1;
}

/* Many scopes differ only in their variables, and become one frame. */
static u32 add_frame(struct reading *reading, const struct jitprof_frame *frame)
{
	g_autoptr(GBytes) key = g_bytes_new(frame, sizeof(*frame));
	u32 number = GPOINTER_TO_UINT(
		g_hash_table_lookup(reading->same_frames, key));

	if (number)
		return number;
	number = g_array_append_val(reading->out->frames, *frame)->len;
	g_hash_table_insert(reading->same_frames, g_steal_pointer(&key),
			    GUINT_TO_POINTER(number));
	return number;
}

struct scope {
	u32 offset;
	u32 caller; /* the offset of its scope, or 0 */
	u32 method;
	u32 bytecode_index;
};

/* The table has the bytecode's index plus one, so that 0 can stand for the method's entry. */
static bool read_scope(const struct reading *reading, u32 offset,
		       struct scope *ret)
{
	struct cursor rest;

	rest.pos = g_bytes_get_data(reading->scopes, &rest.left);
	if (offset >= rest.left)
		return false;
	cursor_take(&rest, offset);
	ret->offset = offset;
	ret->caller = number_take(reading->vm, &rest);
	ret->method = number_take(reading->vm, &rest);
	ret->bytecode_index = (number_take(reading->vm, &rest) ?: 1) - 1;
	return ret->method && ret->bytecode_index <= UINT16_MAX;
}

/* Returns the frame's number, or 0. The outermost scope must be of the compiled method. */
static u32 add_scope(struct reading *reading, const struct scope *scope,
		     u32 caller)
{
	u64 pointer = method_at(reading, scope->method);
	const struct source_method *method =
		reading->out->functions->len < METHODS_MAX ?
			source_methods_at(reading->methods, pointer) :
			NULL;
	struct jitprof_frame frame = { .bytecode_index = scope->bytecode_index,
				       .caller = caller };

	if (!method)
		return 0;
	frame.function = function_of(reading, pointer, method);
	frame.line = source_method_line(method, frame.bytecode_index);
	return caller || !frame.function ?
		       remember(reading->frames, scope->offset,
				add_frame(reading, &frame)) :
		       0;
}

/* Returns the number of the frame for the scope at @offset, or 0. */
static u32 frame_of(struct reading *reading, u32 offset)
{
	struct scope chain[DEPTH_MAX];
	u32 depth = 0, frame = 0;

	while (offset && !(frame = look_up(reading->frames, offset))) {
		if (depth == DEPTH_MAX ||
		    !read_scope(reading, offset, &chain[depth]))
			return 0;
		offset = chain[depth++].caller;
	}
	while (depth--) {
		frame = add_scope(reading, &chain[depth], frame);
		if (!frame)
			break;
	}
	return frame;
}

/* perf knows nothing of inlining, and gets the innermost line. */
static void add_range(struct scopes *scopes, u32 offset, u32 number)
{
	struct jitprof_frame frame =
		number ? g_array_index(scopes->frames, struct jitprof_frame,
				       number - 1) :
			 (struct jitprof_frame){ 0 };
	struct jitprof_line line = { offset, frame.line, 0,
				     g_array_index(scopes->functions,
						   struct jitprof_function,
						   frame.function)
					     .file };
	const struct jitprof_line *last =
		scopes->lines->len ?
			&g_array_index(scopes->lines, struct jitprof_line,
				       scopes->lines->len - 1) :
			NULL;
	struct jitprof_range range = { offset, number };

	g_array_append_val(scopes->ranges, range);
	if (!last || last->line != line.line ||
	    strcmp(last->file, line.file) != 0)
		g_array_append_val(scopes->lines, line);
}

/* Each place is the end of the stretch that it describes. */
static bool add_places(struct reading *reading, GBytes *places, u64 code_size)
{
	const struct hotspot *vm = reading->vm;
	size_t size = hotspot_value(vm, HS_SIZEOF_PLACE);
	struct cursor rest;
	const u8 *place;
	u32 start = 0;

	rest.pos = g_bytes_get_data(places, &rest.left);
	while (size && rest.left && (place = cursor_take(&rest, size))) {
		u64 end = hotspot_field_in(vm, place, size, HS_PLACE_OFFSET);
		u32 scope = hotspot_field_in(vm, place, size, HS_PLACE_SCOPE),
		    frame;

		if (!scope || end <= start || end > code_size)
			continue;
		frame = frame_of(reading, scope);
		if (!frame)
			return false;
		add_range(reading->out, start, frame);
		start = end;
	}
	if (start)
		add_range(reading->out, start, 0);
	return true;
}

bool scopes_read(struct scopes *scopes, struct source_methods *methods,
		 const struct blob *blob, u64 method)
{
	const struct hotspot *vm = methods->vm;
	const struct source_method *own = source_methods_at(methods, method);
	struct tables tables = find_tables(vm, blob->addr);
	g_autoptr(GBytes) places =
		copy_table(vm, tables.places, tables.places_end);
	g_autoptr(GBytes) stream =
		copy_table(vm, tables.scopes, tables.scopes_end);
	g_autoptr(GHashTable) frames = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) same_frames =
		g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
				      (GDestroyNotify)g_bytes_unref, NULL);
	g_autoptr(GHashTable) pointers = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) functions = g_hash_table_new(NULL, NULL);
	struct reading reading = {
		vm,	methods,     scopes,   tables.metadata, stream,
		frames, same_frames, pointers, functions
	};

	*scopes = (struct scopes){
		.functions = g_array_new(FALSE, FALSE,
					 sizeof(struct jitprof_function)),
		.frames =
			g_array_new(FALSE, FALSE, sizeof(struct jitprof_frame)),
		.ranges =
			g_array_new(FALSE, FALSE, sizeof(struct jitprof_range)),
		.lines = g_array_new(FALSE, FALSE, sizeof(struct jitprof_line)),
	};
	if (!own)
		return false;

	function_of(&reading, method, own);
	if (g_bytes_get_size(places) != tables.places_end - tables.places ||
	    !add_places(&reading, places,
			blob->header.end - blob->header.start)) {
		scopes->is_malformed = true;
		g_array_set_size(scopes->functions, 1);
		g_array_set_size(scopes->frames, 0);
		g_array_set_size(scopes->ranges, 0);
		g_array_set_size(scopes->lines, 0);
	}
	scopes->tree = (struct jitprof_tree){
		(void *)scopes->functions->data,
		(void *)scopes->frames->data,
		(void *)scopes->ranges->data,
		scopes->functions->len,
		scopes->frames->len,
		scopes->ranges->len,
	};
	return true;
}

void scopes_free(struct scopes *scopes)
{
	g_array_unref(scopes->functions);
	g_array_unref(scopes->frames);
	g_array_unref(scopes->ranges);
	g_array_unref(scopes->lines);
}
