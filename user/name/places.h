/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_PLACES_H
#define JITPROF_NAME_PLACES_H

#include "name/activities.h"

/*
 * Finds the program's own frames in each trace, and the place that the trace's samples are charged
 * to. profile/own.h makes use of the result.
 *
 * The program's frames are those of the highest layer that a stack has. So a stack with Java frames
 * keeps those, and a stack of a C program keeps all but the kernel's. But where every function of
 * the program would have a frame, a stack with only lower layers is none of the program's. Such a
 * stack gets a stand-in, as does one that has only the kernel's frames.
 */
void places_find(struct activities *activities);
/*
 * The same for a profile that has no code map to tell its runtimes. @has_all_frames says whether
 * every function of the program would have a frame.
 */
void places_find_by_layers(struct profile *profile, bool has_all_frames);

#endif
