/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SERIES_PROLOGUE_SAMPLES_H
#define JITPROF_SERIES_PROLOGUE_SAMPLES_H

#include "journal/writer.h"
#include "series/prologue/carried.h"

/* Writes the runtimes' samples that outlast the recording: waits that go on, and objects that still live. */
void prologue_write_samples(const struct carried *carried,
			    struct journal_writer *out);

#endif
