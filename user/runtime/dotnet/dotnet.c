// SPDX-License-Identifier: GPL-2.0-only
/*
 * .NET writes a jitdump and a perf map if it is switched on as it starts, and otherwise reports its
 * code when it is asked; see live.h. Its generated code keeps frame pointers.
 */

#include <string.h>

#include "runtime/dotnet/helper/compiler.h"
#include "runtime/dotnet/helper/helper.h"
#include "runtime/dotnet/helper/pauses.h"
#include "runtime/dotnet/helper/samples.h"
#include "runtime/dotnet/live.h"
#include "runtime/dotnet/names/as-written.h"
#include "runtime/dotnet/names/names.h"
#include "runtime/dotnet/names/signature.h"
#include "runtime/dotnet/helper/startup-trace.h"

/* If an instruction of @size bytes that begins with @start ends at *@end, moves *@end before it. */
static bool follows(const u8 **end, const char *start, size_t size)
{
	if (memcmp(*end - size, start, strlen(start)) != 0)
		return false;

	*end -= size;
	return true;
}

/* "jg past; lea rdi, [rbp + counter]; mov esi, offset; call helper", in their encodings */
static bool is_patchpoint(const u8 *end)
{
	return (follows(&end, "\xe8", 5) || follows(&end, "\xff\x15", 6)) &&
	       (follows(&end, "\xbe", 5) || follows(&end, "\x33\xf6", 2)) &&
	       (follows(&end, "\x48\x8d\x7d", 4) ||
		follows(&end, "\x48\x8d\xbd", 7)) &&
	       follows(&end, "\x7f", 2);
}

const struct runtime runtime_dotnet = {
	.name = ".NET",
	.detect = { .image = "/libcoreclr\\.so$", .launchers = "/dotnet$" },
	.switching = {
		.gives = "names, tiers, lines, allocations and locks",
		.switch_events_on = startup_trace_switch_on,
		.doctors_command = "dotnet",
		.users_choice = "(^| )(DOTNET|COMPlus)_PerfMapEnabled=",
		.byproducts = { { "jit-PID.dump" }, { "perf-PID.map" }, { "perfinfo-PID.map" } },
	},
	.agent = { .helper_name = DOTNET_HELPER, .helper_main = dotnet_helper_main },
	.live = &dotnet_live_ops,
	.is_patchpoint = is_patchpoint,
	.naming = {
		.parse = dotnet_parse_name,
		.find_overload = state_machine_number,
		.shorten = signature_shorten,
		.correct_lines = dotnet_mark_rough_lines,
		/* Of types, proxies, stubs, compiled expressions and regular expressions */
		.serials = " /\\* MT: 0x[0-9a-f]+ \\*/|\\bgeneratedProxy\\K_\\d+\\b"
			   "|^stub\\K<\\d+>|::(?:lambda_method|Regex(?=\\d+_))\\K\\d+",
	},
	.frames = {
		.are_complete = true,
		.compiler = "^(libclrjit\\.so|\\[\\.NET Tiered)",
		.collector = "^((WKS|SVR)::|libclrgc\\w*\\.so|\\[\\.NET (BGC|Server GC))",
		.housekeeping = "^\\[\\.NET (EventPipe|Debug|Finalizer|SynchManag|SigHandler)",
		.waiting = "^(System\\.Threading\\.(Thread::(Sleep|Join)|(Monitor|Lock|ReaderWriterLockSlim|WaitHandle|WaitSubsystem|LowLevel\\w+|ManualResetEventSlim|SemaphoreSlim|CountdownEvent|Barrier|SpinWait)[:+]"
			   "|Tasks\\.Task(`1\\[.*\\])?::(\\w*Wait|GetResultCore|get_Result))"
			   "|System\\.Collections\\.Concurrent\\.BlockingCollection|System\\.Diagnostics\\.Process\\w*::WaitForExit"
			   "|System\\.Runtime\\.CompilerServices\\.\\S*TaskAwaiter\\S*::(GetResult|HandleNonSuccess|ValidateEnd)"
			   "|System\\.Diagnostics\\.Tracing\\.NativeRuntimeEventSource::ContentionStart"
			   "|Interop\\+Sys::LowLevelMonitor)",
		.own = "^lib(coreclr|clrgc\\w*)\\.so",
		.collector_is_unnamed = true,
		.library = "^(System|Microsoft)(\\.|$)",
		.dispatch = "(Dispatch|Resolve|VTableCall)Stub|^stub (dispatch|resolve)",
	},
	.events = {
		.topics = PAUSE_TOPICS | COMPILER_TOPICS,
		.needs = "it ended, or the recording did, before a session had begun",
		.lacked_topics = TOPIC_DEOPTS,
		.why_lacked = ".NET never deoptimizes",
	},
	.samples = {
		.events = DOTNET_SAMPLES,
		.needs = "it or the recording ended before a session had begun; record for longer",
		.may_end_untold = "^System\\.Threading\\.Lock::TryEnter(_Outlined)?\\(",
		.unseen_waits = "waits for ReaderWriterLockSlim and SemaphoreSlim, and those that began before the recording",
		.unseen_deadlocks = "jitprof does not look for deadlocks on .NET",
	},
	.command = {
		.program = "^dotnet$",
		.with_value = "^--(runtimeconfig|depsfile|additionalprobingpath|additional-deps|fx-version|roll-forward)$",
		.subcommands = "^exec$",
	},
	.advice = {
		.own_switch = "DOTNET_PerfMapEnabled=1 DOTNET_PerfMapStubGranularity=2",
		.unreported = "some of its stubs",
		.switch_gives_dump = true,
	},
};
