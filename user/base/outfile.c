// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <stdio_ext.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/outfile.h"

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

/* Keeps the first error, which a plain stream's ferror() would not name. */
static ssize_t write_all(void *cookie, const char *data, size_t size)
{
	struct outfile *out = cookie;

	out->error = out->error ?: outfile_write_all(out->fd, data, size);
	return out->error ? 0 : (ssize_t)size;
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

	out->target = realpath(path, NULL) ?: g_strdup(path);
	out->temporary = g_strconcat(out->target, ".XXXXXX", NULL);
	return g_mkstemp_full(out->temporary, O_WRONLY | O_CLOEXEC, 0600);
}

/* @out must stay where it is until it is closed. */
int outfile_open(struct outfile *out, const char *path)
{
	cookie_io_functions_t io = { .write = write_all };

	*out = (struct outfile){ 0 };
	out->fd = open_descriptor(out, path);
	if (out->fd < 0) {
		failure_set_write(path, errno);
		g_free(out->temporary);
		g_free(out->target);
		return -1;
	}

	out->path = g_strdup(strcmp(path, "-") ? path : "the standard output");
	out->stream = fopencookie(out, "w", io);
	if (!out->stream)
		g_error("out of memory");
	out->buffer = g_malloc(BUFFER_SIZE);
	setvbuf(out->stream, out->buffer, _IOFBF, BUFFER_SIZE);
	__fsetlocking(out->stream, FSETLOCKING_BYCALLER);
	return 0;
}

int outfile_close(struct outfile *out)
{
	if (fclose(out->stream) && !out->error)
		out->error = errno;
	if (out->precious && !out->error && fsync(out->fd))
		out->error = errno;
	if (close(out->fd) && !out->error)
		out->error = errno;
	if (out->temporary && !out->error &&
	    rename(out->temporary, out->target))
		out->error = errno;

	if (out->error) {
		failure_set_write(out->path, out->error);
		if (out->temporary)
			unlink(out->temporary);
	}
	g_free(out->temporary);
	g_free(out->target);
	g_free(out->path);
	g_free(out->buffer);
	return out->error ? -1 : 0;
}

/* Leaves what was at the path alone. The caller has said why, with fail(). */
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
	       S_ISREG(a.st_mode) && a.st_dev == b.st_dev &&
	       a.st_ino == b.st_ino;
}
