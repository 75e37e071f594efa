/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_RUNTIME_BUN_SWITCH_H
#define JITPROF_RUNTIME_BUN_SWITCH_H

#include "runtime/switch.h"

enum {
	BUN_LACKS_SWITCH = HAZARD_FIRST_OWN,
};

#endif /* JITPROF_RUNTIME_BUN_SWITCH_H */
