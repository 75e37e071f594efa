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
	JFR_LIVE_OBJECT,
	JFR_MONITOR_ENTER,
	JFR_THREAD_PARK,
	JFR_CODE_LOAD,
	JFR_CLOCK,
	JFR_SETTING,
	JFR_APPROXIMATION,
	JFR_CALLEE,
	JFR_HEAP_SPACE,
	JFR_COLLECTION,
	JFR_COLLECTION_PAUSE,
	JFR_HEAP_SUMMARY,
	JFR_COLLECTORS,
	JFR_SAFEPOINT_BEGIN,
	JFR_SAFEPOINT_END,
	JFR_OPERATION,
	JFR_COMPILATION,
	JFR_COMPILATION_FAILURE,
	JFR_DEOPTIMIZATION,
	JFR_INLINING,
	JFR_TYPES /* each of the profile's events has an id from here on */
};

u32 jfr_type_of(const struct profile *profile, const struct event *event);
/* Writes an event that tells of one setting of a type. */
void jfr_put_setting(GString *out, enum jfr_type type, const char *name,
		     const char *value);
void jfr_put_metadata(GString *out, const struct profile *profile);

#endif /* JITPROF_OUTPUT_JFR_METADATA_H */
