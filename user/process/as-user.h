/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_PROCESS_AS_USER_H
#define JITPROF_PROCESS_AS_USER_H

#include "process/view.h"

/*
 * Opens a file whose path a process has merely named, and need never have opened. The reader may be
 * root, so it uses the rights of the process's user and group.
 */

/*
 * Returns a descriptor for reading the regular file at @path in the process's root, or a negative errno.
 * That is -EINVAL for any other kind of file, which is never opened.
 */
int as_user_open(const struct view *view, const char *path, struct stat *ret);

#endif
