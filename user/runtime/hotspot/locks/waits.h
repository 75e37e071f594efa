/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_HOTSPOT_LOCKS_WAITS_H
#define JITPROF_RUNTIME_HOTSPOT_LOCKS_WAITS_H

#include "profile/profile.h"

/* Tells from a Java thread's stack what kind of wait it is in. See struct runtime_samples. */

/* A quick test by the signature alone, which is false for what idle pools are parked on. */
bool java_may_be_lock(const char *class);
bool java_parks_for_lock(const char *class, const char *const *methods,
			 u32 depth);
/*
 * The flight recorder gives no class for the park of a pinned virtual thread. Returns the signature of the JDK's
 * lock whose method is among @methods, or "". Free it with g_free().
 */
char *java_lock_in_stack(const char *const *methods, u32 depth);
bool java_is_pinned(const struct stack *stack);

#endif
