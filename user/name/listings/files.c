// SPDX-License-Identifier: GPL-2.0-only

#include <unistd.h>

#include "base/clock.h"
#include "journal/record.h"
#include "name/frames/code-frames.h"
#include "name/listings/files.h"
#include "process/view.h"
#include "symbols/symbols.h"

#define IMAGE (JOURNAL_IMAGE_KERNEL + 1)

static const char *check_identity(int fd, const struct region *region,
				  u64 wall_time)
{
	struct journal_build_id id = { 0 };
	struct stat st;

	if (fd < 0 || fstat(fd, &st))
		return "its file cannot be opened here";
	elf_build_id(fd, &id);
	if (id.size != region->build_id.size ||
	    memcmp(id.id, region->build_id.bytes, region->build_id.size) != 0)
		return region->build_id.size ?
			       "its file here has another build id than the one that ran" :
			       "the recording has no build id of its file, so the one here may be another";
	if (!id.size && timespec_ns(&st.st_mtim) > wall_time)
		return "its file has no build id, and was written after the recording began";
	return NULL;
}

struct listed_file *listed_file_open(const struct region *region, u64 wall_time)
{
	struct listed_file *file = g_new0(struct listed_file, 1);
	struct journal_mmap head = { .image = IMAGE };
	GPtrArray *events;

	file->fd = strcmp(region->path, "[vdso]") ?
			   view_open_regular(region->path) :
			   binary_copy_vdso();
	file->why_unusable = check_identity(file->fd, region, wall_time);
	if (file->why_unusable)
		return file;

	events = events_create();
	events_add(events, "");
	file->profile = profile_create(events);
	file->natives = natives_create(file->profile, NAMING_NO_LATE_NAMES);
	file->records =
		g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
	file->mapping = record_with_text(&head, sizeof(head), region->path);
	file->lines = source_lines_open(file->fd);
	file->symbols = symtab_create();
	symbols_add(file->symbols, &file->lines->binary, NULL);
	return file;
}

void listed_file_close(struct listed_file *file)
{
	if (!file->why_unusable) {
		symtab_destroy(file->symbols);
		source_lines_close(file->lines);
		natives_destroy(file->natives);
		profile_destroy(file->profile);
		g_ptr_array_unref(file->records);
		g_free(file->mapping);
	}
	if (file->fd >= 0)
		close(file->fd);
	g_free(file);
}

u8 *listed_file_read(const struct listed_file *file,
		     const struct symbol *symbol)
{
	g_autofree u8 *bytes = g_malloc(symbol->size);

	return pread(file->fd, bytes, symbol->size, (off_t)symbol->start) ==
			       (ssize_t)symbol->size ?
		       g_steal_pointer(&bytes) :
		       NULL;
}

/* The lines take the same way as those of samples, through the records of a journal. */
void listed_file_read_lines(struct listed_file *file, const GArray *offsets)
{
	g_autoptr(GHashTable) scope_ids = g_hash_table_new(NULL, NULL);
	struct journal_writer *journal = journal_memory_create();
	struct line_output output = { journal, IMAGE, 0, &file->nr_scopes,
				      scope_ids };
	const struct jitprof_record *record;
	struct cursor rest = { 0 };
	GBytes *bytes;

	for (guint i = 0; i < offsets->len; i++) {
		u64 offset = g_array_index(offsets, u64, i);

		source_lines_write(file->lines, &output, offset,
				   symtab_find(file->symbols, offset));
	}
	bytes = journal_memory_take(journal);
	g_bytes_unref(journal_memory_close(journal));
	if (!bytes)
		return;

	g_ptr_array_add(file->records, bytes);
	rest.pos = g_bytes_get_data(bytes, &rest.left);
	while ((record = record_take(&rest)))
		natives_apply(file->natives, record);
}

struct inlined listed_file_frames(struct listed_file *file, u64 offset)
{
	const struct symbol *symbol = symtab_find(file->symbols, offset);

	return symbol ? natives_frame(file->natives, file->mapping, offset,
				      symbol) :
			(struct inlined){ 0 };
}
