/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CAPTURE_CODEFILES_LEFTOVERS_H
#define JITPROF_CAPTURE_CODEFILES_LEFTOVERS_H

#include "launch/spool.h"

/*
 * A runtime that we have switched on writes its files for as long as it runs, also when the
 * recording has ended. A thread keeps those files empty until the command ends. The preloaded
 * library stops the writing of a jitdump for good, once it sees that the file is abandoned.
 */
struct leftovers;

struct leftovers *leftovers_create(struct spools spools);
/* Does nothing unless the file of @fd has been removed. The descriptor stays the caller's. */
void leftovers_add(struct leftovers *leftovers, int fd);
/* Starts the thread. Call this function after the last file has been added. */
void leftovers_start(struct leftovers *leftovers);
void leftovers_destroy(struct leftovers *leftovers);

#endif
