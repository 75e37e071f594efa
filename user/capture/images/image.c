// SPDX-License-Identifier: GPL-2.0-only

#include <elf.h>
#include <unistd.h>

#include "base/search.h"
#include "capture/images/image.h"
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

struct image *image_create(u32 id, int fd)
{
	struct image *image = g_new0(struct image, 1);

	image->id = id;
	image->fd = fd;
	image->is_elf = is_elf(fd);
	fingerprint_take(&image->fingerprint, fd);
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

/*
 * Prepares the image at its first sample in a journal, or at its first sample since it was closed.
 */
static void introduce(struct image *image, struct journal_writer *journal,
		      u64 time)
{
	struct journal_build_id id = image->fingerprint.build_id;

	id.record =
		(struct jitprof_record)RECORD_HEAD(id, JOURNAL_BUILD_ID, time);
	id.image = image->id;

	image->hits = g_hash_table_new(NULL, NULL);
	if (image->symtab)
		symtab_forget_written(image->symtab);
	else if (!image->defers_symbols)
		read_symbols(image, NULL);
	if (image->path && (id.size || image->fd < 0))
		journal_append(journal, &id.record);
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
	struct journal_source_line head = {
		RECORD_HEAD(head, JOURNAL_SOURCE_LINE, time), image->id
	};
	g_autoptr(GArray) offsets = NULL;
	struct source_lines *lines;

	if (!image->hits || !image_is_readable(image))
		return;
	offsets = sort_hits(image);
	lines = image->kept ?: source_lines_open(image->fd);
	source_lines_write(lines, offsets, head, scopes, journal);
	if (!image->kept)
		source_lines_close(lines);
}

void image_keep_debug_file(struct image *image, u64 room)
{
	if (image->was_offered_room || !image_is_readable(image))
		return;
	image->was_offered_room = true;
	image->kept = source_lines_open(image->fd);
	image->kept_size = binary_inflated_size(&image->kept->binary);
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
