/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SYMBOLS_DEBUG_SERVER_H
#define JITPROF_SYMBOLS_DEBUG_SERVER_H

#include "journal/format.h"

/*
 * Fetches files from the debuginfod servers in $DEBUGINFOD_URLS, with progress and one time limit
 * for all files. libdebuginfod keeps the files in its cache.
 */

enum server_file {
	SERVER_DEBUG_FILE,
	SERVER_BINARY,
};

/* No server is asked before this call, which must not come while samples are captured. */
void debug_server_allow(void);
/* Whether that call has come, and there is a server to ask. */
bool debug_server_is_allowed(void);
/* Returns a descriptor, or -1. @path is the binary's, for messages. */
int debug_server_fetch(enum server_file kind, const struct journal_build_id *id,
		       const char *path);

#endif
