/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_SWITCH_ON_H
#define JITPROF_RUNTIME_SWITCH_ON_H

#include "runtime/runtime.h"

/*
 * The reader switches runtimes on through the command's environment, and so also reaches the
 * runtimes that a script starts.
 */

/* A journal's note on a runtime that was left off has this between the name and the reason. */
#define LEFT_OFF " was left off, as "
/* A journal's note on a jitdump that could not be written begins like this. */
#define DUMP_FAILED "writing a jitdump failed"

/*
 * Adds the switch of each runtime for which the user has made no choice. @ret gets the hazards for
 * which switches were left out.
 */
void runtimes_switch_on(const struct runtime_launch *launch,
			struct hazards *ret);

/* Whether @argv or @env says what @runtime is to write. Our own settings do not count. */
bool runtime_is_set_by_user(const struct runtime *runtime, char *const *argv,
			    char *const *env);

/* Whether a script has replaced or removed our switch of @runtime in a process's @env. */
bool runtime_lost_our_setting(const struct runtime *runtime, char *const *env);

/* Returns the reason for @hazard, with any cure after a semicolon; or NULL for HAZARD_NONE. */
const char *runtime_why_left_off(const struct runtime *runtime, u8 hazard);

#endif /* JITPROF_RUNTIME_SWITCH_ON_H */
