// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/error.h"
#include "journal/record.h"
#include "journal/writer.h"

struct journal_writer {
	FILE *stream;
	char *path;
	int error;
	char buffer[1 << 18];
};

/* Nothing follows a failed write, so the file has no holes. */
static void put(struct journal_writer *writer, const void *data, size_t size)
{
	if (!writer->error && !fwrite(data, size, 1, writer->stream))
		writer->error = errno;
}

/* Takes over @fd. @name is for messages. */
struct journal_writer *journal_writer_open(int fd, const char *name)
{
	struct journal_header header = { JOURNAL_MAGIC, JOURNAL_VERSION, 0 };
	struct journal_writer *writer = g_new0(struct journal_writer, 1);

	writer->stream = fdopen(fd, "w");
	if (!writer->stream)
		g_error("out of memory");
	setvbuf(writer->stream, writer->buffer, _IOFBF, sizeof(writer->buffer));
	writer->path = g_strdup(name);
	put(writer, &header, sizeof(header));
	return writer;
}

int journal_writer_create(const char *dir, struct journal_writer **ret)
{
	g_autofree char *path = g_build_filename(dir, JOURNAL_NAME, NULL);
	int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

	if (fd < 0)
		return fail_write(path, errno);
	/* Tells other readers that this one is at work, where locks exist. */
	flock(fd, LOCK_EX | LOCK_NB);
	*ret = journal_writer_open(fd, path);
	return 0;
}

int journal_writer_close(struct journal_writer *writer)
{
	int ret = journal_flush(writer);

	if (fclose(writer->stream))
		ret = fail_write(writer->path, errno);
	g_free(writer->path);
	g_free(writer);
	return ret;
}

void journal_append(struct journal_writer *writer,
		    const struct jitprof_record *record)
{
	put(writer, record, record->size);
}

/* Appends a record that ends in text. */
void journal_append_text(struct journal_writer *writer, const void *head,
			 size_t head_size, const char *text)
{
	g_autofree struct jitprof_record *record =
		record_with_text(head, head_size, text);

	journal_append(writer, record);
}

void journal_remark(struct journal_writer *writer, u64 time, const char *text)
{
	struct journal_text head = { RECORD_HEAD(head, JOURNAL_REMARK, time) };

	journal_append_text(writer, &head, sizeof(head), text);
}

int journal_flush(struct journal_writer *writer)
{
	if (!writer->error && fflush(writer->stream))
		writer->error = errno;
	return writer->error ? fail_write(writer->path, writer->error) : 0;
}
