/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_RECORDING_H
#define JITPROF_NAME_RECORDING_H

#include "journal/reader.h"
#include "name/frames/frames.h"

/* The second half of the reader: a journal, with every sample named. */
struct recording {
	struct profile *profile;
	struct quality quality;
	struct journal journal;
	bool finished; /* and not cut short */
	/* What the profile's code events point into */
	struct codemap codemap;
	GPtrArray *files;
	struct history threads; /* see name/samples/threads.h */
	GPtrArray *made_samples; /* records that are not in the journal */
	struct namer *namer;
	u32 naming; /* NAMING_* */
};

int recording_open(struct recording *recording, const struct folder *dir,
		   u32 naming);
/* Takes over @journal. */
void recording_name(struct recording *recording, struct journal journal,
		    u32 naming);
void recording_close(struct recording *recording);

#endif /* JITPROF_NAME_RECORDING_H */
