/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_PROFILE_NAMESAKES_H
#define JITPROF_PROFILE_NAMESAKES_H

#include "profile/profile.h"

/* Gives distinct labels to different functions that have the same name. */

void namesakes_tell_apart(struct profile *profile);

#endif
