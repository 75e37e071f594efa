/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_JITDUMP_READ_H
#define JITPROF_JITDUMP_READ_H

#include "common/code.h"
#include "common/cursor.h"
#include "jitdump/format.h"

/* Parsing, a piece at a time. Results point into the bytes that were given. */

struct jitdump_record {
	struct jitdump_prefix prefix;
	struct cursor body;
};

enum jitdump_status {
	JITDUMP_WHOLE,
	JITDUMP_PARTIAL, /* more bytes could complete it */
	JITDUMP_BROKEN,
};

enum jitdump_status jitdump_read_header(struct cursor *file,
					struct jitdump_header *ret);
enum jitdump_status jitdump_read_record(struct cursor *file,
					struct jitdump_record *ret);

bool jitdump_read_load(struct cursor body, struct jitdump_load *load,
		       struct code *code);
void jitdump_read_unwind(struct cursor body, struct code *code);
int jitdump_read_lines(struct cursor body, const struct jitdump_header *header,
		       struct code *code);

#endif /* JITPROF_JITDUMP_READ_H */
