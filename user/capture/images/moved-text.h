/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CAPTURE_IMAGES_MOVED_TEXT_H
#define JITPROF_CAPTURE_IMAGES_MOVED_TEXT_H

#include "capture/images/images.h"

/*
 * Recognizes a binary's code after its process has copied the code to huge pages at the same addresses,
 * as Node does under --use-largepages. Such memory is anonymous, and looks like a JIT's.
 *
 * Returns a record that has the binary in place of the memory of @map, with its image set; or NULL. Free the
 * record with g_free(). @is_live is false if the process cannot be asked.
 */
struct journal_mmap *moved_text_find(struct images *images,
				     const struct process *process,
				     const struct journal_mmap *map,
				     bool is_live);

#endif
