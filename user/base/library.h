/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_BASE_LIBRARY_H
#define JITPROF_BASE_LIBRARY_H

/*
 * Returns the path of one of our libraries, to be freed with g_free(). The libraries are in the
 * reader's own directory, even after installation, because the program in bin/ is a link.
 */
char *library_path(const char *name);

#endif /* JITPROF_BASE_LIBRARY_H */
