/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_PROTOCOL_AGENT_LIBRARY_H
#define JITPROF_PROTOCOL_AGENT_LIBRARY_H

#include <jitprof.h>
#include <stdbool.h>

/* For the agent, which has the library built in. @dir must outlive the handle. */
int jitprof_open_in(const char *dir, bool shuns_module, struct jitprof **ret);

#endif
