/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_PROTOCOL_AGENT_LIBRARY_H
#define JITPROF_PROTOCOL_AGENT_LIBRARY_H

#include <jitprof.h>
#include <stdbool.h>

/*
 * Like jitprof_open(), but for the agent, which has libjitprof built in and chooses the
 * jitdump's directory. @dir must outlive the handle.
 */
int jitprof_open_in(const char *dir, bool shuns_module, struct jitprof **ret);

#endif
