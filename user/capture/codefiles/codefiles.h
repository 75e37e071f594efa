/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CAPTURE_CODEFILES_CODEFILES_H
#define JITPROF_CAPTURE_CODEFILES_CODEFILES_H

#include "capture/codefiles/leftovers.h"
#include "capture/switched/switched.h"
#include "journal/writer.h"
#include "process/processes.h"

/*
 * Finds the files in which processes announce their code, and copies them to the journal as they
 * grow. A runtime reveals its jitdump by mapping the file executable. Perf maps, and dumps that are
 * not mapped, are found by their names.
 */
struct codefiles;

struct codefiles *codefiles_create(struct journal_writer *journal,
				   struct processes *processes,
				   struct spools spools,
				   const struct switched *switched);
void codefiles_destroy(struct codefiles *files);

int codefiles_follow(struct codefiles *files, struct process *process,
		     const struct journal_mmap *map);
void codefiles_watch(struct codefiles *files, struct process *process);
/* @child was forked by @parent, and may go on writing to the parent's files after the parent ends. */
void codefiles_inherit(struct codefiles *files, u32 parent,
		       struct process *child);
void codefiles_search(struct codefiles *files, struct process *process);
void codefiles_copy(struct codefiles *files);
void codefiles_trim(struct codefiles *files, u64 wall_time);
/*
 * Adds to @leftovers the files that exist only for us and are still being written. Call this
 * function after the last copy.
 */
void codefiles_abandon(struct codefiles *files, struct leftovers *leftovers);

#endif
