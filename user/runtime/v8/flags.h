/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_RUNTIME_V8_FLAGS_H
#define JITPROF_RUNTIME_V8_FLAGS_H

#include <stdbool.h>

/* The files that V8 drops in the working directory under --perf-prof. */

/*
 * The second gives each interpreted function a frame, and so a name. The two
 * spaces tell ours from the user's.
 */
#define V8_FLAGS "--perf-prof  --interpreted-frames-native-stack"
#define V8_MAP_FLAG "  --perf-basic-prof"
/* A glob for the log's file. @pid is a string constant. */
#define V8_LOG_NAME(pid) "isolate-0x*-" pid "-v8.log"

/* @text may be one argument, or a whole line for a shell. Our own flags do not count. */
bool v8_has_flag(const char *text, const char *flag);

/* Whether the user has asked for these, so that they are not ours to touch. */
bool v8_dump_is_wanted(char *const *argv, const char *flags_variable);
bool v8_map_is_wanted(char *const *argv, const char *flags_variable);
bool v8_log_is_wanted(char *const *argv, const char *flags_variable);

#endif /* JITPROF_RUNTIME_V8_FLAGS_H */
