// SPDX-License-Identifier: GPL-2.0-only

#include "input/pprof/tables.h"
#include "base/bytes.h"
#include "base/search.h"
#include "name/frames/code-frames.h"

/* Many functions and samples can refer to one string, so a longer string is cut. */
#define STRING_SIZE_MAX 4096

struct pprof_function {
	const char *name;
	const char *file;
};

void pprof_require(struct pprof_tables *tables, bool is_sound,
		   const char *fault)
{
	if (!is_sound && !tables->fault)
		tables->fault = fault;
}

const char *pprof_string(struct pprof_tables *tables, u64 index)
{
	pprof_require(tables, index < tables->strings->len,
		      "a reference to a string that is missing");
	return index < tables->strings->len ? tables->strings->pdata[index] :
					      "";
}

static void add_string(struct pprof_tables *tables, struct cursor bytes)
{
	g_autofree char *text = g_strndup((const char *)bytes.pos,
					  MIN(bytes.left, STRING_SIZE_MAX));

	g_ptr_array_add(tables->strings,
			g_string_chunk_insert_const(tables->texts, text));
}

static void add_by_id(struct pprof_tables *tables, GHashTable *table, u64 id,
		      const void *value)
{
	pprof_require(tables,
		      g_hash_table_insert(table, hash_key(id), (void *)value),
		      "an id that is used twice");
}

static void add_mapping(struct pprof_tables *tables, struct cursor message)
{
	enum {
		ID = 1,
		FILE_NAME = 5,
		FIELDS
	};
	u64 fields[FIELDS];

	pprof_require(tables, protobuf_read_numbers(message, fields, FIELDS),
		      "a malformed mapping");
	add_by_id(tables, tables->mappings, fields[ID],
		  pprof_string(tables, fields[FILE_NAME]));
}

static void add_function(struct pprof_tables *tables, struct cursor message)
{
	enum {
		ID = 1,
		NAME,
		SYSTEM_NAME,
		FILE_NAME,
		FIELDS
	};
	struct pprof_function *function = g_new(struct pprof_function, 1);
	u64 fields[FIELDS];

	pprof_require(tables, protobuf_read_numbers(message, fields, FIELDS),
		      "a malformed function");
	function->name =
		pprof_string(tables, fields[NAME] ?: fields[SYSTEM_NAME]);
	function->file = pprof_string(tables, fields[FILE_NAME]);
	add_by_id(tables, tables->functions, fields[ID], function);
	if (!g_hash_table_contains(tables->files, function->name))
		g_hash_table_insert(tables->files, (void *)function->name,
				    (void *)function->file);
}

static const struct frame *name_unknown(struct pprof_tables *tables,
					const char *mapping)
{
	return builder_frame(tables->builder,
			     (struct function){ NAME_UNKNOWN,
						module_of_path(mapping) },
			     (struct frame){ .type = FRAME_UNKNOWN });
}

/* As in pprof, all functions of one name are one function, whatever their files. */
static const struct frame *name_line(struct pprof_tables *tables,
				     struct cursor message, const char *mapping,
				     enum frame_type type)
{
	enum {
		FUNCTION = 1,
		LINE,
		FIELDS
	};
	const struct pprof_function *function;
	struct frame frame = { .type = type };
	u64 fields[FIELDS];
	const char *file;
	u32 line;

	pprof_require(tables, protobuf_read_numbers(message, fields, FIELDS),
		      "a malformed line");
	function = g_hash_table_lookup(tables->functions,
				       hash_key(fields[FUNCTION]));
	pprof_require(tables, function || !fields[FUNCTION],
		      "a reference to a function that is missing");
	if (!function || !*function->name)
		return name_unknown(tables, mapping);

	file = g_hash_table_lookup(tables->files, function->name);
	line = fields[LINE] <= INT32_MAX ? fields[LINE] : 0;
	if (file == function->file)
		frame.line = line;
	else if (line)
		frame.inlined_from =
			(struct source_line){ function->file, line };
	return builder_frame(tables->builder,
			     (struct function){ function->name, .file = file },
			     frame);
}

/* All the lines of a location but the last are those of inlined functions. */
static void add_location(struct pprof_tables *tables, struct cursor message)
{
	enum {
		ID = 1,
		MAPPING,
		ADDRESS,
		LINE,
		FIELDS
	};
	GPtrArray *frames = g_ptr_array_new();
	struct protobuf_field field;
	struct cursor line = { 0 };
	const char *mapping;
	u64 fields[FIELDS];
	bool is_kernel;

	pprof_require(tables, protobuf_read_numbers(message, fields, FIELDS),
		      "a malformed location");
	mapping =
		g_hash_table_lookup(tables->mappings, hash_key(fields[MAPPING])) ?:
			"";
	is_kernel = !strcmp(mapping, "kernel") ||
		    g_str_has_prefix(mapping, "[kernel");
	while (protobuf_take_field(&message, &field)) {
		if (field.number != LINE)
			continue;
		if (line.pos)
			g_ptr_array_add(frames,
					(void *)name_line(tables, line, mapping,
							  FRAME_INLINED));
		line = field.bytes;
	}
	g_ptr_array_add(frames,
			(void *)(line.pos ?
					 name_line(tables, line, mapping,
						   is_kernel ? FRAME_KERNEL :
							       FRAME_UNKNOWN) :
					 name_unknown(tables, mapping)));
	add_by_id(tables, tables->locations, fields[ID], frames);
}

static void add_all(struct pprof_tables *tables, enum pprof_field number,
		    void (*add)(struct pprof_tables *tables,
				struct cursor message))
{
	struct cursor file = tables->file;
	struct protobuf_field field;

	while (!tables->fault && protobuf_take_field(&file, &field)) {
		if (field.number == number)
			add(tables, field.bytes);
	}
}

void pprof_tables_init(struct pprof_tables *tables, struct builder *builder)
{
	*tables = (struct pprof_tables){
		builder,
		cursor_of(builder->input->bytes),
		.strings = g_ptr_array_new(),
		.texts = g_string_chunk_new(STRING_SIZE_MAX),
		.mappings = g_hash_table_new(NULL, NULL),
		.functions = g_hash_table_new_full(NULL, NULL, NULL, g_free),
		.locations = g_hash_table_new_full(
			NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref),
		.files = g_hash_table_new(NULL, NULL),
	};
	pprof_require(tables,
		      protobuf_read_numbers(tables->file, tables->numbers,
					    PPROF_FIELDS),
		      "a field that is cut short or malformed");
	add_all(tables, PPROF_STRING, add_string);
	pprof_require(tables, !*pprof_string(tables, 0),
		      "a first string that is not empty");
	add_all(tables, PPROF_MAPPING, add_mapping);
	add_all(tables, PPROF_FUNCTION, add_function);
	add_all(tables, PPROF_LOCATION, add_location);
}

void pprof_tables_exit(struct pprof_tables *tables)
{
	g_hash_table_unref(tables->files);
	g_hash_table_unref(tables->locations);
	g_hash_table_unref(tables->functions);
	g_hash_table_unref(tables->mappings);
	g_string_chunk_free(tables->texts);
	g_ptr_array_unref(tables->strings);
}

void pprof_push_location(struct pprof_tables *tables, u64 id)
{
	const GPtrArray *frames =
		g_hash_table_lookup(tables->locations, hash_key(id));

	pprof_require(tables, frames,
		      "a reference to a location that is missing");
	for (guint i = 0;
	     frames && i < frames->len && !tables->builder->has_failed; i++)
		builder_push(tables->builder, frames->pdata[i]);
}
