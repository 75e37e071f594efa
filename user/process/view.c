// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "process/proc.h"
#include "process/timens.h"
#include "process/view.h"

/*
 * A process's root directory, reference-counted. Holding the mount namespace open keeps its
 * mounts alive.
 */
struct root {
	int fd;
	int namespace_fd;
	u64 mount;
	u64 inode;
};

static void close_root(void *data)
{
	struct root *root = data;

	close(root->fd);
	if (root->namespace_fd >= 0)
		close(root->namespace_fd);
}

static struct root *open_root(const char *path)
{
	int fd = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	struct statx st = { 0 };
	struct root *root;

	if (fd < 0)
		return NULL;
	statx(fd, "", AT_EMPTY_PATH, STATX_INO | STATX_MNT_ID, &st);
	root = g_rc_box_new(struct root);
	*root = (struct root){ fd, -1, st.stx_mnt_id, st.stx_ino };
	return root;
}

static struct root *our_root(void)
{
	static struct root *root;

	root = root ?: open_root("/");
	if (!root)
		g_error("out of descriptors");
	return root;
}

static bool same_root(const struct root *a, const struct root *b)
{
	return a->mount == b->mount && a->inode == b->inode;
}

/* Until view_read(), a process is assumed to see what the reader sees. */
void view_init(struct view *view, u32 pid)
{
	s64 offset = (s64)(monotonic_ns() - kernel_time_ns());

	*view = (struct view){
		.root = g_rc_box_acquire(our_root()),
		.inner_pid = pid,
		.uid = geteuid(),
		.gid = getegid(),
		.clock_offset = offset,
		.childrens_clock_offset = offset,
	};
}

void view_exit(struct view *view)
{
	g_rc_box_release_full(view->root, close_root);
}

void view_copy(struct view *copy, const struct view *view)
{
	*copy = *view;
	g_rc_box_acquire(copy->root);
}

void view_inherit(struct view *child, const struct view *parent, u32 parent_pid,
		  u64 born)
{
	u32 pid = parent->inner_pid == parent_pid ? child->inner_pid : 0;

	view_exit(child);
	view_copy(child, parent);
	child->inner_pid = pid;
	child->identified = false;
	child->born = born;
	child->clock_offset = parent->childrens_clock_offset;
}

static void read_root(struct view *view, u32 pid)
{
	g_autofree char *path = g_strdup_printf("/proc/%u/root", pid);
	g_autofree char *mounts = g_strdup_printf("/proc/%u/ns/mnt", pid);
	struct root *root = open_root(path);

	if (root && same_root(root, view->root)) {
		g_rc_box_release_full(root, close_root);
	} else if (root) {
		root->namespace_fd = open(mounts, O_RDONLY | O_CLOEXEC);
		view_exit(view);
		view->root = root;
	}
}

/* Each field that can no longer be read keeps its value. */
void view_read(struct view *view, u32 pid)
{
	struct proc_identity identity;
	bool is_own_too;

	read_root(view, pid);
	if (proc_identify((pid_t)pid, &identity)) {
		view->inner_pid = identity.inner_pid;
		view->identified = true;
		view->uid = identity.uid;
		view->gid = identity.gid;
		if (!view->born)
			view->born = kernel_time_ns() -
				     MIN(identity.age, kernel_time_ns() - 1);
	}
	if (timens_read((pid_t)pid, &view->childrens_clock_offset,
			&is_own_too) &&
	    is_own_too)
		view->clock_offset = view->childrens_clock_offset;
}

bool view_has_our_root(const struct view *view)
{
	return same_root(view->root, our_root());
}

bool view_has_root_of(const struct view *view, const struct view *other)
{
	return same_root(view->root, other->root);
}

/*
 * Returns an O_PATH handle, or -1. The path is another user's to choose, so no
 * link may lead out of the process's root. With no @view, the root is ours and
 * no link is followed at all.
 */
int view_find(const struct view *view, const char *path, int flags)
{
	struct open_how how = {
		.flags = O_PATH | O_CLOEXEC | flags,
		.resolve = RESOLVE_IN_ROOT |
			   (view ? RESOLVE_NO_MAGICLINKS : RESOLVE_NO_SYMLINKS),
	};

	return (int)syscall(SYS_openat2, (view ? view->root : our_root())->fd,
			    path, &how, sizeof(how));
}

/*
 * Closes the O_PATH @handle, and returns a readable descriptor of its file. Returns -1 for a
 * FIFO, a device or anything else that is not a regular file.
 */
int view_open_found(int handle, struct stat *ret)
{
	g_autofree char *self = NULL;
	int fd = -1;

	if (handle < 0)
		return -1;
	self = g_strdup_printf("/proc/self/fd/%d", handle);
	if (!fstat(handle, ret) && S_ISREG(ret->st_mode))
		fd = open(self, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	close(handle);
	return fd;
}

int view_open_regular(const char *path)
{
	struct stat st;

	return view_open_found(open(path, O_PATH | O_CLOEXEC), &st);
}
