/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_PROCESS_MAPPED_FILE_H
#define JITPROF_PROCESS_MAPPED_FILE_H

#include "journal/format.h"
#include "process/view.h"

/*
 * Classifies another process's mappings, and opens the very file that the process has mapped,
 * even if the path now names another file.
 */

bool path_is_file(const char *path);
/* The kernel marks the path of a file that has been deleted or replaced. */
bool path_is_deleted(const char *path);
/* Returns the path without that mark. Free it with g_free(). */
char *path_before_deletion(const char *path);
bool mapping_has_file(const struct journal_mmap *map);
bool mapping_is_from_kernel(const struct journal_mmap *map);
/*
 * A process shows a file in which it announces code by mapping that file executable. Returns the
 * format that the mapping's @path implies, or JOURNAL_FORMATS for any other mapping.
 */
enum journal_format code_file_format(const char *path);
int mapped_file_open(const struct view *view, const struct journal_mmap *map);
/* Returns whether mapped_file_open() has run out of descriptors since the last call. */
bool mapped_files_ran_out(void);
/* Notes that a file which was closed to free a descriptor could not be opened again. */
void mapped_files_note_running_out(void);

#endif /* JITPROF_PROCESS_MAPPED_FILE_H */
