/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_CODEMAP_SHARED_H
#define JITPROF_NAME_CODEMAP_SHARED_H

#include "name/codemap/codemap.h"

/*
 * Forked processes may generate code in memory that they share, as PHP's workers do. Each of them
 * then runs what any of them has compiled, and can replace that. So the code map keeps such code
 * with the ancestor that mapped the memory.
 *
 * Returns the space that keeps the code at @addr of @space, which for private memory is @space.
 */
struct space *shared_code_owner(struct space *space, u64 addr, u64 time);

bool mapping_is_shared(const struct span *mapping);

#endif /* JITPROF_NAME_CODEMAP_SHARED_H */
