// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/lock.h"

static GSList *held;

/* A file system without locks is no reason to refuse. */
int lock_take(int dir, const char *name, int flags)
{
	int fd = openat(dir, name, flags | O_NOFOLLOW | O_CLOEXEC, 0600);

	if (fd < 0)
		return -1;
	if (flock(fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK) {
		close(fd);
		return -1;
	}
	held = g_slist_prepend(held, GINT_TO_POINTER(fd));
	return fd;
}

void lock_release(int *fd)
{
	if (*fd < 0)
		return;
	held = g_slist_remove(held, GINT_TO_POINTER(*fd));
	close(*fd);
	*fd = -1;
}

void locks_close_in_child(void)
{
	for (const GSList *link = held; link; link = link->next)
		close(GPOINTER_TO_INT(link->data));
}
