/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_STRESS_LIB_AUDIT_H
#define JITPROF_STRESS_LIB_AUDIT_H

#include "../../kernel/lib/client.h"

/* A session whose every record is checked, and whose counts must add up. */
struct audit {
	struct session *session;
	u64 samples;
	u64 samples_told_lost;
	u64 events;
	u64 events_told_lost;
	u64 last_event;
	u64 last_sample[CPUS_MAX];
};

/* It samples the caller and its future children or, with @of_machine, the CPUs. */
struct audit *audit_begin(u32 ring_size, u32 queue_size, bool of_machine);
void audit_drain(struct audit *audit);
/* No code may be registered meanwhile. */
void audit_end(struct audit *audit);

#endif
