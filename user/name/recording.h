/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_RECORDING_H
#define JITPROF_NAME_RECORDING_H

#include "journal/reader.h"
#include "name/frames/frames.h"
#include "name/gathered-samples.h"
#include "profile/select.h"

/*
 * The entry to the second half of the reader: opens a journal, builds its code map, and names every
 * sample. The result is a profile, and the counts of its flaws.
 */
struct recording {
	struct profile *profile;
	struct quality quality;
	struct journal journal;
	bool finished; /* the journal has its end record */
	/* The profile's code events point into these two. */
	struct codemap codemap;
	GPtrArray *files;
	struct history threads; /* see name/samples/threads.h */
	struct gathered_samples runtime_samples;
	GArray *made_samples; /* from those; see name/runtime-samples.h */
	GArray *runtime_events; /* of struct gathered_event */
	/* The records and the data that the profile's samples and events point to */
	struct arena kept_samples;
	bool is_refused; /* each of its events is among the quality's refusals */
	bool is_partial; /* some samples were outside the range, and are not in the profile */
	struct source_maps *source_maps; /* NULL with NAMING_NO_SOURCE_MAPS */
	struct namer *namer;
	u32 naming; /* NAMING_* */
};

int recording_open(struct recording *recording, const struct folder *dir,
		   u32 naming);
/* Takes over @journal. */
void recording_name(struct recording *recording, struct journal journal,
		    u32 naming);
/* The same, but may leave out the samples outside @range. The counts of flaws then do so too. */
void recording_name_range(struct recording *recording, struct journal journal,
			  u32 naming, struct time_range range);
void recording_close(struct recording *recording);

#endif /* JITPROF_NAME_RECORDING_H */
