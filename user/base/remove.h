/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_BASE_REMOVE_H
#define JITPROF_BASE_REMOVE_H

/*
 * Removes @name in the directory of @dir, with all that is in it. Follows no link, also if the
 * tree is changed meanwhile, and stays on one file system. Returns 0, or -1 and sets errno.
 */
int remove_tree(int dir, const char *name);

#endif
