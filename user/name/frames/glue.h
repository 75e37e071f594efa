/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_FRAMES_GLUE_H
#define JITPROF_NAME_FRAMES_GLUE_H

#include "profile/profile.h"

/* Drops the frames by which JRuby gets from a Ruby method to what that calls. */
void glue_hide(struct profile *profile, struct stack *stack);

#endif
