/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_BASE_REMOVE_H
#define JITPROF_BASE_REMOVE_H

/* Follows no link, and stays on one file system. Returns 0, or -1 and sets errno. */
int remove_tree(const char *path);

#endif
