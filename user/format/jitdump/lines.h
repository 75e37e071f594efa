/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_FORMAT_JITDUMP_LINES_H
#define JITPROF_FORMAT_JITDUMP_LINES_H

#include "format/jitdump/read.h"

/* Reads the line table in a debug record, and corrects the known mistakes of runtimes. */

/* V8 and LLVM add this to addresses, for a bug that perf had before 5.8. */
#define JITDUMP_LINE_BIAS 0x40
#define JITDUMP_SAME_FILE "\xff"

struct jitdump_entries {
	struct jitdump_record record; /* its body is the unread part */
	struct jitdump_debug debug;
	u64 taken;
	bool suspect; /* a name may hold NULs */
	bool astray; /* addresses do not show where names end */

	/* The entry last taken */
	struct jitdump_debug_entry entry;
	const char *file;
	size_t file_size; /* without the NUL that ends it */
	bool garbled;
	bool repeats; /* the entry has the same file name as the previous entry */
};

bool jitdump_entries_begin(struct jitdump_entries *entries,
			   const struct jitdump_record *record,
			   const struct jitdump_header *header);
bool jitdump_entries_next(struct jitdump_entries *entries);

const char *jitdump_script_in_name(const struct code *code, size_t length);
u64 jitdump_line_bias(const struct jitdump_header *header,
		      const struct jitdump_load *load);
int jitdump_read_lines(const struct jitdump_record *record,
		       const struct jitdump_header *header, u64 bias,
		       struct code *code);

#endif
