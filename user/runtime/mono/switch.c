// SPDX-License-Identifier: MIT

#include "runtime/switch.h"

const struct runtime_switch switch_mono = {
	.settings = { { "MONO_ENV_OPTIONS", "--jitmap --jitmap", " " },
		      { "MONO_DEBUG", "disable_omit_fp", "," } },
	.commands = { "mono" },
	.needs_tmp = true,
};
