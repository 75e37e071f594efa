/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_INPUT_PERF_DEFERRED_H
#define JITPROF_INPUT_PERF_DEFERRED_H

#include "source/perf/fields.h"

/*
 * Joins the two halves of a stack under 'perf record --call-graph fp,defer'. The kernel then ends a sample's
 * chain with a cookie, and writes the user's frames in a record of their own when the thread returns to
 * user space. That record serves all the samples that have its cookie.
 */
struct deferred_chains {
	GHashTable *
		by_cookie; /* each record's count of addresses, which the addresses follow */
	GByteArray *joined;
};

void deferred_chains_init(struct deferred_chains *all);
void deferred_chains_exit(struct deferred_chains *all);

/* @body is that of a PERF_TYPE_DEFERRED_CHAIN, and must outlive @all. */
void deferred_chains_add(struct deferred_chains *all, struct cursor body);
/* Completes the chain of a sample. The chain is valid until the next call. */
void deferred_chains_join(struct deferred_chains *all,
			  struct perf_fields *fields);

#endif
