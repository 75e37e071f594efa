/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_UNWIND_WALK_H
#define JITPROF_UNWIND_WALK_H

#include "journal/record.h"
#include "symbols/frame-index.h"
#include "unwind/frame-reader.h"
#include "unwind/generated.h"
#include "unwind/sites.h"

/* Unwinds a sample: finds its frames from its registers and its copy of the stack. */

enum memory {
	MEMORY_NONE, /* the address is not executable */
	MEMORY_ANONYMOUS,
	MEMORY_FILE,
	MEMORY_FILE_OVER_CODE, /* the file has replaced the generated code that was there */
};

/* A process, as a walk sees it. */
struct walk_space {
	/* Classifies @addr. For a file, also sets *@rule, which is valid during the walk. */
	enum memory (*find)(void *context, u64 addr, const struct rule **rule);
	/* Whether find() would return other than MEMORY_NONE, but faster. */
	bool (*is_code)(void *context, u64 addr);
	read_code_fn *read_code; /* which may be slow */
	/* Finds a function in a file. Only a sample with JOURNAL_SAMPLE_FOUND needs this. */
	struct function_bounds (*find_function)(void *context, u64 addr);
	void *context;
	const struct generated *generated; /* advanced to the sample's time */
	struct frame_reader *reader; /* of the process's runtime, or NULL */
	const struct rule *frame_pointer;
	struct sites *sites;
	bool is_imported; /* generated code can never be read, unless it was announced */
	/* These two are for a reader that names frames. */
	const struct process *process;
	struct journal_writer *journal;
};

/* Writes @sample in the journal's form to @ret, which has room for SAMPLE_SIZE_MAX bytes. */
void walk_sample(const struct walk_space *space,
		 const struct jitprof_sample_record *sample,
		 struct jitprof_sample_record *ret);

#endif
