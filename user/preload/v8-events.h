/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_PRELOAD_V8_EVENTS_H
#define JITPROF_PRELOAD_V8_EVENTS_H

#include "preload/v8-files.h"

/*
 * Gathers the events of -e jit from a V8 that we have switched on. Collections come from V8's callbacks
 * for embedders. Deoptimizations come from V8's log, whose flag Node takes only on its command line,
 * where the program would see the flag. So the flag is given to V8 directly.
 */

/* Call this before main(). @flags are V8's flags from the environment. */
void v8_events_switch_on(char *const *argv, const char *flags);
/* The calling thread's isolate has opened its log. @hidden is what V8 got for it, or NULL. */
void v8_events_add_isolate(FILE *hidden);

/* Returns what the program gets in place of @path, or NULL if that is not where V8 sends its traces. */
FILE *v8_events_open_traces(fopen_fn *open_file, const char *path);

extern int v8_events_slots; /* for logs, that have ever been used */

static inline bool v8_events_have_logs(void)
{
	return __atomic_load_n(&v8_events_slots, __ATOMIC_RELAXED);
}

/* Returns true if these bytes were for one of V8's logs, and need not be written. */
bool v8_events_take(FILE *file, const void *bytes, size_t size);
/* Returns true if @file must stay open. */
bool v8_events_closing(FILE *file);

#endif
