/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_HANDOVER_OWN_FILES_H
#define JITPROF_HANDOVER_OWN_FILES_H

#include <stdbool.h>
#include <sys/stat.h>

/*
 * Closing any descriptor of a file releases all the locks that the process has taken on the file
 * with fcntl(), as SQLite does. So a file that the process has open must not be opened again.
 *
 * Returns true if the process is known not to have @file open. Otherwise *@fd is a descriptor of
 * the file that may be read with pread(), or -1.
 */
bool own_files_lack(const struct stat *file, int *fd);

#endif
