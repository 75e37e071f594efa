/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_RUNTIME_V8_DENO_SWITCH_H
#define JITPROF_RUNTIME_V8_DENO_SWITCH_H

#define DENO_VARIABLE "DENO_V8_FLAGS"
/* V8 also takes a flag with one dash, which tells ours from the user's. */
#define DENO_FLAGS "-perf-prof,-interpreted-frames-native-stack"

#endif /* JITPROF_RUNTIME_V8_DENO_SWITCH_H */
