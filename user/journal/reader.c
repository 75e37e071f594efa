// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/bytes.h"
#include "base/cursor.h"
#include "base/error.h"
#include "base/fatal.h"
#include "base/pages.h"
#include "journal/decompress.h"
#include "journal/reader.h"
#include "journal/record.h"
#include "journal/table.h"

static bool has_magic(const struct journal_header *header)
{
	return !memcmp(header->magic, JOURNAL_MAGIC, sizeof(header->magic));
}

/* Tells whether a directory has a journal, and whether the journal is still being written. */
enum journal_state journal_probe(int dir_fd)
{
	int fd =
		openat(dir_fd, JOURNAL_NAME, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	enum journal_state state = JOURNAL_ABSENT;
	struct journal_header header;

	if (fd < 0)
		return JOURNAL_ABSENT;
	if (read(fd, &header, sizeof(header)) == sizeof(header) &&
	    has_magic(&header)) {
		bool busy = flock(fd, LOCK_SH | LOCK_NB) &&
			    errno == EWOULDBLOCK;

		state = busy ? JOURNAL_BUSY : JOURNAL_IDLE;
	}
	close(fd);
	return state;
}

static void take_in(struct journal *journal,
		    const struct jitprof_record *record)
{
	if (record->type == JITPROF_RECORD_SAMPLE) {
		journal->nr_samples++;
		journal->sampled_tags |= sample_tag_bit(
			((const struct jitprof_sample_record *)record)->tag);
		journal->latest_sample =
			MAX(journal->latest_sample, record->time);
	} else {
		g_ptr_array_add(journal->others, (void *)record);
	}
	pages_look_ahead(record);
	journal->end = (const u8 *)record + record->size;
}

static void find_end(struct journal *journal, struct cursor cursor)
{
	const struct jitprof_record *record;

	journal->start = (const void *)cursor.pos;
	journal->end = cursor.pos;
	while ((record = cursor_take(&cursor, sizeof(*record)))) {
		journal->damaged = record->size < sizeof(*record) ||
				   record->size % 8;
		if (journal->damaged ||
		    !cursor_take(&cursor, record->size - sizeof(*record)))
			return;
		journal->damaged = !record_is_sound(record);
		if (journal->damaged)
			return;
		take_in(journal, record);
	}
}

static bool has_end(const struct journal *journal)
{
	const GPtrArray *records = journal->others;

	return records->len &&
	       ((struct jitprof_record *)records->pdata[records->len - 1])
			       ->type == JOURNAL_END;
}

/* Returns the records of @blocks. Sets *@is_whole if all of them could be decompressed. */
static GBytes *decompress_records(const GPtrArray *blocks, bool *is_whole)
{
	ZSTD_DCtx *decompressor = decompressor_create();
	size_t size = 0, done = 0;
	u8 *records;

	for (guint i = 0; i < blocks->len; i++)
		size += ((struct journal_block *)blocks->pdata[i])
				->unpacked_size;
	records = g_malloc(size + 1);
	pages_prefer_huge(records, size);
	for (guint i = 0; i < blocks->len; i++) {
		const struct journal_block *block = blocks->pdata[i];

		if (!block_decompress(decompressor, block, records + done))
			break;
		done += block->unpacked_size;
	}
	ZSTD_freeDCtx(decompressor);
	*is_whole = done == size;
	return g_bytes_new_take(records, done);
}

/* No other types of records may be in an appendix, since those have a place among the samples. */
static void read_appendix(struct journal *journal)
{
	g_autoptr(GPtrArray) blocks = g_ptr_array_new();
	const struct jitprof_record *record;
	struct cursor rest;
	bool is_whole;

	g_ptr_array_add(blocks, (void *)journal->blocks.appendix);
	journal->appendix = decompress_records(blocks, &is_whole);
	rest = cursor_of(journal->appendix);
	while ((record = record_take(&rest)) && record_is_sound(record)) {
		if (record->type == JOURNAL_SCRIPT_MAP ||
		    record->type == JOURNAL_MAPPED_PLACE)
			g_ptr_array_insert(journal->others,
					   (int)journal->others->len - 1,
					   (void *)record);
	}
	journal->had_damage |= !is_whole || record || rest.left;
}

static void read_blocks(struct journal *journal)
{
	const struct block_index *blocks = &journal->blocks;
	u64 packed = 0;
	bool is_whole;

	journal->bytes = decompress_records(blocks->records, &is_whole);
	find_end(journal, cursor_of(journal->bytes));
	for (guint i = 0; i < blocks->samples->len; i++) {
		const struct journal_block *block = blocks->samples->pdata[i];

		packed += block->count;
		journal->sampled_tags |= block->tags;
		journal->latest_sample =
			MAX(journal->latest_sample, block->latest);
	}
	journal->nr_samples += packed;
	journal->samples_damaged =
		blocks->samples_written - MIN(packed, blocks->samples_written);
	journal->had_damage = blocks->had_damage || journal->samples_damaged;
	journal->damaged |= !is_whole || blocks->lacks_records ||
			    (blocks->ends_in_damage && !has_end(journal));
}

/* Returns 0 if @bytes do not begin with a journal's header. */
static u32 version_of(GBytes *bytes)
{
	struct cursor cursor = cursor_of(bytes);
	const struct journal_header *header =
		cursor_take(&cursor, sizeof(*header));

	return header && has_magic(header) ? header->version : 0;
}

/* A header that is not known may be a damaged one, which the blocks can restore. */
static int read_file(struct journal *journal, const char *path)
{
	struct cursor records = cursor_of(journal->bytes);
	u32 version = version_of(journal->bytes);

	if (version != JOURNAL_VERSION_PLAIN) {
		block_index_init(&journal->blocks,
				 g_steal_pointer(&journal->bytes));
		version = version_of(journal->blocks.file);
	}
	if (!version)
		return fail(
			"%s is not a jitprof journal; name a directory that jitprof-read recorded into",
			path);
	if (version > JOURNAL_VERSION_BLOCKS)
		return fail(
			"%s has format %u and this jitprof-read knows %d; use a newer one",
			path, version, JOURNAL_VERSION_BLOCKS);

	if (journal->blocks.file) {
		read_blocks(journal);
	} else {
		cursor_take(&records, sizeof(struct journal_header));
		find_end(journal, records);
	}
	if (journal->end != (const u8 *)journal->start &&
	    journal->start->record.type == JOURNAL_START)
		return 0;
	return fail(
		journal->damaged ?
			"%s is damaged at its start; copy the recording again" :
			"%s ends before its first record; record again",
		path);
}

/* Takes over @bytes. @name is for messages. */
int journal_open_bytes(struct journal *journal, GBytes *bytes, const char *name)
{
	*journal = (struct journal){ bytes, .others = g_ptr_array_new() };
	if (read_file(journal, name)) {
		journal_close(journal);
		return -1;
	}
	return 0;
}

static int open_file(struct journal *journal, const struct folder *dir,
		     const char *name)
{
	g_autofree char *path = folder_path_of(dir, name);
	int fd = openat(dir->fd, name, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	g_autoptr(GMappedFile) file = NULL;
	g_autoptr(GError) error = NULL;

	if (fd < 0 && errno == EACCES)
		return fail(
			"cannot read %s: a recording is private to whoever made it; run as that user, or chown it",
			path);
	if (fd < 0)
		return fail(
			"cannot read %s: %s; name a directory that jitprof-read recorded into",
			path, strerror(errno));
	file = g_mapped_file_new_from_fd(fd, FALSE, &error);
	close(fd);
	if (g_error_matches(error, G_FILE_ERROR, G_FILE_ERROR_NOMEM))
		fatal_out_of_memory();
	if (!file)
		return fail(
			"cannot read %s: %s; copy the recording to a local disk",
			path, error->message);
	if (journal_open_bytes(journal, g_mapped_file_get_bytes(file), path))
		return -1;
	journal->blocks.is_mapped = journal->blocks.file &&
				    !journal->blocks.had_damage;
	block_index_shed(&journal->blocks);
	return 0;
}

/* Puts the prologue's records before the journal's. Returns whether the prologue is whole. */
static bool add_prologue(struct journal *journal, const struct folder *dir)
{
	struct journal prologue;
	GPtrArray *records;
	bool is_whole;

	if (open_file(&prologue, dir, JOURNAL_PROLOGUE_NAME)) {
		g_free(failure_take());
		return false;
	}
	records = prologue.others;
	is_whole = has_end(&prologue);
	if (is_whole)
		g_ptr_array_remove_index(records, records->len - 1);
	g_ptr_array_extend_and_steal(records, journal->others);
	journal->others = records;
	journal->prologue = prologue.bytes;
	journal->had_damage |= prologue.had_damage;
	block_index_exit(&prologue.blocks);
	return is_whole;
}

int journal_open(struct journal *journal, const struct folder *dir)
{
	if (open_file(journal, dir, JOURNAL_NAME))
		return -1;
	if (journal->blocks.appendix && has_end(journal))
		read_appendix(journal);
	if (journal->start->flags & JOURNAL_START_CONTINUES)
		journal->lacks_prologue = !add_prologue(journal, dir);
	return 0;
}

/* Only the records of format 2 are in memory of the reader's own. */
void journal_discard(const struct journal *journal, const void *part,
		     size_t size)
{
	if (journal->blocks.file)
		pages_discard(part, size);
}

void journal_close(struct journal *journal)
{
	if (journal->outside)
		journal->outside->destroy(journal->outside);
	g_clear_pointer(&journal->appendix, g_bytes_unref);
	g_clear_pointer(&journal->prologue, g_bytes_unref);
	g_clear_pointer(&journal->mapped_files, g_hash_table_unref);
	g_ptr_array_unref(journal->others);
	g_clear_pointer(&journal->bytes, g_bytes_unref);
	block_index_exit(&journal->blocks);
}
