/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_HOTSPOT_ATTACH_SAFETY_H
#define JITPROF_RUNTIME_HOTSPOT_ATTACH_SAFETY_H

#include "runtime/hotspot/attach/request.h"

/* Whether a SIGQUIT would kill a process, or make it print. */

bool jvm_survives_quit(pid_t pid);
bool jvm_has_attach_disabled(const struct jvm_process *jvm);

#endif
