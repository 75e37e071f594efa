/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_LOADS_REPORTS_H
#define JITPROF_NAME_LOADS_REPORTS_H

#include "journal/reader.h"
#include "name/codemap/codemap.h"

/*
 * Adds the code that running processes have reported to the code map; see struct journal_report.
 *
 * The process events must be in the map already. The journal has every mapping up to
 * @mappings_end, which is 0 if some were lost. Returns the number of loads.
 */
u64 reports_add(struct codemap *map, const struct journal *journal,
		u64 mappings_end, u64 skew);

#endif /* JITPROF_NAME_LOADS_REPORTS_H */
