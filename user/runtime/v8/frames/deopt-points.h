/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_V8_FRAMES_DEOPT_POINTS_H
#define JITPROF_RUNTIME_V8_FRAMES_DEOPT_POINTS_H

#include "runtime/v8/frames/tree.h"

/*
 * Describes optimized code that has no reliable source positions, by the points at which it can be
 * deoptimized: its calls, and its checks. An instruction gets the frames of the next such point.
 * That is exact for a call, and approximate elsewhere.
 */

struct v8_deopt_points {
	u64 data; /* the code's deoptimization data */
	const GArray *literals;
	const GArray *calls; /* of struct v8_call */
	GBytes *instructions;
	u32 exits; /* where the code's exits to the deoptimizer begin */
};

/* Adds the ranges up to the last point. Returns false if the tables cannot be read. */
bool v8_add_deopt_points(struct v8_tree *tree,
			 const struct v8_deopt_points *code);

#endif /* JITPROF_RUNTIME_V8_FRAMES_DEOPT_POINTS_H */
