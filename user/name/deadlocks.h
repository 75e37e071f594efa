/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_DEADLOCKS_H
#define JITPROF_NAME_DEADLOCKS_H

#include "name/recording.h"

/* Puts the journal's deadlocks into words, in the recording's quality. The threads must have their names. */
void deadlocks_describe(struct recording *recording);

#endif
