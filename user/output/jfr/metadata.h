/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_OUTPUT_JFR_METADATA_H
#define JITPROF_OUTPUT_JFR_METADATA_H

#include "profile/profile.h"

/* Writes JFR's metadata event, which declares all the types in a chunk. */

/* Readers identify types by name. The format fixes only the ids 0 and 1. */
enum jfr_type {
	JFR_METADATA,
	JFR_CHECKPOINT,
	JFR_BOOLEAN,
	JFR_SHORT,
	JFR_INT,
	JFR_LONG,
	JFR_FLOAT,
	JFR_STRING,
	JFR_THREAD,
	JFR_CLASS,
	JFR_CLASS_LOADER,
	JFR_PACKAGE,
	JFR_SYMBOL,
	JFR_METHOD,
	JFR_FRAME_TYPE,
	JFR_THREAD_STATE,
	JFR_STACK_FRAME,
	JFR_STACK_TRACE,
	JFR_LABEL,
	JFR_TIMESTAMP,
	JFR_TIMESPAN,
	JFR_CATEGORY,
	JFR_DATA_AMOUNT,
	JFR_MEMORY_ADDRESS,
	JFR_UNSIGNED,
	JFR_EXECUTION_SAMPLE,
	JFR_WALL_SAMPLE,
	JFR_ALLOCATION_SAMPLE,
	JFR_MONITOR_ENTER,
	JFR_CODE_LOAD,
	JFR_CLOCK,
	JFR_SETTING,
	JFR_APPROXIMATION,
	JFR_TYPES /* each of the profile's events has an id from here on */
};

u32 jfr_type_of(const struct profile *profile, const struct event *event);
void jfr_put_metadata(GString *out, const struct profile *profile);

#endif /* JITPROF_OUTPUT_JFR_METADATA_H */
