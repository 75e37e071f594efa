/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SYMBOLS_DWARF_FRAMES_H
#define JITPROF_SYMBOLS_DWARF_FRAMES_H

#include "symbols/binary.h"
#include "symbols/source-frame.h"

/* Finds an instruction's line and inlined functions in DWARF. */
struct dwarf_frames;

/* Inflates the DWARF, and finds its compilation units. Close the result before @binary. */
struct dwarf_frames *dwarf_frames_open(struct binary *binary);
void dwarf_frames_close(struct dwarf_frames *frames);

/*
 * Returns the number of frames. @function is the address of the instruction's function by the
 * symbols, or 0. @ret has room for SOURCE_FRAMES_MAX, and its texts last as long as @frames.
 */
u32 dwarf_frames_at(struct dwarf_frames *frames, u64 address, u64 function,
		    struct source_frame *ret);
/* Returns what the binary lacks and why, as the rest of a sentence that begins with its name; or NULL. */
char *dwarf_frames_problem(const struct dwarf_frames *frames);

#endif
