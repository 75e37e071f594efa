/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SYMBOLS_DEBUG_FILES_H
#define JITPROF_SYMBOLS_DEBUG_FILES_H

#include "journal/format.h"

/*
 * Finds the files that belong to a binary: in the directories of $JITPROF_DEBUG_PATH, beside the
 * binary, and last on a debuginfod server.
 *
 * libdwfl has a search of its own, which does not suit a reader that may run as root on anybody's
 * programs. That search opens whatever a link names, and waits for good if that is a pipe. It also
 * asks debuginfod whenever $DEBUGINFOD_URLS is set, even while samples are coming in.
 */

struct wanted_file {
	struct journal_build_id id; /* which may be missing */
	const char *path; /* of the binary */
	const char *
		link; /* the name that the binary gives for the file, or NULL */
	u32 checksum; /* with a link and no id: the file's CRC-32 */
};

/* These return a descriptor, or -1. */
int debug_files_find(const struct wanted_file *wanted);
/* These find the binary itself by its id: on this machine, and on a server. */
int debug_files_find_binary(const struct wanted_file *wanted);
int debug_files_fetch_binary(const struct wanted_file *wanted);

#endif
