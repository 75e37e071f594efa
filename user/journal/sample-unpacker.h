/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_JOURNAL_SAMPLE_UNPACKER_H
#define JITPROF_JOURNAL_SAMPLE_UNPACKER_H

#include "base/cursor.h"
#include "journal/format.h"

/* Turns what sample-packer.h has packed back into records. The bytes may be damaged. */
struct sample_unpacker;

struct sample_unpacker *sample_unpacker_create(void);
void sample_unpacker_destroy(struct sample_unpacker *unpacker);
/* Forgets all earlier samples, for a checkpoint. */
void sample_unpacker_restart(struct sample_unpacker *unpacker);

/* Reads the next sample from @bytes. Returns false if they hold none. */
bool sample_unpack(struct sample_unpacker *unpacker, struct cursor *bytes);

/* These describe the sample that was just read. */
u64 sample_unpacked_time(const struct sample_unpacker *unpacker);
u64 sample_unpacked_records_before(const struct sample_unpacker *unpacker);
/* @sample has room for SAMPLE_SIZE_MAX bytes. */
void sample_unpacked(const struct sample_unpacker *unpacker,
		     struct jitprof_sample_record *sample);

#endif
