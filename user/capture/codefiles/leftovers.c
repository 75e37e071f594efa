// SPDX-License-Identifier: GPL-2.0-only

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/thread.h"
#include "base/types.h"
#include "capture/codefiles/leftovers.h"
#include "protocol/spool.h"

#define INTERVAL_MS 100

struct leftovers {
	struct spools spools;
	GArray *fds;
	GThread *thread; /* or NULL */
	int stop;
};

struct leftovers *leftovers_create(struct spools spools)
{
	struct leftovers leftovers = { spools,
				       g_array_new(FALSE, FALSE, sizeof(int)),
				       .stop = -1 };

	return g_memdup2(&leftovers, sizeof(leftovers));
}

static void empty(int fd)
{
	struct stat st;

	if (!fstat(fd, &st) && st.st_size)
		(void)!ftruncate(fd, 0);
}

void leftovers_add(struct leftovers *leftovers, int fd)
{
	g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", fd);
	struct stat st;

	if (fstat(fd, &st) || st.st_nlink)
		return;
	fd = open(link, O_WRONLY | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0)
		return;
	fchmod(fd, SPOOL_ABANDONED_MODE);
	empty(fd);
	g_array_append_val(leftovers->fds, fd);
}

/* Other users may write in a spool, and could link a file there that is not theirs to empty. */
static void empty_spooled(int spool, const char *name)
{
	int fd = openat(spool, name,
			O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	struct stat named, opened;

	if (fd < 0)
		return;
	if (!fstat(fd, &opened) &&
	    !fstatat(spool, name, &named, AT_SYMLINK_NOFOLLOW) &&
	    S_ISREG(named.st_mode) && named.st_ino == opened.st_ino &&
	    named.st_nlink == 1)
		empty(fd);
	close(fd);
}

/*
 * Empties the files of programs that start after the recording, and that lack the preloaded
 * library.
 */
static void empty_spool(int spool)
{
	int listing = openat(spool, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct dirent64 room[16];
	ssize_t size;

	if (listing < 0)
		return;
	while ((size = getdents64(listing, room, sizeof(room))) > 0) {
		const struct dirent64 *entry;

		for (ssize_t at = 0; at < size; at += entry->d_reclen) {
			entry = (const void *)((const char *)room + at);
			empty_spooled(spool, entry->d_name);
		}
	}
	close(listing);
}

/*
 * The reader forks while this thread runs, so the thread takes no lock and allocates nothing. That
 * rules out opendir().
 */
static void *keep_empty(void *context)
{
	const struct leftovers *leftovers = context;
	struct pollfd stop = { leftovers->stop, POLLIN };

	while (poll(&stop, 1, INTERVAL_MS) <= 0) {
		for (guint i = 0; i < leftovers->fds->len; i++)
			empty(g_array_index(leftovers->fds, int, i));
		for (size_t i = 0; i < ARRAY_SIZE(leftovers->spools.fds); i++)
			empty_spool(leftovers->spools.fds[i]);
	}
	return NULL;
}

void leftovers_start(struct leftovers *leftovers)
{
	leftovers->stop = eventfd(0, EFD_CLOEXEC);
	if (leftovers->stop >= 0)
		leftovers->thread =
			thread_start("leftovers", keep_empty, leftovers);
}

void leftovers_destroy(struct leftovers *leftovers)
{
	if (leftovers->thread && !eventfd_write(leftovers->stop, 1))
		g_thread_join(leftovers->thread);
	if (leftovers->stop >= 0)
		close(leftovers->stop);
	for (guint i = 0; i < leftovers->fds->len; i++)
		close(g_array_index(leftovers->fds, int, i));
	g_array_unref(leftovers->fds);
	g_free(leftovers);
}
