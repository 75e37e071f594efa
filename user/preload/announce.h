/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_PRELOAD_ANNOUNCE_H
#define JITPROF_PRELOAD_ANNOUNCE_H

#include "preload/assembler.h"

/* Passes a jitdump's loads and moves on to the module. The caller serializes the calls. */

bool announce(const struct assembled *record);
void announce_enter_child(void);

#endif /* JITPROF_PRELOAD_ANNOUNCE_H */
