// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/cursor.h"
#include "base/error.h"
#include "base/fatal.h"
#include "journal/reader.h"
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
		journal->latest_sample =
			MAX(journal->latest_sample, record->time);
	} else {
		g_ptr_array_add(journal->others, (void *)record);
	}
	journal->end = (const u8 *)journal_next(record);
}

static void find_end(struct journal *journal, struct cursor cursor)
{
	const struct jitprof_record *record;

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

static int check(struct journal *journal, const char *path)
{
	struct cursor cursor = { g_bytes_get_data(journal->bytes, NULL),
				 g_bytes_get_size(journal->bytes) };
	const struct journal_header *header;

	header = cursor_take(&cursor, sizeof(*header));
	if (!header || !has_magic(header))
		return fail(
			"%s is not a jitprof journal; name a directory that jitprof-read recorded into",
			path);
	if (header->version != JOURNAL_VERSION)
		return fail(
			"%s has format %u and this jitprof-read knows %d; use a newer one",
			path, header->version, JOURNAL_VERSION);

	journal->start = (const void *)cursor.pos;
	find_end(journal, cursor);
	if (journal->end == cursor.pos ||
	    journal->start->record.type != JOURNAL_START)
		return fail("%s ends before its first record; record again",
			    path);
	return 0;
}

/* Takes over @bytes. @name is for messages. */
int journal_open_bytes(struct journal *journal, GBytes *bytes, const char *name)
{
	*journal = (struct journal){ bytes, .others = g_ptr_array_new() };
	if (check(journal, name)) {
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
	return journal_open_bytes(journal, g_mapped_file_get_bytes(file), path);
}

/* Puts the prologue's records before the journal's. Returns whether the prologue is whole. */
static bool add_prologue(struct journal *journal, const struct folder *dir)
{
	const struct jitprof_record *last;
	struct journal prologue;
	GPtrArray *records;

	if (open_file(&prologue, dir, JOURNAL_PROLOGUE_NAME)) {
		g_free(failure_take());
		return false;
	}
	records = prologue.others;
	last = records->pdata[records->len - 1];
	if (last->type == JOURNAL_END)
		g_ptr_array_remove_index(records, records->len - 1);
	g_ptr_array_extend_and_steal(records, journal->others);
	journal->others = records;
	journal->prologue = prologue.bytes;
	return last->type == JOURNAL_END;
}

int journal_open(struct journal *journal, const struct folder *dir)
{
	if (open_file(journal, dir, JOURNAL_NAME))
		return -1;
	if (journal->start->flags & JOURNAL_START_CONTINUES)
		journal->lacks_prologue = !add_prologue(journal, dir);
	return 0;
}

void journal_close(struct journal *journal)
{
	g_clear_pointer(&journal->prologue, g_bytes_unref);
	g_clear_pointer(&journal->mapped_files, g_hash_table_unref);
	g_ptr_array_unref(journal->others);
	g_bytes_unref(journal->bytes);
}
