// SPDX-License-Identifier: GPL-2.0-only
/*
 * V8's line tables are wrong in three ways.
 *
 * Maglev gives much of a loop the line of the loop's head. Nothing in a jitdump can correct that,
 * so such code is marked as approximate.
 *
 * Sparkplug's code comes with the table of the function's bytecode. The offsets mean nothing in
 * machine code, so that table gives no sample a line. The table does list every position, a line
 * and a column, that the function has. Such a function is called "listed" here.
 *
 * Optimized code has true offsets and positions, also for the functions that it inlines, but has
 * wrong files. Node 20 to 24 give every entry the outer function's file. Node 26 gives each entry
 * the file of the entry before. So a position's file is found among the listed functions: a
 * function counts as inlined if the code has many of the function's positions.
 *
 * Not every function is listed, and other files may have the same positions: a second copy of a
 * library, or a sibling written from the same pattern. So a listed function tells nothing if it has
 * a twin that is not listed. A twin is a function with the same name and start, or a function that
 * starts on the same line in the same directory.
 */

#include "base/search.h"
#include "runtime/v8/lines.h"
#include "runtime/v8/names.h"

/* A function is taken to be inlined if the code has this many of its positions, */
#define HITS_MIN 4
/* and at least one in this many. */
#define SHARE_MIN 3
/*
 * A position that more than this many functions share tells nothing. The limit also bounds the
 * cost.
 */
#define OWNERS_MAX 64

/* A piece of code, and what its name says. */
struct line_table {
	struct code *code;
	const char *file; /* these three are interned */
	const char *directory;
	const char *function;
	void *start; /* the position at which its function is defined */
	u32 line; /* the line of @start */
};

/* A function that Sparkplug has listed. */
struct listed {
	const char *file;
	void *start;
	const char *name;
	const char *directory;
	u32 line;
	u32 positions;
	/* @hits counts the positions that the function shares with this table. */
	const struct line_table *counted_in;
	u32 hits;
};

/* What twins share: a name and a position, or a directory and a line. */
struct likeness {
	const char *text;
	void *position;
};

struct correcting {
	GArray *baseline; /* these three are of struct line_table */
	GArray *optimized;
	GArray *interpreted; /* which have no lines */
	GHashTable *files; /* the set of files that define functions */
	GHashTable *functions; /* a set of struct listed */
	/* The set of struct likeness of the functions that are not listed */
	GHashTable *unlisted;
	/* For each position of optimized code, an array of struct listed */
	GHashTable *owners;
};

static void *position(u32 line, u32 column)
{
	return hash_key((u64)line << 32 | column);
}

static void *position_at(const struct code *code, size_t i)
{
	return position(code->lines[i].line, code->lines[i].column);
}

static guint hash_listed(const void *key)
{
	const struct listed *listed = key;

	return g_direct_hash(listed->file) + g_direct_hash(listed->start);
}

static gboolean same_listed(const void *left, const void *right)
{
	const struct listed *a = left, *b = right;

	return a->file == b->file && a->start == b->start;
}

static guint hash_likeness(const void *key)
{
	const struct likeness *likeness = key;

	return g_direct_hash(likeness->text) +
	       g_direct_hash(likeness->position);
}

static gboolean same_likeness(const void *a, const void *b)
{
	return !memcmp(a, b, sizeof(struct likeness));
}

/* A table without columns is not V8's, whatever the code is called. */
static bool has_columns(const struct code *code)
{
	return code->nr_lines && code->lines->column;
}

static GArray *kind_of(const struct correcting *all, const struct code *code,
		       const struct jit_name *name)
{
	/* Code that was read from memory has the right lines, and says nothing of the dump. */
	if (code->tree || code->is_settled)
		return NULL;
	if (name->line_fault == LINES_SOUND)
		return name->column ? all->interpreted : NULL;
	if (!has_columns(code))
		return NULL;
	return name->line_fault == LINES_OF_BYTECODE ? all->baseline :
						       all->optimized;
}

static void sort_out(struct correcting *all, GStringChunk *strings,
		     struct code *code)
{
	g_autofree char *text = g_strndup(code->name, code->name_size);
	g_autofree char *directory = NULL;
	struct line_table table;
	struct jit_name name;
	GArray *kind;

	kind = v8_name_parse(text, "", &name) ? kind_of(all, code, &name) :
						NULL;
	if (!kind)
		return;
	if (name.line_fault == LINES_ROUGH)
		code->flags |= JITPROF_CODE_APPROXIMATE;
	directory = g_path_get_dirname(name.file);
	table = (struct line_table){
		code,
		g_string_chunk_insert_const(strings, name.file),
		g_string_chunk_insert_const(strings, directory),
		g_string_chunk_insert_const(strings, name.function),
		position(name.line, name.column),
		name.line
	};
	g_hash_table_add(all->files, (void *)table.file);
	g_array_append_val(kind, table);
}

static void want_positions(struct correcting *all, const struct code *code)
{
	for (size_t i = 0; i < code->nr_lines; i++) {
		if (!g_hash_table_contains(all->owners, position_at(code, i)))
			g_hash_table_insert(all->owners, position_at(code, i),
					    g_ptr_array_new());
	}
}

static void add_position(struct correcting *all, struct listed *function,
			 void *key)
{
	GPtrArray *owners = g_hash_table_lookup(all->owners, key);

	if (owners && owners->len && owners->pdata[owners->len - 1] == function)
		return;
	function->positions++;
	if (owners && owners->len <= OWNERS_MAX)
		g_ptr_array_add(owners, function);
}

static void list_function(struct correcting *all,
			  const struct line_table *table)
{
	struct listed key = { table->file, table->start, table->function,
			      table->directory, table->line },
		      *function;

	if (g_hash_table_contains(all->functions, &key))
		return;
	function = g_memdup2(&key, sizeof(key));
	g_hash_table_add(all->functions, function);
	add_position(all, function, table->start);
	for (size_t i = 0; i < table->code->nr_lines; i++)
		add_position(all, function, position_at(table->code, i));
}

static void count_hits(const struct correcting *all,
		       const struct line_table *table)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

	for (size_t i = 0; i < table->code->nr_lines; i++) {
		void *key = position_at(table->code, i);
		const GPtrArray *owners = g_hash_table_lookup(all->owners, key);

		if (!g_hash_table_add(seen, key))
			continue;
		for (guint j = 0; j < owners->len; j++) {
			struct listed *function = owners->pdata[j];

			function->hits = function->counted_in == table ?
						 function->hits + 1 :
						 1;
			function->counted_in = table;
		}
	}
}

static void note_if_unlisted(struct correcting *all,
			     const struct line_table *table)
{
	struct likeness copy = { table->function, table->start };
	struct likeness sibling = { table->directory,
				    position(table->line, 0) };

	if (g_hash_table_contains(all->functions,
				  &(struct listed){ table->file,
						    table->start }))
		return;
	g_hash_table_add(all->unlisted, g_memdup2(&copy, sizeof(copy)));
	g_hash_table_add(all->unlisted, g_memdup2(&sibling, sizeof(sibling)));
}

/*
 * Whether @function is the code's own function, or the same function in another copy of its file.
 */
static bool is_outer(const struct listed *function,
		     const struct line_table *table)
{
	return function->name == table->function &&
	       function->start == table->start;
}

static bool is_inlined(const struct listed *function)
{
	return function->hits >= HITS_MIN &&
	       function->hits * SHARE_MIN >= function->positions;
}

/* A dump without Ignition's functions does not tell which functions there are. */
static bool may_have_unlisted_twin(const struct correcting *all,
				   const struct listed *function)
{
	struct likeness copy = { function->name, function->start };
	struct likeness sibling = { function->directory,
				    position(function->line, 0) };

	return !all->interpreted->len ||
	       g_hash_table_contains(all->unlisted, &copy) ||
	       g_hash_table_contains(all->unlisted, &sibling);
}

/*
 * Returns NULL if no function of the code has the position, or if functions of several files may
 * have it.
 */
static const char *file_by_position(const struct correcting *all,
				    const struct line_table *table, void *key)
{
	const GPtrArray *owners = g_hash_table_lookup(all->owners, key);
	const char *file = key == table->start ? table->file : NULL;

	for (guint i = 0; i < owners->len; i++) {
		const struct listed *function = owners->pdata[i];
		const char *its = table->file;

		if (!is_outer(function, table)) {
			if (!is_inlined(function))
				continue;
			if (function->file != table->file &&
			    may_have_unlisted_twin(all, function))
				return NULL;
			its = function->file;
		}
		if (file && file != its)
			return NULL;
		file = its;
	}
	return owners->len <= OWNERS_MAX ? file : NULL;
}

/*
 * An entry's file is right in every version if it is not the outer function's file, and the next
 * entry has the same file.
 */
static const char *file_as_written(const struct correcting *all,
				   const struct line_table *table, size_t i)
{
	const struct jitprof_line *line = &table->code->lines[i];
	const char *file;

	if (i + 1 == table->code->nr_lines ||
	    strcmp(line[0].file, line[1].file) != 0)
		return NULL;
	file = g_hash_table_lookup(all->files, line->file);
	return file == table->file ? NULL : file;
}

static void correct(const struct correcting *all,
		    const struct line_table *table)
{
	struct jitprof_line *lines = (struct jitprof_line *)table->code->lines;

	count_hits(all, table);
	for (size_t i = 0; i < table->code->nr_lines; i++) {
		const char *file =
			file_as_written(all, table, i) ?:
				file_by_position(all, table,
						 position_at(table->code, i));

		if (file)
			lines[i].file = file;
		else
			lines[i] = (struct jitprof_line){ lines[i].offset,
							  .file = table->file };
	}
}

static bool any_has_columns(const GPtrArray *codes)
{
	for (guint i = 0; i < codes->len; i++) {
		if (has_columns(codes->pdata[i]))
			return true;
	}
	return false;
}

void v8_lines_correct(const GPtrArray *codes, GStringChunk *strings)
{
	g_autoptr(GArray) baseline =
		g_array_new(FALSE, FALSE, sizeof(struct line_table));
	g_autoptr(GArray) optimized =
		g_array_new(FALSE, FALSE, sizeof(struct line_table));
	g_autoptr(GArray) interpreted =
		g_array_new(FALSE, FALSE, sizeof(struct line_table));
	g_autoptr(GHashTable) unlisted = g_hash_table_new_full(hash_likeness,
							       same_likeness,
							       g_free, NULL);
	g_autoptr(GHashTable) files = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) functions =
		g_hash_table_new_full(hash_listed, same_listed, g_free, NULL);
	g_autoptr(GHashTable) owners =
		g_hash_table_new_full(NULL, NULL, NULL,
				      (GDestroyNotify)g_ptr_array_unref);
	struct correcting all = { baseline,  optimized, interpreted, files,
				  functions, unlisted,	owners };

	if (!any_has_columns(codes))
		return;
	for (guint i = 0; i < codes->len; i++)
		sort_out(&all, strings, codes->pdata[i]);
	for (guint i = 0; i < optimized->len; i++)
		want_positions(
			&all,
			g_array_index(optimized, struct line_table, i).code);
	for (guint i = 0; i < baseline->len; i++) {
		struct line_table *table =
			&g_array_index(baseline, struct line_table, i);

		list_function(&all, table);
		table->code->nr_lines = 0;
	}
	for (guint i = 0; i < interpreted->len; i++)
		note_if_unlisted(&all, &g_array_index(interpreted,
						      struct line_table, i));
	for (guint i = 0; i < optimized->len; i++)
		correct(&all, &g_array_index(optimized, struct line_table, i));
}
