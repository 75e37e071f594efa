/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_UNWIND_INSTRUCTIONS_H
#define JITPROF_UNWIND_INSTRUCTIONS_H

#include <stddef.h>

#include "base/types.h"

/* Copies of generated machine code, which the unwinder decodes where there is no unwind data. */

/* The limit on the copies of all processes together */
#define INSTRUCTIONS_SIZE_MAX (128U << 20)

/* A copy of a function's machine code, which functions with the same bytes may share. */
struct instructions {
	u32 references;
	u32 size;
	u8 bytes[];
};

/* Returns NULL if the copies would grow beyond INSTRUCTIONS_SIZE_MAX. */
struct instructions *instructions_copy(const void *bytes, size_t size);
/* Both accept NULL. */
struct instructions *instructions_get(struct instructions *copy);
void instructions_put(struct instructions *copy);

#endif
