/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_RUNTIME_V8_NODE_SWITCH_H
#define JITPROF_RUNTIME_V8_NODE_SWITCH_H

#include "runtime/switch.h"

/* The hazards for which Node is left off; see runtime/switch.h. */

enum {
	NODE_CANNOT_WRITE_HERE = HAZARD_FIRST_OWN,

	NODE_USES_SNAPSHOT,
	NODE_USES_CODE_CACHE,
};

#endif /* JITPROF_RUNTIME_V8_NODE_SWITCH_H */
