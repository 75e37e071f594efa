// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <sys/fsuid.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/thread.h"
#include "process/as-user.h"

/* Stands for the user of a process that ended before it could be identified. */
#define NOBODY 65534

struct opening {
	const struct view *view;
	const char *path;
	struct stat *st;
	int fd; /* or a negative errno */
	bool was_user;
};

static void open_file(struct opening *opening)
{
	int handle = view_find(opening->view, opening->path, 0);

	if (handle < 0) {
		opening->fd = -errno;
		return;
	}
	errno = EINVAL;
	opening->fd = view_open_found(handle, opening->st);
	if (opening->fd < 0)
		opening->fd = -errno;
}

/*
 * These ids belong to the thread, and end with it. The C library's setgroups() would change all threads.
 * An invalid id only asks for the current one.
 */
static void *open_as_user(void *context)
{
	struct opening *opening = context;
	const struct view *view = opening->view;
	uid_t uid = view->identified ? view->uid : NOBODY;
	gid_t gid = view->identified ? view->gid : NOBODY;

	setfsgid(gid);
	setfsuid(uid);
	opening->was_user = !syscall(SYS_setgroups, 0, NULL) &&
			    (gid_t)setfsgid(-1) == gid &&
			    (uid_t)setfsuid(-1) == uid;
	if (opening->was_user)
		open_file(opening);
	return NULL;
}

/* The kernel stops a process from being traced or dumped once one of its threads has changed its ids. */
static void open_in_thread(struct opening *opening)
{
	int is_dumpable = prctl(PR_GET_DUMPABLE);
	GThread *thread = thread_start("as-user", open_as_user, opening);

	if (thread)
		g_thread_join(thread);
	prctl(PR_SET_DUMPABLE, is_dumpable);
}

/* A reader that cannot take the user's ids goes by the file's mode. */
static bool is_open_to(const struct view *view, const struct stat *st)
{
	return st->st_mode &
	       (view->identified && st->st_uid == view->uid ? S_IRUSR :
							      S_IROTH);
}

int as_user_open(const struct view *view, const char *path, struct stat *ret)
{
	struct opening opening = { view, path, ret };
	bool is_ours = view->identified && view->uid == geteuid();

	if (!is_ours)
		open_in_thread(&opening);
	if (opening.was_user)
		return opening.fd;

	open_file(&opening);
	if (opening.fd < 0 || is_ours || is_open_to(view, ret))
		return opening.fd;
	close(opening.fd);
	return -EACCES;
}
