// SPDX-License-Identifier: MIT

#include "runtime/switch.h"

/* The JVM has no settings: the preloaded library adds the agent to the launcher's arguments. */
const struct runtime_switch switch_jvm = {
	.commands = { "java" },
};
