/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_BASE_LINES_H
#define JITPROF_BASE_LINES_H

#include "base/cursor.h"

/* Splits text into lines. It accepts CRLF, byte order marks and a missing last newline. */
struct lines {
	struct cursor rest;
	u64 number; /* of the last line, from 1 */
	bool unfinished; /* no newline followed the last line */
};

void lines_init(struct lines *lines, const void *text, size_t size);
bool lines_next(struct lines *lines, struct cursor *ret);

#endif
