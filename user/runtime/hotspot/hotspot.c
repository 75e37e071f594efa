// SPDX-License-Identifier: GPL-2.0-only
/*
 * The JVM writes no jitdump. Our agent, in agent/, announces its code, and attach/ brings the agent
 * into a JVM that is running. frames/ reads its stacks from outside, by the tables in vm/.
 */

#include "runtime/hotspot/attach/agent.h"
#include "runtime/hotspot/attach/map-request.h"
#include "runtime/hotspot/live.h"
#include "runtime/hotspot/names.h"
#include "runtime/hotspot/switch.h"

static void switch_on(const struct runtime_launch *launch)
{
	if (launch->has_library)
		agent_switch_on(launch->agent_options, launch->additions);
}

const struct runtime runtime_jvm = {
	.name = "JVM",
	.detect = {
		.image = "/libjvm\\.so$",
		.launchers = "/(java|javac|javadoc|jshell|jar|jlink|jwebserver)$",
	},
	.switching = {
		.gives = "names, inlined frames, lines, allocations and locks",
		.doctors_command = "java",
		.switch_on = switch_on,
	},
	.agent = {
		.library = JVM_AGENT_LIBRARY,
		.build_needs = "a JDK",
		.helper_name = MAP_REQUEST_PROGRAM,
		.helper_main = map_request_main,
	},
	.live = &jvm_live_ops,
	.naming.parse = java_name_parse,
	.advice = {
		.why_cut = "in the JVM's stubs for exceptions and deoptimization, or in code that it has unloaded, whose callers cannot be known",
		.why_cut_on_arm64 = "in a JVM, which on arm64 is unwound only where it has -XX:+PreserveFramePointer",
	},
};
