/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_PROCESS_VIEW_H
#define JITPROF_PROCESS_VIEW_H

#include <sys/stat.h>

#include "base/types.h"

/*
 * How a process sees the machine from inside its namespaces: its root, its pid and its clock.
 * If the process exits before its view can be read, its parent's view is the best guess.
 */

struct root;

struct view {
	struct root *root;
	u32 inner_pid; /* or 0 if unknown */
	bool identified; /* @inner_pid was read from /proc, and is not a guess */
	uid_t uid;
	gid_t gid;
	u64 born; /* when it was forked, by the kernel's clock */
	s64 clock_offset; /* its CLOCK_MONOTONIC minus the kernel's */
	s64 childrens_clock_offset;
};

void view_init(struct view *view, u32 pid);
void view_inherit(struct view *child, const struct view *parent, u32 parent_pid,
		  u64 born);
/* @copy needs no view_init(), and does need view_exit(). */
void view_copy(struct view *copy, const struct view *view);
void view_read(struct view *view, u32 pid);
void view_exit(struct view *view);

bool view_has_our_root(const struct view *view);
bool view_has_root_of(const struct view *view, const struct view *other);
int view_find(const struct view *view, const char *path, int flags);
int view_open_found(int handle, struct stat *ret);
/* Opens one of our own paths for reading, or returns -1 unless it names a regular file. */
int view_open_regular(const char *path);

#endif
