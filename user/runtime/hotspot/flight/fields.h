/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_HOTSPOT_FLIGHT_FIELDS_H
#define JITPROF_RUNTIME_HOTSPOT_FLIGHT_FIELDS_H

#include "format/jfr/read.h"

/* Reads the fields of the JVM's events. Free all texts with g_free(). */

/* These return the names that the agent would give, or "" for what is not known. */
char *flight_class_signature(struct jfr_value class);
char *flight_method_name(struct jfr_value method);

#endif
