/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_KINDS_H
#define JITPROF_NAME_KINDS_H

#include "name/activities.h"

/*
 * Gives each trace its kind of code, and each thread its runtime if that has tiers. The functions of such a
 * runtime's library, and its stubs for virtual calls, are marked. The profile must have its runtime events.
 */
void kinds_find(struct activities *activities);

#endif
