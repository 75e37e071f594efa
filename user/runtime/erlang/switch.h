/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_RUNTIME_ERLANG_SWITCH_H
#define JITPROF_RUNTIME_ERLANG_SWITCH_H

#include "runtime/switch.h"

enum {
	ERLANG_HAS_NO_JIT = HAZARD_FIRST_OWN,
};

/* Whether @path leads through the directory of a runtime system that refuses our flag. */
bool erlang_path_is_too_old(const char *path);

#endif /* JITPROF_RUNTIME_ERLANG_SWITCH_H */
