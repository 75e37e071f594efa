/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CAPTURE_HOTPLUG_H
#define JITPROF_CAPTURE_HOTPLUG_H

#include "journal/writer.h"

/* Events are opened on the CPUs that are online at the start. This tells if those change. */
struct hotplug {
	int fd;
	char *online; /* or NULL */
	bool is_told;
};

void hotplug_init(struct hotplug *hotplug);
void hotplug_exit(struct hotplug *hotplug);
void hotplug_check(struct hotplug *hotplug, struct journal_writer *journal,
		   u64 time);

#endif
