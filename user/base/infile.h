/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_BASE_INFILE_H
#define JITPROF_BASE_INFILE_H

#include <glib.h>

/* What a pipe may bring: it has to be held in memory, and may never end. */
#define INFILE_PIPE_MAX (1U << 30)

GBytes *infile_read(const char *path);

#endif
