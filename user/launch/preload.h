/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_LAUNCH_PRELOAD_H
#define JITPROF_LAUNCH_PRELOAD_H

#include <stdbool.h>

#include "process/exec/additions.h"
#include "process/exec/settings.h"

/*
 * Decides whether the command gets libjitprof-preload.so, and adds the library to the command's
 * environment.
 */

enum preload_mode {
	PRELOAD_IF_USEFUL,
	PRELOAD_ALWAYS,
	PRELOAD_NEVER,
};

bool preload_library_is_usable(const char *path);
int preload_switch_on(enum preload_mode mode, char *const *argv,
		      struct additions *additions);

#endif /* JITPROF_LAUNCH_PRELOAD_H */
