/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_BASE_INFILE_H
#define JITPROF_BASE_INFILE_H

#include <glib.h>

/* Reads an input that the user named, which may be a file or a pipe. */

/* The most bytes that are read from a pipe, which must be held in memory and may never end. */
#define INFILE_PIPE_MAX (1U << 30)

GBytes *infile_read(const char *path);

#endif
