/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_REGISTERED_H
#define JITPROF_NAME_REGISTERED_H

#include "journal/reader.h"
#include "name/codemap.h"

void registered_code_add(struct codemap *map, const struct journal *journal,
			 u64 skew);

#endif /* JITPROF_NAME_REGISTERED_H */
