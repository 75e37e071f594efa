/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_LOADS_OVERLOADS_H
#define JITPROF_NAME_LOADS_OVERLOADS_H

#include "name/codemap/codemap.h"

/*
 * Some names do not tell a method from its overloads, but come with a number that does. Such a
 * number changes when the program is edited, so the number is shown only where it is needed. This
 * function marks the code of the methods that would share a function's name within one process.
 */
void overloads_mark(struct codemap *map);

#endif /* JITPROF_NAME_LOADS_OVERLOADS_H */
