/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_OUTPUT_JFR_TYPES_H
#define JITPROF_OUTPUT_JFR_TYPES_H

#include "output/jfr/metadata.h"

/* The types that every chunk declares. */

#define EVENT "jdk.jfr.Event"
#define ANNOTATION "java.lang.annotation.Annotation"

struct member {
	const char *name;
	enum jfr_type type;
	enum {
		INLINE,
		POOLED,
		ARRAY
	} form;
	const char *label;
	enum jfr_type unit_type; /* an annotation, or 0 */
	const char *unit;
};

struct type {
	const char *name;
	const char *super;
	bool simple; /* readers show its only field instead of the type */
	const char *label;
	const char *category;
	struct member fields[12];
};

#define START_TIME                                                          \
	{                                                                   \
		"startTime", JFR_LONG, INLINE, "Start Time", JFR_TIMESTAMP, \
			"TICKS"                                             \
	}

#define NANOSECONDS(name, label)                                           \
	{                                                                  \
		name, JFR_LONG, INLINE, label, JFR_TIMESPAN, "NANOSECONDS" \
	}

extern const struct type jfr_types[JFR_TYPES];

#endif
