/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_OUTPUT_JFR_KEYS_H
#define JITPROF_OUTPUT_JFR_KEYS_H

#include "profile/profile.h"

/*
 * Assigns the keys by which JFR events refer to constants, such as threads and stacks. Key 0 means
 * null.
 */

struct jfr_keys {
	u32 types[FRAME_TYPES]; /* for frame types, 0 is an ordinary key */
	bool has_type[FRAME_TYPES]; /* whether the file declares the type */
	u32 *threads; /* by the thread's id */
	u32 *stacks; /* by the stack's id */
	u32 *traces; /* the key of a trace's stack, by the trace's id */
	u32 *methods; /* by the frame's id */
	/* In the order of their keys: a frame for each method, and two tables of strings */
	struct table method_frames;
	struct table classes;
	struct table symbols;
};

void jfr_keys_init(struct jfr_keys *keys, const struct profile *profile);
void jfr_keys_exit(struct jfr_keys *keys);
/* @frame need not be in the profile, but must outlast @keys. */
u32 jfr_key_of_method(struct jfr_keys *keys, const struct frame *frame);
u32 jfr_key_of(struct table *strings, const char *string);

static inline u32 jfr_key(u32 id)
{
	return id + 1;
}

/*
 * async-profiler's heat map fails on a file that has both native and unknown frames. Most
 * recordings have an unnamed frame, so that frame is written as native. Its name still says that it
 * is unknown.
 */
static inline enum frame_type jfr_frame_type(const struct frame *frame)
{
	return frame->type == FRAME_UNKNOWN &&
			       !strcmp(frame->function->name, NAME_UNKNOWN) ?
		       FRAME_NATIVE :
		       frame->type;
}

#endif
