/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SOURCE_PERF_TRANSLATE_H
#define JITPROF_SOURCE_PERF_TRANSLATE_H

#include "process/proc.h"
#include "source/perf/fields.h"

/*
 * Translates one of perf's records into the journal's record and emits that, if the journal has
 * such a record.
 */
void perf_translate(const struct perf_event_header *event,
		    const struct perf_fields *fields, record_fn *emit,
		    void *context);

#endif
