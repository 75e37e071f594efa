/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_PROCESS_EXEC_OWN_FILES_H
#define JITPROF_PROCESS_EXEC_OWN_FILES_H

#include <sys/stat.h>

/*
 * Closing any descriptor of a file releases all the locks that the process has taken on the file
 * with fcntl(), as SQLite does. So a file that the process may have locked must not be opened again.
 *
 * Returns the process's descriptor of @file if the file has such a lock, and otherwise -1.
 */
int own_files_find_locked(const struct stat *file);

#endif
