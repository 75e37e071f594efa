// SPDX-License-Identifier: GPL-2.0-only

#include "output/machine.h"
#include "jitdump/format.h"

static const struct output_machine x86_64 = { "x86_64", EM_X86_64, EM_386 };
static const struct output_machine arm64 = { "aarch64", EM_AARCH64, EM_ARM };

const struct output_machine *output_machine_of(const struct profile *profile)
{
	return JITDUMP_MACHINE == EM_AARCH64 ? &arm64 : &x86_64;
}
