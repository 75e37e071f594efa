/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_LEFT_OFF_H
#define JITPROF_RUNTIME_LEFT_OFF_H

#include "runtime/runtime.h"

/* A note on a runtime that was left off has this between the runtime's name and the reason. */
#define LEFT_OFF " was left off, as "

/* Why @runtime is left off, by @signs, and any cure after a semicolon; or NULL if it is not. */
const char *why_left_off(const struct runtime *runtime, unsigned int signs);

#endif
