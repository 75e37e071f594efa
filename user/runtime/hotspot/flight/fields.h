/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_HOTSPOT_FLIGHT_FIELDS_H
#define JITPROF_RUNTIME_HOTSPOT_FLIGHT_FIELDS_H

#include "format/jfr/read.h"

/* Reads the fields of the JVM's events. Free all texts with g_free(). */

static inline u64 flight_number(struct jfr_value event, const char *field)
{
	return jfr_number(jfr_field(event, field));
}

static inline char *flight_text(struct jfr_value event, const char *field)
{
	return jfr_text(jfr_field(event, field));
}

/* These return the names that the agent would give, or "" for what is not known. */
char *flight_class_signature(struct jfr_value class);
char *flight_method_name(struct jfr_value method);

#endif
