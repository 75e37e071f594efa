// SPDX-License-Identifier: GPL-2.0-only
/* The runtimes that jitprof recognizes and does not switch on. The summary tells what can be done. */

#include "runtime/cpython-rows.h"
#include "runtime/runtime.h"

const struct runtime other_runtimes[] = {
	{
		.name = "Ruby before 3.3",
		.detect.image =
			"/(lib)?ruby(-|\\.so\\.)?([12]\\.\\d|3\\.[0-2])\\b[^/]*$",
		.advice.for_jit = "use Ruby 3.3 or later",
		.advice.interprets = true,
	},
	{
		.name = "Ruby",
		.detect.image = "/(ruby[.\\d]*|libruby[-.\\d]*\\.so[.\\d]*)$",
		.advice.own_switch = "--yjit-perf",
		.advice.why_not_switched =
			"its switch also turns YJIT on, and prints a line",
		.advice.interprets = true,
		.advice.switch_is_for_jit = true,
	},
	{
		.name = "CPython 3.12",
		.detect.image = "/(lib)?python3\\.12[a-z]*(\\.so[.\\d]*)?$",
		.frames = CPYTHON_FRAMES,
		.command = CPYTHON_COMMAND,
		.advice.own_switch = "PYTHONPERFSUPPORT=1",
		.advice.interprets = true,
		.advice.has_no_jit = true,
	},
	{
		.name = "CPython before 3.12",
		.detect.image =
			"/(lib)?python[23]\\.\\d+[a-z]*(\\.so[.\\d]*)?$",
		.command = CPYTHON_COMMAND,
		.advice.for_interpreter = "use CPython 3.13 or later",
		.advice.interprets = true,
		.advice.has_no_jit = true,
	},
	{
		.name = "PyPy",
		.detect.image = "/libpypy[.\\d]*-c\\.so$",
		.advice.for_jit =
			"to see which loops it compiles, and where, start it with PYPYLOG=jit-backend-addr:pypy.log",
		.advice.interprets = true,
	},
	{
		.name = "LuaJIT",
		.detect.image = "/(lib)?luajit[^/]*$",
		.advice.for_jit =
			"build it with XCFLAGS=-DLUAJIT_USE_PERFTOOLS, or use its own profiler, with luajit -jp",
		.advice.interprets = true,
	},
	{
		.name = "PostgreSQL",
		.detect.image = "/llvmjit\\.so$",
		.naming.serials = "^(?:evalexpr|deform)\\K_\\d+_\\d+$",
		.advice.own_switch = "-c jit_profiling_support=on",
		.advice.switch_gives_dump = true,
	},
	{
		.name = "numba",
		.detect.image = "/numba/_dispatcher\\.[^/]*so$",
		.detect.is_library = true,
		.advice.for_jit =
			"to have its functions interpreted, and so slow but named, start it with NUMBA_DISABLE_JIT=1",
	},
	{ 0 },
};
