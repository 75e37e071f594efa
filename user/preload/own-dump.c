// SPDX-License-Identifier: MIT

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/same-file.h"
#include "preload/abandoned.h"
#include "preload/late-writer.h"
#include "preload/own-dump.h"
#include "preload/self-switch.h"
#include "preload/v8-files.h"
#include "process/exec/environment.h"
#include "process/exec/settings.h"
#include "protocol/spool.h"

static int dump_fd = -1;
static struct stat dump_identity;
/* "deno test" begins a new dump for each of its files. */
static unsigned int nr_dumps;

/* Other users may write in the directory, so a file that is there already is never opened. */
static int create_in(const char *dir, const char *suffix, int flags)
{
	char path[PATH_MAX];
	struct statvfs fs;

	/* The runtime maps its dump executable. */
	if (!dir || statvfs(dir, &fs) || fs.f_flag & ST_NOEXEC)
		return -1;

	snprintf(path, sizeof(path), "%s/jit-%d%s", dir, getpid(), suffix);
	unlink(path);
	return (int)syscall(SYS_openat, AT_FDCWD, path,
			    O_RDWR | O_CREAT | O_EXCL | (flags & O_CLOEXEC),
			    0600);
}

static int create(int flags)
{
	static const char *const spools[] = { SPOOL_VARIABLE,
					      SPARE_SPOOL_VARIABLE };
	char suffix[32] = ".dump";
	int fd = -1;

	if (recording_is_over())
		return create_abandoned();

	if (nr_dumps)
		snprintf(suffix, sizeof(suffix), "-%u.dump", nr_dumps);
	for (size_t i = 0; fd < 0 && i < ARRAY_SIZE(spools); i++)
		fd = create_in(environment_get(settings_all(), spools[i]),
			       suffix, flags);
	if (fd < 0)
		fd = create_in("/tmp", SPOOL_STRAY_SUFFIX, flags);
	return fd < 0 ? create_abandoned() : fd;
}

/*
 * The dump is the first file with such a name that the runtime creates. Any later file is the
 * program's.
 */
static bool is_dump(const char *path)
{
	const struct in_process_switch *runtime = self_switch();

	return v8_files_hide_dump(path) ||
	       (runtime && runtime->is_dump && !nr_dumps &&
		runtime->is_dump(path));
}

bool own_dump_open(const char *path, int flags, int *fd)
{
	if (!path || !(flags & O_CREAT) || !is_dump(path))
		return false;

	*fd = create(flags);
	nr_dumps++;
	fstat(*fd, &dump_identity);
	/* The identity is set before the number. Partner: the load in own_dump_is(). */
	__atomic_store_n(&dump_fd, *fd, __ATOMIC_RELEASE);
	return true;
}

bool own_dump_skips_directory(const char *path)
{
	const struct in_process_switch *runtime = self_switch();

	return path && runtime && runtime->is_dump_directory && !nr_dumps &&
	       runtime->is_dump_directory(path);
}

/* The program may have closed the descriptor, unseen by us, and got its number for another file. */
bool own_dump_is(int fd)
{
	int saved = errno;
	struct stat st;
	/* Partner: the store in own_dump_open(). */
	bool is_same = fd >= 0 &&
		       fd == __atomic_load_n(&dump_fd, __ATOMIC_ACQUIRE) &&
		       !fstat(fd, &st) && is_same_file(&st, &dump_identity);

	errno = saved;
	return is_same;
}

/* After a gap no later record could be read, so the rest of the dump is thrown away. */
ssize_t own_dump_written(int fd, size_t size, ssize_t written)
{
	if (!own_dump_is(fd))
		return written;

	if (self_switch() && self_switch()->writes_late)
		late_writer_note_thread();
	if (written == (ssize_t)size)
		return written;

	discard_writes(fd);

	return (ssize_t)size;
}
