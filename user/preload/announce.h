/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_PRELOAD_ANNOUNCE_H
#define JITPROF_PRELOAD_ANNOUNCE_H

#include "preload/assembler.h"

/* Passes records on to the module. The caller serializes these. */

bool announce(const struct assembled *record);
void announce_enter_child(void);

#endif /* JITPROF_PRELOAD_ANNOUNCE_H */
