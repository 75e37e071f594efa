/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_FORMAT_JITDUMP_REPAIR_FINDINGS_H
#define JITPROF_FORMAT_JITDUMP_REPAIR_FINDINGS_H

#include "base/types.h"

/* The findings about a jitdump: its faults, and oddities that are only worth a note. */
enum finding_kind {
	/* Faults, which sorting mends */
	FOUND_HEADER_VERSION,
	FOUND_HEADER_SIZE,
	FOUND_HEADER_FLAGS,
	FOUND_HEADER_TIME,
	FOUND_INVERSION,
	FOUND_TIE,
	FOUND_SEPARATED,
	FOUND_REPEATED_INDEX,
	FOUND_EARLY_MOVE,
	FOUND_EARLY_CLOSE,
	FOUND_DEBUG_NAME,
	FOUND_DEBUG_COUNT,
	FOUND_WRONG_SIZE,
	FOUND_GARBAGE,
	FOUND_TORN_TAIL,
	/* Notes */
	FOUND_OTHER_BYTE_ORDER,
	FOUND_CPU_COUNTER,
	FOUND_LINE_BIAS,
	FOUND_SAME_FILE,
	FOUND_MISSING_CODE,
	FOUND_NO_LOAD,
	FOUND_UNKNOWN_TYPE,
	FINDING_KINDS
};

struct finding {
	u64 count;
	u64 first_offset;
	u64 bytes; /* how many bytes belong to no record */
};

enum disorder {
	DISORDER_NONE,
	DISORDER_RACE,
	DISORDER_CLOCK,
	DISORDER_UNKNOWN,
};

struct findings {
	struct finding of[FINDING_KINDS];
	enum disorder disorder;
	u64 largest_step_back;
};

struct finding_text {
	const char *id;
	const char *what;
	const char *remedy; /* how sorting repairs the fault; NULL for a note */
};

extern const struct finding_text finding_texts[FINDING_KINDS];
extern const struct finding_text disorder_texts[DISORDER_UNKNOWN + 1];

struct finding *findings_add(struct findings *findings, enum finding_kind kind,
			     u64 offset);
u64 findings_count_faults(const struct findings *findings);

#endif
