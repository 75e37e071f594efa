// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/outfile.h"
#include "journal/block-writer.h"
#include "journal/record.h"
#include "journal/writer.h"

/* Shorter blocks would compress worse, and each has a header. */
#define FLUSH_INTERVAL (NSEC_PER_SEC / 4)

struct journal_writer {
	GString *unwritten;
	/* The rest is for a file. A journal in memory has format 1, which needs no unpacking. */
	struct block_writer *blocks;
	u64 next_flush;
	int fd;
	char *path;
	int error;
};

/* Nothing follows a failed write, so the file has no holes. */
static void write_out(struct journal_writer *writer)
{
	GString *bytes = writer->unwritten;

	writer->error =
		writer->error ?:
			outfile_write_all(writer->fd, bytes->str, bytes->len);
	g_string_truncate(bytes, 0);
}

struct journal_writer *journal_memory_create(void)
{
	struct journal_header header = { JOURNAL_MAGIC, JOURNAL_VERSION_PLAIN };
	struct journal_writer writer = { g_string_new(NULL) };

	g_string_append_len(writer.unwritten, (char *)&header, sizeof(header));
	return g_memdup2(&writer, sizeof(writer));
}

GBytes *journal_memory_close(struct journal_writer *writer)
{
	GBytes *bytes = g_string_free_to_bytes(writer->unwritten);

	g_free(writer);
	return bytes;
}

GBytes *journal_memory_take(struct journal_writer *writer)
{
	size_t start = sizeof(struct journal_header);
	GString *all = writer->unwritten;
	GBytes *records;

	if (all->len == start)
		return NULL;
	records = g_bytes_new(all->str + start, all->len - start);
	g_string_truncate(all, start);
	return records;
}

static int create_file(const struct folder *dir, const char *name)
{
	int fd = openat(dir->fd, name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC,
			0600);

	/*
	 * The lock tells other readers that the journal is being written, if the file system
	 * has locks.
	 */
	if (fd >= 0)
		flock(fd, LOCK_EX | LOCK_NB);
	return fd;
}

int journal_writer_create(const struct folder *dir, const char *name,
			  struct journal_writer **ret)
{
	g_autofree char *path = folder_path_of(dir, name);
	int fd = create_file(dir, name);

	if (fd < 0)
		return fail_write(path, errno);
	*ret = g_new(struct journal_writer, 1);
	**ret = (struct journal_writer){ g_string_new(NULL), .fd = fd,
					 .path = g_steal_pointer(&path) };
	(*ret)->blocks = block_writer_create((*ret)->unwritten);
	return 0;
}

bool journal_writer_is_in(const struct journal_writer *writer,
			  const struct folder *dir)
{
	return folder_has(dir->fd, JOURNAL_NAME, writer->fd);
}

int journal_writer_restore(struct journal_writer *writer,
			   const struct folder *dir)
{
	g_autofree char *path = folder_path_of(dir, JOURNAL_NAME);
	int fd = create_file(dir, JOURNAL_NAME);
	int err = fd < 0 ? errno : outfile_copy_all(fd, writer->fd);

	if (err && fd >= 0)
		close(fd);
	if (err)
		return fail_write(path, err);
	close(writer->fd);
	writer->fd = fd;
	g_free(writer->path);
	writer->path = g_steal_pointer(&path);
	return 0;
}

void journal_writer_swap(struct journal_writer *a, struct journal_writer *b)
{
	struct journal_writer first = *a;

	*a = *b;
	*b = first;
}

static int check_writing(const struct journal_writer *writer)
{
	return writer->error ? fail_write(writer->path, writer->error) : 0;
}

static void destroy(struct journal_writer *writer)
{
	block_writer_destroy(writer->blocks);
	g_string_free(writer->unwritten, TRUE);
	g_free(writer->path);
	g_free(writer);
}

void journal_writer_discard(struct journal_writer *writer)
{
	close(writer->fd);
	destroy(writer);
}

int journal_writer_close(struct journal_writer *writer)
{
	int ret;

	block_writer_finish(writer->blocks);
	write_out(writer);
	if (close(writer->fd))
		writer->error = writer->error ?: errno;
	ret = check_writing(writer);
	destroy(writer);
	return ret;
}

void journal_append(struct journal_writer *writer,
		    const struct jitprof_record *record)
{
	if (!writer->blocks) {
		g_string_append_len(writer->unwritten, (const char *)record,
				    record->size);
		return;
	}
	block_writer_add(writer->blocks, record);
	if (writer->unwritten->len > sizeof(struct journal_header))
		write_out(writer);
}

/* Appends a record that ends in text. */
void journal_append_text(struct journal_writer *writer, const void *head,
			 size_t head_size, const char *text)
{
	g_autofree struct jitprof_record *record =
		record_with_text(head, head_size, text);

	journal_append(writer, record);
}

void journal_remark(struct journal_writer *writer, u64 time, const char *format,
		    ...)
{
	struct journal_text head = { RECORD_HEAD(head, JOURNAL_REMARK, time) };
	g_autofree char *text = NULL;
	va_list args;

	va_start(args, format);
	text = g_strdup_vprintf(format, args);
	va_end(args);
	journal_append_text(writer, &head, sizeof(head), text);
}

int journal_flush(struct journal_writer *writer)
{
	if (writer->blocks) {
		block_writer_flush(writer->blocks);
		write_out(writer);
	}
	writer->next_flush = monotonic_ns() + FLUSH_INTERVAL;
	return check_writing(writer);
}

int journal_flush_if_due(struct journal_writer *writer)
{
	return monotonic_ns() < writer->next_flush ? check_writing(writer) :
						     journal_flush(writer);
}
