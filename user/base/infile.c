// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/fatal.h"
#include "base/infile.h"

#define CHUNK_SIZE (1U << 16)

static GBytes *read_pipe(int fd)
{
	g_autoptr(GByteArray) bytes = g_byte_array_new();
	guint8 chunk[CHUNK_SIZE];
	ssize_t size;

	while ((size = TEMP_FAILURE_RETRY(read(fd, chunk, CHUNK_SIZE))) > 0) {
		if (bytes->len + size > INFILE_PIPE_MAX) {
			errno = EFBIG;
			return NULL;
		}
		g_byte_array_append(bytes, chunk, size);
	}
	return size ? NULL :
		      g_byte_array_free_to_bytes(g_steal_pointer(&bytes));
}

static GBytes *read_descriptor(int fd)
{
	g_autoptr(GMappedFile) file = NULL;
	struct stat st;

	if (fstat(fd, &st))
		return NULL;
	if (!S_ISREG(st.st_mode))
		return read_pipe(fd);
	file = g_mapped_file_new_from_fd(fd, FALSE, NULL);
	if (!file && errno == ENOMEM)
		fatal_out_of_memory();
	return file ? g_mapped_file_get_bytes(file) : NULL;
}

/* Returns the contents of @path, or of the standard input for "-". Returns NULL after fail(). */
GBytes *infile_read(const char *path)
{
	int fd = strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC) :
				     dup(STDIN_FILENO);
	GBytes *bytes = fd < 0 ? NULL : read_descriptor(fd);

	if (!bytes && errno == EFBIG)
		failure_set(
			"%s has over 1 GiB of data, the limit for a pipe; save the data as a file",
			path);
	else if (!bytes)
		failure_set("cannot read %s: %s; name a file that you may read",
			    path, strerror(errno));
	if (fd >= 0)
		close(fd);
	return bytes;
}
