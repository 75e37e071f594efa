/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_HOTSPOT_ATTACH_SAFETY_H
#define JITPROF_RUNTIME_HOTSPOT_ATTACH_SAFETY_H

#include "runtime/hotspot/attach/request.h"

/*
 * Checks that it is safe to send the SIGQUIT that starts an attach. The signal kills a process that
 * does not handle it, and a JVM that has attaching disabled prints its threads.
 */

bool jvm_survives_quit(pid_t pid);
bool jvm_has_attach_disabled(const struct jvm_process *jvm);

#endif
