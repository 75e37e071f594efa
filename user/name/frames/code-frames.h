/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_FRAMES_CODE_FRAMES_H
#define JITPROF_NAME_FRAMES_CODE_FRAMES_H

#include "name/codemap/codemap.h"

/*
 * Makes the profile's frames for JIT code, from the code's name, line table and tree of inlined
 * calls.
 */

#define NAMING_SPLIT_TIERS (1U << 0)
#define NAMING_SHOW_HIDDEN (1U << 1)
/* Leave out the address map, because the output does not need it. */
#define NAMING_NO_ADDRESSES (1U << 2)
/* Remember the addresses that were looked up, for namer_addresses(). */
#define NAMING_LIST_ADDRESSES (1U << 3)
/* Leave out the code events and the runtime events, because the output does not show them. */
#define NAMING_NO_LOADS (1U << 4)
/* Leave JavaScript at its generated places. */
#define NAMING_NO_SOURCE_MAPS (1U << 5)
/* Do not look for the program's own frames in each trace; see name/places.h. */
#define NAMING_NO_PLACES (1U << 6)
/* Take native names and lines from the journal alone; see name/frames/late-names.h. */
#define NAMING_NO_LATE_NAMES (1U << 7)

/*
 * A function's label depends on the other functions of its name. This gives the profile the
 * function of @jit if it may be one of those, and otherwise costs no memory.
 */
void code_add_if_namesake(struct profile *profile, struct jit_code *jit,
			  u32 naming);
/* Returns the frame of @jit as a whole, without a line. */
const struct frame *code_frame(struct profile *profile, struct jit_code *jit,
			       u32 naming);
struct inlined code_frame_at(struct profile *profile, struct jit_code *jit,
			     u64 offset, u32 naming);
/* Returns the frame of @jit's own function, on a line that may be that of an inlined one. */
const struct frame *code_frame_on_line(struct profile *profile,
				       struct jit_code *jit,
				       const struct jitprof_line *line,
				       u32 naming);
/* Returns a frame of the method that code would be announced for as @name. The caller sets @frame's place. */
const struct frame *code_frame_of_method(struct profile *profile,
					 const char *name, const char *file,
					 struct frame frame);

const char *module_of_path(const char *path);

#endif
