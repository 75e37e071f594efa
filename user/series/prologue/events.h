/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SERIES_PROLOGUE_EVENTS_H
#define JITPROF_SERIES_PROLOGUE_EVENTS_H

#include "journal/writer.h"
#include "series/prologue/carried.h"

/*
 * Writes the runtime events that the next recording needs, and the lines of the code that is carried over.
 * Call this once that code has been marked.
 */
void prologue_write_events(const struct carried *carried,
			   struct journal_writer *out);

#endif
