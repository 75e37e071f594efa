/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_UNWIND_WALK_H
#define JITPROF_UNWIND_WALK_H

#include "unwind/frame-reader.h"
#include "unwind/generated.h"
#include "unwind/sites.h"

/* From a sample's registers and its copy of the stack, to its frames. */

enum memory {
	MEMORY_NONE, /* that can be executed */
	MEMORY_ANONYMOUS,
	MEMORY_FILE,
};

/* A process, as a walk sees it. */
struct walk_space {
	/* For a file, it sets *@rule, which lasts until the next call. */
	enum memory (*find)(void *context, u64 addr, const struct rule **rule);
	/* The same as a result other than MEMORY_NONE, but quick. */
	bool (*is_code)(void *context, u64 addr);
	read_code_fn *read_code; /* which may be slow */
	void *context;
	struct generated *generated;
	struct frame_reader *reader; /* of the process's runtime, or NULL */
	const struct rule *frame_pointer;
	struct sites *sites;
};

#define WALK_SAMPLE_MAX                                                  \
	(sizeof(struct jitprof_sample_record) +                          \
	 sizeof(u64) * JITPROF_FRAMES_MAX + sizeof(struct jitprof_raw) + \
	 ALIGN8(JITPROF_RAW_MAX))

/* Writes @sample as the journal has it to @ret, which has room for WALK_SAMPLE_MAX bytes. */
void walk_sample(const struct walk_space *space,
		 const struct jitprof_sample_record *sample,
		 struct jitprof_sample_record *ret);

#endif
