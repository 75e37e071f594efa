/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_CODEMAP_SPANS_H
#define JITPROF_NAME_CODEMAP_SPANS_H

#include <glib.h>

#include "base/arena.h"

/*
 * A searchable set of spans, each of which is a range of addresses during a range of time. A span
 * begins at the time @from. From then on it hides every earlier span at its addresses, even after
 * it has ended.
 */
struct span {
	u64 start;
	u64 end;
	u64 from;
	u64 until;
	const void *value;
};

struct spans {
	GPtrArray *all;
	struct arena arena; /* holds the spans */
	/* The index, built by the first search */
	GArray *bounds;
	guint *firsts;
	const struct span **lists;
};

/* The times from @from to just before @until. */
struct window {
	u64 from;
	u64 until;
};

static inline void span_end(struct span *span, u64 time)
{
	span->until = MIN(span->until, time);
}

void spans_init(struct spans *spans);
void spans_exit(struct spans *spans);

struct span *spans_add(struct spans *spans, u64 start, u64 size, u64 from,
		       const void *value);
void span_set_rank(struct span *span, u32 rank);
/* Frees the index. A later search builds it again. */
void spans_drop_index(struct spans *spans);
void spans_sort(struct spans *spans);
const struct span *spans_find(struct spans *spans, u64 addr, u64 time,
			      struct window *same);

#endif /* JITPROF_NAME_CODEMAP_SPANS_H */
