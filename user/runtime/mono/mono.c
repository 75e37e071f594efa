// SPDX-License-Identifier: GPL-2.0-only
/* Mono writes only a perf map, whose names need no parsing. */

#include "runtime/runtime.h"

const struct runtime runtime_mono = {
	.name = "Mono",
	.detect.image = "/mono(-sgen|-boehm)?$",
	.switching = {
		.gives = "names, from a perf map",
		.doctors_command = "mono",
		.users_choice = "--jit(map|dump)",
		.byproducts = { { "perf-PID.map" } },
	},
	.advice = {
		.own_switch = "MONO_ENV_OPTIONS=--jitmap MONO_DEBUG=disable_omit_fp",
		.buffers_map = true,
	},
};
