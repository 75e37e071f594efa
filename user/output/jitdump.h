/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_OUTPUT_JITDUMP_H
#define JITPROF_OUTPUT_JITDUMP_H

#include "base/folder.h"
#include "profile/profile.h"

int jitdumps_write(const struct profile *profile, const struct folder *dir,
		   GPtrArray *names);

#endif /* JITPROF_OUTPUT_JITDUMP_H */
