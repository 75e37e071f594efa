/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_JOURNAL_SAMPLE_PACKER_H
#define JITPROF_JOURNAL_SAMPLE_PACKER_H

#include <glib.h>

#include "journal/format.h"

/*
 * Packs the samples that follow one checkpoint. Each stack is stored once, as the frames that it
 * adds to an earlier stack. sample-unpacker.h is the other direction.
 */
struct sample_packer;

struct sample_packer *sample_packer_create(void);
void sample_packer_destroy(struct sample_packer *packer);

/* Whether the table of stacks has room for any sample. */
bool sample_packer_has_room(const struct sample_packer *packer);
/* @sample has at most JITPROF_FRAMES_MAX frames, and follows @records_before other records. */
void sample_pack(struct sample_packer *packer,
		 const struct jitprof_sample_record *sample, u64 records_before,
		 GString *out);

#endif
