/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CAPTURE_DUMPS_H
#define JITPROF_CAPTURE_DUMPS_H

#include "capture/processes.h"
#include "journal/writer.h"

/*
 * The jitdump files that runtimes are writing, copied to the journal as they
 * grow. A runtime shows its file by mapping it executable.
 */
struct dumps;

struct dumps *dumps_create(void);
void dumps_destroy(struct dumps *dumps);

bool mapping_is_dump(const struct journal_mmap *map);
void dumps_follow(struct dumps *dumps, const struct journal_mmap *map,
		  bool tidy);
void dumps_copy(struct dumps *dumps, struct journal_writer *journal,
		const struct processes *processes);

#endif /* JITPROF_CAPTURE_DUMPS_H */
