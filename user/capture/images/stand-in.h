/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CAPTURE_IMAGES_STAND_IN_H
#define JITPROF_CAPTURE_IMAGES_STAND_IN_H

#include "process/mapped-file.h"

/*
 * Opens the file that a process has mapped or, if that is gone, a stand-in with the same code: a new file
 * at its path that has its build id, or else a copy from the process's memory. Returns a descriptor, or -1.
 */
int stand_in_or_file_open(const struct view *view,
			  const struct journal_mmap *map, bool *is_stand_in);

#endif
