/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_UNIT_SAME_NAMES_H
#define JITPROF_UNIT_SAME_NAMES_H

#include "name/recording.h"

/* Checks that two recordings show the same of their samples, their flaws and their own loads. */
void check_same_names(const struct recording *one,
		      const struct recording *other);

#endif
