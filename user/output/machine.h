/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_OUTPUT_MACHINE_H
#define JITPROF_OUTPUT_MACHINE_H

#include "profile/profile.h"

/* The processor that a profile's code is for, as the formats name it. */
struct output_machine {
	const char *name; /* as uname has it */
	u32 elf;
	u32 elf_32;
};

const struct output_machine *output_machine_of(const struct profile *profile);

#endif
