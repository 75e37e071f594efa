/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_BASE_INTERRUPT_H
#define JITPROF_BASE_INTERRUPT_H

#include <stdbool.h>

/*
 * A flag that says that the user has asked to stop the closing of a recording. Long jobs check
 * the flag now and then, and skip their remaining work.
 */
void interrupt(void);
bool interrupted(void);

#endif
