// SPDX-License-Identifier: GPL-2.0-only

#include <libiberty/demangle.h>

#include "base/search.h"
#include "journal/record.h"
#include "name/frames/code-frames.h"
#include "name/frames/late-names.h"
#include "name/frames/native.h"
#include "process/mapped-file.h"

#define OFFSET_BITS 40

struct scope {
	const struct journal_scope *record;
	/* The frame that the scope is inlined into; empty until it is named */
	struct inlined caller;
};

struct natives {
	struct profile *profile;
	GHashTable *symtabs; /* by image */
	bool sorted;
	GPtrArray *scopes;
	GHashTable *source_lines; /* by image and offset */
	struct late_names *late; /* or NULL */
};

struct natives *natives_create(struct profile *profile, u32 naming)
{
	struct natives *natives = g_new(struct natives, 1);

	*natives = (struct natives){
		.profile = profile,
		.symtabs =
			g_hash_table_new_full(NULL, NULL, NULL,
					      (GDestroyNotify)symtab_destroy),
		.scopes = g_ptr_array_new_with_free_func(g_free),
		.source_lines = g_hash_table_new(NULL, NULL),
		.late = naming & NAMING_NO_LATE_NAMES ? NULL :
							late_names_create(),
	};
	return natives;
}

void natives_destroy(struct natives *natives)
{
	g_clear_pointer(&natives->late, late_names_destroy);
	g_hash_table_unref(natives->source_lines);
	g_ptr_array_unref(natives->scopes);
	g_hash_table_unref(natives->symtabs);
	g_free(natives);
}

static void *instruction_key(u32 image, u64 offset)
{
	return hash_key((u64)image << OFFSET_BITS ^ offset);
}

static struct symtab *symtab_of(struct natives *natives, u32 image)
{
	struct symtab *symtab =
		g_hash_table_lookup(natives->symtabs, GUINT_TO_POINTER(image));

	if (!symtab) {
		symtab = symtab_create();
		g_hash_table_insert(natives->symtabs, GUINT_TO_POINTER(image),
				    symtab);
	}
	return symtab;
}

/* A kernel symbol without a name cancels an earlier symbol, and so has the higher rank. */
static void add_symbol(struct natives *natives,
		       const struct journal_symbol *symbol)
{
	symtab_add(symtab_of(natives, symbol->image), symbol->start,
		   symbol->size, symbol->name,
		   symbol->image == JOURNAL_IMAGE_KERNEL && !*symbol->name);
}

bool natives_were_read(const struct natives *natives, u32 image)
{
	return g_hash_table_contains(natives->symtabs, GUINT_TO_POINTER(image));
}

static void apply(struct natives *natives, const struct jitprof_record *record)
{
	const struct journal_scope *scope = (const void *)record;
	const struct journal_source_line *source = (const void *)record;
	const struct journal_build_id *id = (const void *)record;
	guint count = natives->scopes->len;

	if (record->type == JOURNAL_SYMBOL)
		add_symbol(natives, (const void *)record);
	else if (record->type == JOURNAL_BUILD_ID && id->size &&
		 id->image != JOURNAL_IMAGE_KERNEL)
		symtab_of(natives, id->image);
	else if (record->type == JOURNAL_SCOPE && scope->id == count + 1 &&
		 scope->caller <= count)
		g_ptr_array_add(natives->scopes,
				g_memdup2(&(struct scope){ scope },
					  sizeof(struct scope)));
	else if (record->type == JOURNAL_SOURCE_LINE &&
		 source->scope - 1 < count)
		g_hash_table_insert(natives->source_lines,
				    instruction_key(source->image,
						    source->offset),
				    (void *)source);
}

void natives_apply(struct natives *natives, const struct jitprof_record *record)
{
	apply(natives, record);
	if (natives->late)
		late_names_apply(natives->late, record);
}

static void sort_symtab(void *image, void *symtab, void *unused)
{
	symtab_sort(symtab);
}

const struct symbol *natives_symbol(struct natives *natives, u32 image,
				    u64 offset)
{
	struct symtab *symtab =
		g_hash_table_lookup(natives->symtabs, GUINT_TO_POINTER(image));
	const struct symbol *symbol;

	if (!natives->sorted)
		g_hash_table_foreach(natives->symtabs, sort_symtab, NULL);
	natives->sorted = true;
	symbol = symtab ? symtab_find(symtab, offset) : NULL;
	if (!symtab || !natives->late || (symbol && *symbol->name))
		return symbol;
	return late_names_symbol(natives->late, image, offset) ?: symbol;
}

static const struct journal_source_line *line_at(struct natives *natives,
						 u32 image, u64 offset,
						 const struct symbol *symbol)
{
	void *key = instruction_key(image, offset);
	const struct jitprof_record *record;
	struct cursor rest = { 0 };
	GBytes *records = NULL;

	if (natives->late && !g_hash_table_contains(natives->source_lines, key))
		records = late_names_line(natives->late, image, offset, symbol,
					  natives->scopes->len);
	if (records)
		rest.pos = g_bytes_get_data(records, &rest.left);
	while ((record = record_take(&rest)))
		apply(natives, record);
	return g_hash_table_lookup(natives->source_lines, key);
}

/* The caller sets @frame's line, and its type if it is inlined. */
static const struct frame *name_frame(struct profile *profile,
				      struct function function,
				      struct frame frame)
{
	const char *stub =
		g_str_has_suffix(function.name, PLT_SUFFIX) ? PLT_SUFFIX : "";
	g_autofree char *bare =
		g_strndup(function.name, strlen(function.name) - strlen(stub));
	g_autofree char *demangled = cplus_demangle(bare, DMGL_AUTO);
	g_autofree char *whole = g_strconcat(demangled ?: bare, stub, NULL);

	function.name = whole;
	frame.function = profile_function(profile, function);
	if (frame.type != FRAME_INLINED)
		frame.type = demangled ? FRAME_CPP : FRAME_NATIVE;
	return profile_frame(profile, frame);
}

/* A function that is not inlined keeps the name of its symbol, which is in @outer. */
static struct inlined name_scope(struct natives *natives, u32 id, u32 line,
				 struct function outer)
{
	struct scope *scope = natives->scopes->pdata[id - 1];
	const char *text = scope->record->text, *end = strchrnul(text, '\n');
	g_autofree char *name = g_strndup(text, end - text);
	bool is_inlined = scope->record->caller;

	outer.file = end + !!*end;
	/* Julia's system image ends the name of each inlined function with a semicolon. */
	if (end - text > 1 && end[-1] == ';')
		name[end - text - 1] = '\0';
	if (is_inlined)
		outer.name = *name ? name : NAME_UNKNOWN;
	return (struct inlined){
		name_frame(natives->profile, outer,
			   (struct frame){ .line = line,
					   .type = is_inlined ? FRAME_INLINED :
								FRAME_NATIVE }),
		is_inlined ? &scope->caller : NULL,
	};
}

struct inlined natives_frame(struct natives *natives,
			     const struct journal_mmap *mapping, u64 offset,
			     const struct symbol *symbol)
{
	const struct journal_source_line *source =
		line_at(natives, mapping->image, offset, symbol);
	g_autofree char *path = path_before_deletion(mapping->path);
	struct function outer = { symbol ? symbol->name : "",
				  module_of_path(path), "",
				  .layer = LAYER_NATIVE };
	g_autofree char *by_offset = NULL;

	if (!*outer.name) {
		by_offset = g_strdup_printf("%s+0x%llx", outer.module,
					    symbol ? symbol->start : offset);
		outer.name = by_offset;
	}
	if (!source)
		return (struct inlined){ name_frame(natives->profile, outer,
						    (struct frame){ 0 }) };

	for (struct scope *scope = natives->scopes->pdata[source->scope - 1];
	     scope->record->caller && !scope->caller.frame;
	     scope = natives->scopes->pdata[scope->record->caller - 1])
		scope->caller = name_scope(natives, scope->record->caller,
					   scope->record->line, outer);
	return name_scope(natives, source->scope, source->line, outer);
}
