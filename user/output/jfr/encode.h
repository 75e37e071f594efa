/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_OUTPUT_JFR_ENCODE_H
#define JITPROF_OUTPUT_JFR_ENCODE_H

#include <glib.h>

#include "common/types.h"

/* JFR's numbers, strings and event framing, appended to a buffer. */

void jfr_put(GString *out, u64 value);
void jfr_put_int(GString *out, int value);
void jfr_put_string(GString *out, const char *text);

size_t jfr_begin_event(GString *out, u32 type);
void jfr_end_event(GString *out, size_t start);

#endif /* JITPROF_OUTPUT_JFR_ENCODE_H */
