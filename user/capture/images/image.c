// SPDX-License-Identifier: GPL-2.0-only

#include <elf.h>
#include <unistd.h>

#include "base/interrupt.h"
#include "base/search.h"
#include "capture/images/image.h"
#include "process/mapped-file.h"
#include "symbols/dwarf-file.h"
#include "symbols/libc-roots.h"
#include "symbols/source-lines.h"
#include "symbols/symbol.h"
#include "symbols/symbols.h"
#include "unwind/cfi.h"

static bool is_elf(int fd)
{
	char magic[SELFMAG];

	return pread(fd, magic, SELFMAG, 0) == SELFMAG &&
	       !memcmp(magic, ELFMAG, SELFMAG);
}

void image_attach(struct image *image, int fd)
{
	image->fd = fd;
	image->is_elf = is_elf(fd);
	fingerprint_take(&image->fingerprint, fd);
}

struct image *image_create(u32 id, int fd)
{
	struct image *image = g_new0(struct image, 1);

	image->id = id;
	image_attach(image, fd);
	return image;
}

static void drop_debug_file(struct image *image)
{
	g_clear_pointer(&image->kept, source_lines_close);
	image->kept_size = 0;
}

void image_close(struct image *image)
{
	drop_debug_file(image);
	image->was_offered_room = false;
	g_clear_pointer(&image->cfi, cfi_close);
	g_clear_pointer(&image->hits, g_hash_table_unref);
	g_clear_pointer(&image->symtab, symtab_destroy);
	if (image->fd >= 0)
		close(image->fd);
	image->fd = -1;
	image->is_closed = true;
}

bool image_reopen(struct image *image, int fd)
{
	if (!image->is_closed || image->is_rewritten ||
	    !fingerprint_matches_anew(&image->fingerprint, fd))
		return false;
	image->fd = fd;
	image->is_closed = false;
	return true;
}

void image_destroy(struct image *image)
{
	if (!image)
		return;
	image_close(image);
	g_free(image->path);
	g_free(image);
}

bool image_is_readable(struct image *image)
{
	return !image->is_rewritten &&
	       fingerprint_matches(&image->fingerprint, image->fd);
}

bool image_is_deleted(const struct image *image)
{
	struct stat st;

	return fstat(image->fd, &st) || !st.st_nlink;
}

/* @offsets is as for symbols_add(). */
static void read_symbols(struct image *image, const GArray *offsets)
{
	image->symtab = symtab_create();
	if (image_is_readable(image)) {
		struct binary binary;

		binary_open(&binary, image->fd);
		symbols_add(image->symtab, &binary, offsets);
		binary_close(&binary);
	}
	if (image->path && strstr(image->path, "/libc.so.6"))
		libc_roots_add_symbols(image->symtab,
				       &image->fingerprint.status);
}

/* Lets a debug file name the image's code, on another machine and without the file itself. */
static void write_segments(const struct image *image,
			   const struct binary *binary,
			   struct journal_writer *journal, u64 time)
{
	for (guint i = 0; i < binary->segments->len; i++) {
		const GElf_Phdr *code =
			&g_array_index(binary->segments, GElf_Phdr, i);
		struct journal_segment segment = {
			RECORD_HEAD(segment, JOURNAL_SEGMENT, time),
			image->id,
			.offset = code->p_offset,
			.size = code->p_filesz,
			.address = code->p_vaddr,
		};

		journal_append(journal, &segment.record);
	}
}

static void explain_copy(const struct image *image,
			 struct journal_writer *journal, u64 time)
{
	g_autofree char *path = path_before_deletion(image->path);
	g_autofree char *id = build_id_text(&image->fingerprint.build_id);

	journal_remark(
		journal, time,
		"%s had been deleted or replaced, and was read from a process's memory, which names only its exported functions; for the others and for lines, record as root%s%s",
		path,
		*id ? ", or convert with the debug file of build id " : "", id);
}

static void describe_file(struct image *image, struct journal_writer *journal,
			  u64 time)
{
	struct journal_build_id id = image->fingerprint.build_id;
	struct binary binary;

	id.record =
		(struct jitprof_record)RECORD_HEAD(id, JOURNAL_BUILD_ID, time);
	id.image = image->id;
	if (id.size || image->fd < 0 || image->is_stand_in)
		journal_append(journal, &id.record);

	binary_open(&binary, image_is_readable(image) ? image->fd : -1);
	if (id.size)
		write_segments(image, &binary, journal, time);
	if (image->is_stand_in && binary_lacks_sections(&binary) &&
	    !binary_with_section(&binary, ".symtab"))
		explain_copy(image, journal, time);
	binary_close(&binary);
}

/*
 * Prepares the image at its first sample in a journal, or at its first sample since it was closed.
 */
static void introduce(struct image *image, struct journal_writer *journal,
		      u64 time)
{
	image->hits = g_hash_table_new(NULL, NULL);
	if (image->symtab)
		symtab_forget_written(image->symtab);
	else if (!image->defers_symbols)
		read_symbols(image, NULL);
	if (image->path)
		describe_file(image, journal, time);
}

void image_write_symbol(struct image *image, u64 offset, u64 time,
			struct journal_writer *journal)
{
	if (!image->hits)
		introduce(image, journal, time);
	if (g_hash_table_add(image->hits, GSIZE_TO_POINTER(offset)) &&
	    !image->defers_symbols)
		symbol_write(symtab_find(image->symtab, offset), image->id,
			     time, journal);
}

static int compare_offsets(const void *a, const void *b)
{
	return COMPARE(*(const u64 *)a, *(const u64 *)b);
}

static GArray *sort_hits(const struct image *image)
{
	GArray *offsets = g_array_new(FALSE, FALSE, sizeof(u64));
	GHashTableIter iter;
	void *key;

	g_hash_table_iter_init(&iter, image->hits);
	while (g_hash_table_iter_next(&iter, &key, NULL))
		g_array_append_vals(offsets, &(u64){ GPOINTER_TO_SIZE(key) },
				    1);
	g_array_sort(offsets, compare_offsets);
	return offsets;
}

void image_write_deferred_symbols(struct image *image, u64 time,
				  struct journal_writer *journal)
{
	g_autoptr(GArray) offsets = NULL;

	if (!image->hits || !image->defers_symbols)
		return;
	offsets = sort_hits(image);
	read_symbols(image, offsets);
	for (guint i = 0; i < offsets->len; i++)
		symbol_write(symtab_find(image->symtab,
					 g_array_index(offsets, u64, i)),
			     image->id, time, journal);
}

void image_write_source_lines(struct image *image, u64 time, u32 *scopes,
			      struct journal_writer *journal)
{
	g_autoptr(GHashTable) scope_ids = g_hash_table_new(NULL, NULL);
	struct line_output output = { journal, image->id, time, scopes,
				      scope_ids };
	g_autoptr(GArray) offsets = NULL;
	g_autofree char *problem = NULL;
	struct source_lines *lines;

	if (!image->hits || !image_is_readable(image))
		return;
	offsets = sort_hits(image);
	lines = image->kept ?: source_lines_open(image->fd);
	for (guint i = 0; i < offsets->len && !interrupted(); i++) {
		u64 offset = g_array_index(offsets, u64, i);

		source_lines_write(lines, &output, offset,
				   symtab_find(image->symtab, offset));
	}
	problem = source_lines_problem(lines, image->path ?: "[vdso]");
	if (problem)
		journal_remark(journal, time, "%s", problem);
	if (!image->kept)
		source_lines_close(lines);
}

void image_keep_debug_file(struct image *image, u64 room)
{
	if (image->was_offered_room || !image_is_readable(image))
		return;
	image->was_offered_room = true;
	image->kept = source_lines_open(image->fd);
	image->kept_size = dwarf_file_inflated_size(&image->kept->binary);
	if (image->kept_size && image->kept_size <= room)
		source_lines_index(image->kept);
	else
		drop_debug_file(image);
}

struct cfi *image_cfi(struct image *image)
{
	if (!image->cfi)
		image->cfi =
			cfi_open(image_is_readable(image) ? image->fd : -1);
	return image->cfi;
}
