/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_BASE_INTERRUPT_H
#define JITPROF_BASE_INTERRUPT_H

#include <stdbool.h>

/* The user has asked for closing to stop. Long work looks now and then, and leaves the rest out. */
void interrupt(void);
bool interrupted(void);

#endif
