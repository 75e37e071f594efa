/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_PERFDATA_TRANSLATE_H
#define JITPROF_PERFDATA_TRANSLATE_H

#include "perfdata/fields.h"
#include "source/proc.h"

/* Emits the journal's record for one of perf's, if it has one. */
void perf_translate(const struct perf_event_header *event,
		    const struct perf_fields *fields, record_fn *emit,
		    void *context);

#endif
