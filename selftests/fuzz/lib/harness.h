/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_FUZZ_LIB_HARNESS_H
#define JITPROF_FUZZ_LIB_HARNESS_H

#include "journal/reader.h"
#include "profile/profile.h"

/* What libFuzzer's targets share. */

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

/* Writes it in every format that is a stream. */
void show_profile(const struct profile *profile, size_t choice);
/* Takes over @journal, names it, and writes every file of a recording. */
void show_journal(struct journal journal, size_t choice);
/* The same for a journal in which a sampled process has this file. */
void show_code_file(enum journal_format format, const u8 *data, size_t size);

#endif
