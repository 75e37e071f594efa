/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_V8_LIVE_H
#define JITPROF_RUNTIME_V8_LIVE_H

#include "runtime/live.h"

/* Gives each running Node a frame reader, and explains what that reader could not name. */

extern const struct live_ops node_live_ops;

#endif /* JITPROF_RUNTIME_V8_LIVE_H */
