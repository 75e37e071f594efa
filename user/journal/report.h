/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_JOURNAL_REPORT_H
#define JITPROF_JOURNAL_REPORT_H

#include "journal/format.h"

/*
 * Builds a JOURNAL_REPORT, to be freed with g_free(). @given needs neither the record's type nor any
 * size but the code's. @name and @bytes may be NULL.
 */
struct journal_report *report_create(const struct journal_report *given,
				     const char *name, const void *bytes);

#endif /* JITPROF_JOURNAL_REPORT_H */
