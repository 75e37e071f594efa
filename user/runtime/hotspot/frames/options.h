/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_HOTSPOT_FRAMES_OPTIONS_H
#define JITPROF_RUNTIME_HOTSPOT_FRAMES_OPTIONS_H

#include "base/types.h"

/* Finds the value of a JVM's flag from the process's command line and environment. */

enum jvm_flag {
	JVM_FLAG_OFF, /* or not given */
	JVM_FLAG_ON,
	/* The flag is not given, but a file of options might have it */
	JVM_FLAG_UNKNOWN,
};

/*
 * For a flag that is off by default. @name is what follows "-XX:+". A JVM that @has_agent may also
 * have got a flag from the preloaded library, which the command line in /proc does not show.
 */
enum jvm_flag jvm_flag_of(u32 pid, const char *name, bool has_agent);

#endif
