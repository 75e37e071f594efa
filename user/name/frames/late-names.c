// SPDX-License-Identifier: GPL-2.0-only

#include <unistd.h>

#include "base/error.h"
#include "name/frames/late-names.h"
#include "process/mapped-file.h"
#include "process/proc.h"
#include "symbols/debug-files.h"
#include "symbols/source-lines.h"
#include "symbols/symbols.h"

#define SMALL_PAGE 4096ULL

struct late_image {
	/* From the journal */
	const struct journal_build_id *id; /* or NULL */
	const struct journal_mmap *mapping; /* the latest one, or NULL */
	GArray *segments; /* of GElf_Phdr */
	bool has_lines;

	bool was_sought;
	/* These three are NULL until they are needed, and stay so if no file is found. */
	struct source_lines *file;
	struct symtab *symtab;
	GHashTable *scope_ids;
	bool has_warned;
};

struct late_names {
	GHashTable *images; /* by id */
	GHashTable *remarks; /* the set of the journal's */
	struct journal_writer *writer;
	GPtrArray *written; /* of GBytes */
};

static void close_file(struct late_image *image)
{
	int fd = image->file ? image->file->binary.fd : -1;

	g_clear_pointer(&image->file, source_lines_close);
	if (fd >= 0)
		close(fd);
}

static void destroy_image(void *data)
{
	struct late_image *image = data;

	close_file(image);
	g_clear_pointer(&image->scope_ids, g_hash_table_unref);
	symtab_destroy(image->symtab);
	g_array_unref(image->segments);
	g_free(image);
}

struct late_names *late_names_create(void)
{
	struct late_names *all = g_new(struct late_names, 1);

	*all = (struct late_names){
		g_hash_table_new_full(NULL, NULL, NULL, destroy_image),
		g_hash_table_new(g_str_hash, g_str_equal),
		journal_memory_create(),
		g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref),
	};
	return all;
}

void late_names_destroy(struct late_names *all)
{
	g_ptr_array_unref(all->written);
	g_bytes_unref(journal_memory_close(all->writer));
	g_hash_table_unref(all->remarks);
	g_hash_table_unref(all->images);
	g_free(all);
}

static struct late_image *image_of(struct late_names *all, u32 id)
{
	struct late_image *image =
		g_hash_table_lookup(all->images, GUINT_TO_POINTER(id));

	if (!image) {
		image = g_new0(struct late_image, 1);
		image->segments = g_array_new(FALSE, FALSE, sizeof(GElf_Phdr));
		g_hash_table_insert(all->images, GUINT_TO_POINTER(id), image);
	}
	return image;
}

static void add_segment(struct late_image *image, u64 offset, u64 size,
			u64 address)
{
	GElf_Phdr segment = { .p_offset = offset,
			      .p_filesz = size,
			      .p_vaddr = address };

	g_array_append_val(image->segments, segment);
}

void late_names_apply(struct late_names *all,
		      const struct jitprof_record *record)
{
	const struct journal_source_line *line = (const void *)record;
	const struct journal_segment *segment = (const void *)record;
	const struct journal_build_id *id = (const void *)record;
	const struct journal_mmap *map = (const void *)record;

	if (record->type == JOURNAL_MMAP)
		image_of(all, map->image)->mapping = map;
	else if (record->type == JOURNAL_BUILD_ID && id->size)
		image_of(all, id->image)->id = id;
	else if (record->type == JOURNAL_SEGMENT)
		add_segment(image_of(all, segment->image), segment->offset,
			    segment->size, segment->address);
	else if (record->type == JOURNAL_SOURCE_LINE)
		image_of(all, line->image)->has_lines = true;
	else if (record->type == JOURNAL_REMARK)
		g_hash_table_add(all->remarks,
				 ((struct journal_text *)record)->text);
}

/*
 * Older journals and perf's recordings have no segments. A mapping that has just the size of the file's only
 * segment of code shows where that segment is.
 */
static void derive_segment(struct late_image *image, const GArray *segments)
{
	const GElf_Phdr *code = (const void *)segments->data;
	u64 lead = segments->len == 1 ? code->p_vaddr % SMALL_PAGE : 0;

	if (segments->len == 1 && ((lead + code->p_memsz + SMALL_PAGE - 1) &
				   -SMALL_PAGE) == image->mapping->size)
		add_segment(image, image->mapping->offset + lead, code->p_memsz,
			    code->p_vaddr);
}

static bool open_file(struct late_image *image, int fd)
{
	if (fd >= 0)
		image->file = source_lines_open(fd);
	return image->file;
}

/* A debug file has the addresses of the binary's segments, but not their offsets. */
static bool open_debug_file(struct late_image *image,
			    const struct wanted_file *wanted)
{
	struct binary *binary;

	if (!open_file(image, debug_files_find(wanted)))
		return false;
	binary = &image->file->binary;
	if (!image->segments->len)
		derive_segment(image, binary->segments);
	g_array_unref(binary->segments);
	binary->segments = g_array_ref(image->segments);
	binary->sought_debug = true;
	if (!image->segments->len)
		close_file(image);
	return image->file;
}

/* If the journal has the segments, then capture has read the binary, and a server's copy has nothing new. */
static struct source_lines *file_of(struct late_image *image)
{
	g_autofree char *path = NULL;
	struct wanted_file wanted;

	if (image->was_sought || !image->id || !image->mapping)
		return image->file;
	image->was_sought = true;
	proc_raise_file_limit();
	path = path_before_deletion(image->mapping->path);
	wanted = (struct wanted_file){ *image->id, path };
	if (!open_file(image, debug_files_find_binary(&wanted)) &&
	    !open_debug_file(image, &wanted) && !image->segments->len)
		open_file(image, debug_files_fetch_binary(&wanted));
	return image->file;
}

const struct symbol *late_names_symbol(struct late_names *all, u32 id,
				       u64 offset)
{
	struct late_image *image = image_of(all, id);
	const struct symbol *symbol;

	if (!file_of(image))
		return NULL;
	if (!image->symtab) {
		image->symtab = symtab_create();
		symbols_add(image->symtab, &image->file->binary, NULL);
	}
	symbol = symtab_find(image->symtab, offset);
	return symbol && *symbol->name ? symbol : NULL;
}

static void warn_of_problem(const struct late_names *all,
			    struct late_image *image)
{
	g_autofree char *problem =
		source_lines_problem(image->file, image->mapping->path);

	image->has_warned = problem;
	if (problem && !g_hash_table_contains(all->remarks, problem))
		warning_print("%s", problem);
}

GBytes *late_names_line(struct late_names *all, u32 id, u64 offset,
			const struct symbol *symbol, u32 scopes)
{
	struct late_image *image = image_of(all, id);
	GBytes *records;

	if (image->has_lines || !file_of(image))
		return NULL;
	image->scope_ids = image->scope_ids ?: g_hash_table_new(NULL, NULL);
	source_lines_write(image->file,
			   &(struct line_output){ all->writer, id, 0, &scopes,
						  image->scope_ids },
			   offset, symbol);
	if (!image->has_warned)
		warn_of_problem(all, image);
	records = journal_memory_take(all->writer);
	if (records)
		g_ptr_array_add(all->written, records);
	return records;
}
