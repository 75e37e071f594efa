/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_FRAMES_GLUE_H
#define JITPROF_NAME_FRAMES_GLUE_H

#include "profile/profile.h"

/* Removes the frames of JRuby's own code that lie between a Ruby method and its callee. */
void glue_hide(struct profile *profile, struct stack *stack);

#endif
