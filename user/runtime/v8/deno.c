// SPDX-License-Identifier: GPL-2.0-only
/* Deno has V8 inside, so Node's row parses its names and corrects its lines. */

#include "runtime/runtime.h"
#include "runtime/v8/activities.h"

const struct runtime runtime_deno = {
	.name = "Deno",
	.detect.image = "/deno$",
	.switching = {
		.gives = "names, tiers and JavaScript's lines",
		.doctors_command = "deno",
		.caveat = "switched on, Deno's node:vm rejects code that was cached without jitprof",
	},
	.naming.transpiled_files = "\\.([cm]?ts|[jt]sx)$",
	.frames = V8_FRAMES,
	.events = {
		.lacked_topics = TOPIC_COLLECTIONS | TOPIC_DEOPTS | TOPIC_INLINING,
		.why_lacked = "jitprof takes no events from Deno",
	},
	.command = {
		.program = "^deno$",
		.with_value = "^(-[cL]|--(config|import-map|cert|location|seed|log-level|ext|port|host|preload))$",
		.without_script = "^(eval|repl)$",
		.subcommands = "^(run|serve|test|bench)$",
	},
	.advice = {
		.own_switch = "DENO_V8_FLAGS=--perf-prof,--perf-basic-prof,--interpreted-frames-native-stack",
		.map_switch = "--v8-flags=--perf-basic-prof",
		.switch_gives_dump = true,
	},
};
