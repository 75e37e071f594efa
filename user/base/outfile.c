// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <stdio_ext.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/outfile.h"
#include "base/same-file.h"

#define BUFFER_SIZE (1U << 19)

/* Returns 0 or an errno. */
int outfile_write_all(int fd, const char *data, size_t size)
{
	while (size) {
		ssize_t done = TEMP_FAILURE_RETRY(write(fd, data, size));

		if (done < 0)
			return errno;
		data += done;
		size -= done;
	}
	return 0;
}

/* Writes the whole of the file @from to @fd. Returns 0 or an errno. */
int outfile_copy_all(int fd, int from)
{
	off_t done = 0;
	ssize_t size;

	do {
		size = TEMP_FAILURE_RETRY(sendfile(fd, from, &done, INT_MAX));
	} while (size > 0);
	return size ? errno : 0;
}

/* Saves the first errno, which ferror() on a plain stream would not give. */
static ssize_t write_all(void *cookie, const char *data, size_t size)
{
	struct outfile *out = cookie;

	out->error = out->error ?: outfile_write_all(out->fd, data, size);
	return out->error ? 0 : (ssize_t)size;
}

static int begin_draft(struct outfile *out, const char *path)
{
	g_autofree char *target = realpath(path, NULL) ?: g_strdup(path);
	g_autofree char *parent = g_path_get_dirname(target);
	g_autofree char *name = g_path_get_basename(target);
	int dir = open(parent, O_PATH | O_DIRECTORY | O_CLOEXEC);

	return dir < 0 ? -1 : draft_begin(&out->draft, dir, name);
}

static int open_descriptor(struct outfile *out, const char *path)
{
	struct stat st;

	if (!strcmp(path, "-"))
		return dup(STDOUT_FILENO);
	/* /dev/stdout may lead to a file that the shell has open. */
	if (!stat(path, &st) && (!S_ISREG(st.st_mode) ||
				 g_regex_match_simple("^/(proc/|dev/(std|fd/))",
						      path, G_REGEX_RAW, 0)))
		return open(path, O_WRONLY | O_TRUNC | O_CLOEXEC);
	return begin_draft(out, path);
}

static void release(struct outfile *out)
{
	if (out->draft.name)
		draft_end(&out->draft);
	g_free(out->path);
	g_free(out->buffer);
}

/* @out must stay where it is until it is closed. */
int outfile_open_in(struct outfile *out, const struct folder *folder,
		    const char *name)
{
	cookie_io_functions_t io = { .write = write_all };

	*out = (struct outfile){ 0 };
	if (folder) {
		out->path = folder_path_of(folder, name);
		out->fd = draft_begin(&out->draft,
				      fcntl(folder->fd, F_DUPFD_CLOEXEC, 0),
				      name);
	} else {
		out->path = g_strdup(strcmp(name, "-") ? name :
							 "the standard output");
		out->fd = open_descriptor(out, name);
	}
	if (out->fd < 0) {
		failure_set_write(out->path, errno);
		release(out);
		return -1;
	}

	out->stream = fopencookie(out, "w", io);
	out->buffer = g_malloc(BUFFER_SIZE);
	setvbuf(out->stream, out->buffer, _IOFBF, BUFFER_SIZE);
	__fsetlocking(out->stream, FSETLOCKING_BYCALLER);
	return 0;
}

int outfile_open(struct outfile *out, const char *path)
{
	return outfile_open_in(out, NULL, path);
}

int outfile_close(struct outfile *out)
{
	if (fclose(out->stream) && !out->error)
		out->error = errno;
	if (out->precious && !out->error && fsync(out->fd))
		out->error = errno;
	if (out->draft.name && !out->error)
		out->error = draft_link(&out->draft, out->fd);
	if (close(out->fd) && !out->error)
		out->error = errno;
	if (out->draft.name && !out->error)
		out->error = draft_publish(&out->draft);

	if (out->error)
		failure_set_write(out->path, out->error);
	release(out);
	return out->error ? -1 : 0;
}

/* Discards the output, and leaves any old file at the path alone. The caller has called fail(). */
int outfile_abandon(struct outfile *out)
{
	out->error = ECANCELED;
	return outfile_close(out);
}

/* Whether writing @path would replace the file @other. */
bool outfile_is(const char *path, const char *other)
{
	struct stat a, b;

	return strcmp(path, "-") != 0 && !stat(path, &a) && !stat(other, &b) &&
	       S_ISREG(a.st_mode) && is_same_file(&a, &b);
}
