// SPDX-License-Identifier: MIT

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/same-file.h"
#include "protocol/logfile.h"

int logfile_append(struct logfile *file, const void *data, size_t size)
{
	struct rlimit limit;
	size_t done = 0;

	/* Writing past the limit would raise SIGXFSZ in the program. */
	if (!getrlimit(RLIMIT_FSIZE, &limit) &&
	    (rlim_t)file->size + size > limit.rlim_cur)
		return -EFBIG;

	while (done < size) {
		ssize_t n = pwrite(file->fd, (const char *)data + done,
				   size - done, file->size + (off_t)done);
		int err = errno;

		if (n >= 0)
			done += n;
		else if (err != EINTR)
			return ftruncate(file->fd, file->size) ? -errno : -err;
	}
	file->size += (off_t)size;
	return 0;
}

static int create_in(struct logfile *file, const char *dir, const char *suffix)
{
	if (snprintf(file->path, sizeof(file->path), "%s/jit-%d%s", dir,
		     getpid(), suffix) >= (int)sizeof(file->path))
		return -ENAMETOOLONG;
	file->fd =
		open(file->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	return file->fd < 0 ? -errno : 0;
}

/* Profilers require this exact file name. If the name is taken, use a new directory. */
static int create(struct logfile *file, const char *dir, const char *suffix)
{
	int ret = create_in(file, dir, suffix);
	char *unique;

	if (ret != -EEXIST)
		return ret;
	if (asprintf(&unique, "%s/jitprof-XXXXXX", dir) < 0)
		return -ENOMEM;
	ret = mkdtemp(unique) ? create_in(file, unique, suffix) : -errno;
	free(unique);
	return ret;
}

/* Maps the file to show it to profilers. The kernel reports only mappings with PROT_EXEC. */
static int show(struct logfile *file)
{
	file->marker =
		mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, file->fd, 0);
	return file->marker == MAP_FAILED ? -errno : 0;
}

int logfile_create(struct logfile *file, const char *dir, const char *suffix,
		   const void *header, size_t size)
{
	int ret;

	*file = (struct logfile){ .fd = -1 };
	ret = create(file, dir, suffix);
	if (ret)
		return ret;

	if (fstat(file->fd, &file->identity))
		ret = -errno;
	else
		ret = logfile_append(file, header, size) ?: show(file);
	if (ret) {
		unlink(file->path);
		close(file->fd);
		file->fd = -1;
	}
	return ret;
}

/* The program may have closed our descriptor, and reused its number for another file. */
bool logfile_is_open(const struct logfile *file)
{
	struct stat st;

	return !fstat(file->fd, &st) && is_same_file(&st, &file->identity);
}

void logfile_close(struct logfile *file)
{
	if (file->fd < 0)
		return;
	munmap(file->marker, 1);
	if (logfile_is_open(file))
		close(file->fd);
	file->fd = -1;
}
