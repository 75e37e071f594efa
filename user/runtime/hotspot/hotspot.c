// SPDX-License-Identifier: GPL-2.0-only
/*
 * The JVM writes no jitdump. Our agent, in agent/, announces its code, and attach/ brings the agent
 * into a JVM that is running. frames/ reads its stacks from outside, by the tables in vm/.
 */

#include "runtime/hotspot/attach/agent.h"
#include "runtime/hotspot/attach/map-request.h"
#include "runtime/hotspot/flight/events.h"
#include "runtime/hotspot/live.h"
#include "runtime/hotspot/names.h"
#include "runtime/hotspot/agent/library.h"
#include "runtime/hotspot/locks/waits.h"
#include "unwind/frame.h"

static const char serials[] =
	/* The JVM's hidden classes: an address, or before JDK 15 a hash */
	"(?:[./]0x[0-9a-f]{8,16}|\\+0x0[0-9a-f]{15})(?=[.\\[]|$)"
	"|\\$\\$Lambda\\K\\$\\d+(?:[./]\\d+\\b)?"
	"|\\b(?:LambdaForm\\$[A-Z]+|InjectedInvoker)\\K\\d*(?:[./]\\d+\\b)?"
	/* Its proxies, reflection and adapters */
	"|(?:\\bjdk[./](?:proxy|MHProxy)|(?:^|[./])\\$Proxy)\\K\\d+\\b"
	"|\\breflect[./]Generated[A-Za-z]+Accessor\\K\\d+\\b"
	"|adapters(?:\\(0x[0-9a-f]*\\))?\\K@0x[0-9a-f]+"
	/* Libraries that generate classes */
	"|CGLIB\\K\\$\\$[0-9a-f]+\\b|\\$\\$\\w+ByGuice\\K\\$\\$[0-9a-f]+\\b"
	"|\\$(?:ByteBuddy|HibernateProxy|MockitoMock|auxiliary)\\K\\$[0-9A-Za-z]{7,10}\\b"
	"|(?:\\$jnr\\$ffi|\\bScript\\$Recompilation)\\K\\$\\d+"
	/* Clojure's functions and Rhino's scripts */
	"|(?:\\$[a-z_]\\w*?|\\G__auto__)\\K__\\d+(?=__auto__|[.$]|$)|\\$eval\\K\\d+\\b"
	"|\\$G\\K(?:__\\d+)+\\b"
	"|^(?:org\\.mozilla\\.javascript\\.)?gen\\.\\w+\\K_\\d+(?=\\.|$)";

static void switch_on(const struct runtime_launch *launch)
{
	if (!launch->has_library)
		return;
	agent_switch_on(launch->agent_options, launch->additions);
	/* On arm64 the native libraries keep frame pointers, so only Java's would be missing. */
	if (UNWIND_MACHINE == EM_AARCH64 && !launch->copies_stacks)
		additions_set(launch->additions, JVM_FLAG_VARIABLE,
			      "-XX:+PreserveFramePointer");
}

/* G1 puts an object of half a region, which is at least this much, straight into the old generation. */
#define HUMONGOUS_MIN (512 * 1024)

/* A young collection frees such an object only if it is an array of numbers. */
static bool may_outlast(const char *class, u64 size)
{
	return size >= HUMONGOUS_MIN &&
	       (g_str_has_prefix(class, "[L") || g_str_has_prefix(class, "[["));
}

const struct runtime runtime_jvm = {
	.name = "JVM",
	.detect = {
		.image = "/libjvm\\.so$",
		.launchers = "/(java|javac|javadoc|jshell|jar|jlink|jwebserver)$",
	},
	.switching = {
		.gives = "names, inlined frames, lines, allocations, leaks and locks",
		.doctors_command = "java",
		.switch_on = switch_on,
	},
	.agent = {
		.library = JVM_AGENT_LIBRARY,
		.build_needs = "a JDK",
		.language = "Java",
		.name_type = java_type_name,
		/* When main() returns, its thread goes on under this name, to end the JVM. */
		.exit_thread = "DestroyJavaVM",
		.helper_name = MAP_REQUEST_PROGRAM,
		.helper_main = map_request_main,
	},
	.live = &jvm_live_ops,
	.naming = { .parse = java_name_parse, .serials = serials },
	.frames = {
		.are_complete = true,
		.compiler = "^(CompileBroker::compiler_thread_loop|\\[(C[12]|JVMCI\\S*) Comp(il|\\.\\.))",
		.collector = "^(VM_(G1|GenCollect|SerialGC|SerialCollect|ParallelGC|ParallelCollect|CMS|Z|X|Shenandoah)|ConcurrentGCThread::run|\\[(GC |G1 |ParGC |CMS |Gang worker|Shenandoah|[XZ](Worker|Driver|Director|Stat|Uncommit|Unmap)))",
		.housekeeping = "^(JLI_Launch$|\\[(VM |Signal (Dispatch|\\.\\.)|Service Thread|Monitor( Deflati|\\.\\.)|Sweeper thread|Notific(ation Th|\\.\\.)|Attach Listener|JFR |jitprof ))",
		.interpreter = "^Interpreter$",
		.waiting = "^(java\\.lang\\.(Object\\.wait|(Virtual)?Thread\\.(sleep|join|park|yield|tryYield)|System\\$\\d+\\.park|(UNIX)?Process(Impl)?\\.waitFor)"
			   "|jdk\\.internal\\.vm\\.Continuation\\.(yield|doYield)"
			   "|(sun|jdk\\.internal)\\.misc\\.(Unsafe|VirtualThreads)\\.park"
			   "|java\\.util\\.concurrent\\.(locks\\.|(TimeUnit|CountDownLatch|Semaphore|CyclicBarrier|Phaser|Exchanger)[.$]|[\\w$]+(Queue|Deque)[.$]"
			   "|\\w+\\$Signaller\\.|[\\w$]+\\.(\\w*[aA]wait\\w*|\\w*anagedBlock|\\w*[jJ]oin|get|\\w+Get|invoke|invokeAll|invokeAny|doInvoke\\w*|take)$))",
		.own = "^libjvm\\.so",
		.library = "^(java|javax|jdk|sun|com\\.sun)\\.",
		.dispatch = "^([iv]table stub|vtable chunks)",
	},
	.events = {
		.topics = FLIGHT_TOPICS,
		.needs = "it has no agent; start it after --, or name it with -p",
	},
	.samples = {
		.events = SAMPLED_ALLOC | SAMPLED_LOCK | SAMPLED_LIVE,
		.needs = "it has no agent; start it after -- without --no-preload, or name it with -p, and see that its options allow an agent",
		.for_depth = "; start the JVM with -XX:FlightRecorderOptions:stackdepth=2048",
		.parks_for_lock = java_parks_for_lock,
		.is_pinned = java_is_pinned,
		.may_outlast = may_outlast,
		.unseen_waits = "waits for conditions, latches and futures, and for a monitor at the end of Object.wait",
		.unseen_deadlocks = "jitprof found no deadlock, but cannot find one of virtual threads, and misses many under ZGC and Shenandoah; jstack finds more",
	},
	.command = {
		.program = "^java$",
		.with_value = "^(-cp|-classpath|-p|--(class-path|(upgrade-)?module-path|add-(modules|reads|exports|opens)|limit-modules|patch-module|enable-native-access|source))$",
		/* The class may be in a file of arguments, and the next word would be the program's. */
		.without_script = "^@|^--module=",
	},
	.advice = {
		.why_cut = "in the JVM's stubs for exceptions and deoptimization, or in code that it has unloaded, whose callers cannot be known",
		.exact_lines_switch = "-XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints",
		.frame_pointer_switch = "-XX:+PreserveFramePointer on its command line",
	},
};
