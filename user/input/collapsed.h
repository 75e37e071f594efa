/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_INPUT_COLLAPSED_H
#define JITPROF_INPUT_COLLAPSED_H

#include "profile/profile.h"

/* Longer stacks are refused. */
#define COLLAPSED_DEPTH_MAX 100000

int collapsed_read(GBytes *text, const char *name, struct profile **ret);

#endif
