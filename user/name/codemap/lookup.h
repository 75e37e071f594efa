/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_CODEMAP_LOOKUP_H
#define JITPROF_NAME_CODEMAP_LOOKUP_H

#include "name/codemap/codemap.h"

/* What the map has at an address at a time. Any of the three may be NULL. */
struct lookup_result {
	const struct span *code;
	const struct span *listed;
	const struct span *mapping;
	/* A file's mapping was first seen after @code, and may have replaced it. */
	bool code_is_doubtful;
	bool listed_is_doubtful; /* another function had the address at about this time */
	bool is_early; /* @code was loaded a moment later */
	bool was_replaced; /* at about this time, so which code was there is not known */
};

struct lookup_result codemap_lookup(struct space *space, u64 addr, u64 time,
				    struct window *same);

#endif
