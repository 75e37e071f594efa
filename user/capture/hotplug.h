/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CAPTURE_HOTPLUG_H
#define JITPROF_CAPTURE_HOTPLUG_H

#include "journal/writer.h"
#include "source/cpus.h"

/*
 * Notices CPUs that go offline and come online. Per-thread counters are not affected. The counters
 * for whole CPUs have to be opened again, and the journal records the gap. See source/cpus.h
 * for the canaries.
 */
struct hotplug {
	GArray *cpus; /* by number; empty unless events watch whole CPUs */
	char *online;
	char *present; /* at the start */
	u64 last_look;
	u64 last_change;
	bool has_newcomers; /* CPUs that are online, and not yet sampled */
};

/* Call it before the counters are opened. */
void hotplug_init(struct hotplug *hotplug, bool by_cpu);
void hotplug_close_canaries(struct hotplug *hotplug);
void hotplug_exit(struct hotplug *hotplug);

/*
 * Returns whether the counters have to be opened again. With @at_once, the CPUs are checked even if
 * the last check was recent.
 */
bool hotplug_check(struct hotplug *hotplug, bool at_once);
/*
 * Records the gap once the counters have been opened again. @start is the journal's start, and
 * @paused the time at which the old counters may have stopped.
 */
void hotplug_write_resumed(struct hotplug *hotplug,
			   struct journal_writer *journal, u64 start,
			   u64 paused);
/* Records the gaps that are still open in a journal that ends at @end. */
void hotplug_write_end(const struct hotplug *hotplug,
		       struct journal_writer *journal, u64 start, u64 end);
/* Whether the machine's list of present CPUs has changed since the start. */
bool hotplug_found_new_hardware(const struct hotplug *hotplug);

#endif
