/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_OUTPUT_OTLP_RESOURCE_H
#define JITPROF_OUTPUT_OTLP_RESOURCE_H

#include "output/part.h"

/*
 * OTLP's Resource: the attributes that say which process, container and service a profile is of.
 * What the profile knows of a process comes first. The rest comes from our own environment.
 */

/*
 * Returns the attributes that OTEL_RESOURCE_ATTRIBUTES and OTEL_SERVICE_NAME give, as values by
 * keys. With @warns, it says so if the first variable is malformed and is therefore ignored.
 */
GTree *resource_defaults(bool warns);

/* Returns the encoded resource of @thread's process. */
GBytes *resource_encode(const struct part *part, const struct thread *thread,
			GTree *defaults);

#endif /* JITPROF_OUTPUT_OTLP_RESOURCE_H */
