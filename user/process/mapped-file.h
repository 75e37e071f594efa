/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_PROCESS_MAPPED_FILE_H
#define JITPROF_PROCESS_MAPPED_FILE_H

#include "journal/format.h"
#include "process/view.h"

bool path_is_file(const char *path);
bool mapping_has_file(const struct journal_mmap *map);
bool mapping_is_kernels(const struct journal_mmap *map);
/*
 * A process shows a file in which it announces code by mapping that file executable. Returns the
 * format that the mapping's @path implies, or JOURNAL_FORMATS for any other mapping.
 */
enum journal_format code_file_format(const char *path);
int mapped_file_open(const struct view *view, const struct journal_mmap *map);
/* Returns whether that has failed for a lack of descriptors since the last call. */
bool mapped_files_ran_out(void);
/* A file that was closed for that lack could not be opened again. */
void mapped_files_note_running_out(void);

#endif /* JITPROF_PROCESS_MAPPED_FILE_H */
