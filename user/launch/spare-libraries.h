/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_LAUNCH_SPARE_LIBRARIES_H
#define JITPROF_LAUNCH_SPARE_LIBRARIES_H

/*
 * Root's command may change to a user who cannot read our libraries, as when they are in a private
 * home directory. This function copies the libraries to a directory that all users can read, and
 * returns its path, to be freed with g_free(). Returns NULL if the copies are needless or cannot be
 * made.
 */
char *spare_libraries_offer(void);

#endif
