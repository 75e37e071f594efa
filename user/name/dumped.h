/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_DUMPED_H
#define JITPROF_NAME_DUMPED_H

#include "journal/reader.h"
#include "name/codemap.h"
#include "name/quality.h"

GPtrArray *dumped_code_add(struct codemap *map, const struct journal *journal,
			   struct quality *quality);

#endif /* JITPROF_NAME_DUMPED_H */
