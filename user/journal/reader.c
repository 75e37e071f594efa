// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/error.h"
#include "common/cursor.h"
#include "journal/reader.h"
#include "journal/record.h"

static bool has_magic(const struct journal_header *header)
{
	return !memcmp(header->magic, JOURNAL_MAGIC, sizeof(header->magic));
}

/* Whether a directory is a recording's. */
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
		journal->end = cursor.pos;
	}
}

static int check(struct journal *journal, const char *path)
{
	struct cursor cursor = {
		(const u8 *)g_mapped_file_get_contents(journal->file),
		g_mapped_file_get_length(journal->file),
	};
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

/* Closes @fd. @name is for messages. */
int journal_open_fd(struct journal *journal, int fd, const char *name)
{
	g_autoptr(GError) error = NULL;

	*journal = (struct journal){ g_mapped_file_new_from_fd(fd, FALSE,
							       &error) };
	close(fd);
	if (!journal->file)
		return fail(
			"cannot read %s: %s; copy the recording to a local disk",
			name, error->message);

	if (check(journal, name)) {
		journal_close(journal);
		return -1;
	}
	return 0;
}

int journal_open(struct journal *journal, const char *dir)
{
	g_autofree char *path = g_build_filename(dir, JOURNAL_NAME, NULL);
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	if (fd < 0 && errno == EACCES)
		return fail(
			"cannot read %s: a recording is private to whoever made it; run as that user, or chown it",
			path);
	if (fd < 0)
		return fail(
			"cannot read %s: %s; name a directory that jitprof-read recorded into",
			path, strerror(errno));
	return journal_open_fd(journal, fd, path);
}

void journal_close(struct journal *journal)
{
	g_mapped_file_unref(journal->file);
}
