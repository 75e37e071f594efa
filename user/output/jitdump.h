/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_OUTPUT_JITDUMP_H
#define JITPROF_OUTPUT_JITDUMP_H

#include "base/folder.h"
#include "profile/profile.h"

/* Writes a profile's code events as one sorted jit-PID.dump for each process that has JIT code. */

int jitdumps_write(const struct profile *profile, const struct folder *dir,
		   GPtrArray *names);

#endif /* JITPROF_OUTPUT_JITDUMP_H */
