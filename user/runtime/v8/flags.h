/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_RUNTIME_V8_FLAGS_H
#define JITPROF_RUNTIME_V8_FLAGS_H

#include <stdbool.h>

/* The flags that switch V8 on, and tests of which of V8's files the user has asked for. */

/*
 * The second flag gives each interpreted function a frame, and so a name. The two spaces
 * distinguish our flags from the user's.
 */
#define V8_FLAGS "--perf-prof  --interpreted-frames-native-stack"
#define V8_MAP_FLAG "  --perf-basic-prof"
/* A glob for the log's file. @pid is a string constant. */
#define V8_LOG_NAME(pid) "isolate-0x*-" pid "-v8.log"

/* @text may be one argument, or a whole line for a shell. Our own flags do not count. */
bool v8_has_flag(const char *text, const char *flag);

/*
 * Whether the user has asked for the jitdump, the perf map or the log. Such a file is left alone.
 */
bool v8_dump_is_wanted(char *const *argv, const char *flags_variable);
bool v8_map_is_wanted(char *const *argv, const char *flags_variable);
bool v8_log_is_wanted(char *const *argv, const char *flags_variable);
/* V8 then aborts at any later change of a flag. */
bool v8_flags_may_be_frozen(char *const *argv);
/* Whether the user may have asked V8 to print what its compilers do. */
bool v8_traces_are_wanted(char *const *argv, const char *flags_variable);

#endif /* JITPROF_RUNTIME_V8_FLAGS_H */
