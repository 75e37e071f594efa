// SPDX-License-Identifier: GPL-2.0-only
/* The runtimes that jitprof recognizes and does not switch on. The summary tells what can be done. */

#include "runtime/runtime.h"

const struct runtime other_runtimes[] = {
	{
		.name = "Deno",
		.detect.image = "/deno$",
		.advice.own_switch =
			"DENO_V8_FLAGS=--perf-prof,--perf-basic-prof,--interpreted-frames-native-stack",
	},
	{
		.name = "Bun",
		.detect.image = "/bun$",
		.advice.own_switch = "BUN_JSC_useJITDump=1",
	},
	{
		.name = "Julia",
		.detect.image = "/libjulia\\.so[.\\d]*$",
		.naming.serials = "^(?:julia|japi[13]|jfptr)_.+\\K_\\d+$",
		.advice.own_switch = "ENABLE_JITPROFILING=1",
	},
	{
		.name = "PHP",
		.detect.image = "/(lib)?php(-fpm|-cgi)?[.\\d]*(\\.so)?$",
		.advice.own_switch = "-d opcache.jit_debug=0x20",
		.advice.interprets = true,
		.advice.switch_is_for_jit = true,
	},
	{
		.name = "Ruby",
		.detect.image = "/(ruby[.\\d]*|libruby[-.\\d]*\\.so[.\\d]*)$",
		.advice.own_switch = "--yjit-perf",
		.advice.interprets = true,
		.advice.switch_is_for_jit = true,
	},
	{
		.name = "CPython 3.12",
		.detect.image = "/(lib)?python3\\.12[a-z]*(\\.so[.\\d]*)?$",
		.advice.own_switch = "PYTHONPERFSUPPORT=1",
		.advice.interprets = true,
	},
	{
		.name = "CPython before 3.12",
		.detect.image =
			"/(lib)?python[23]\\.\\d+[a-z]*(\\.so[.\\d]*)?$",
		.advice.instead = "use CPython 3.13 or later",
		.advice.interprets = true,
	},
	{
		.name = "PyPy",
		.detect.image = "/libpypy[.\\d]*-c\\.so$",
		.advice.interprets = true,
	},
	{
		.name = "LuaJIT",
		.detect.image = "/(lib)?luajit[^/]*$",
		.advice.interprets = true,
	},
	{
		.name = "PostgreSQL",
		.naming.serials = "^(?:evalexpr|deform)\\K_\\d+_\\d+$",
	},
	{ 0 },
};
