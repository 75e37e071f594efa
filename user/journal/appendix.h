/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_JOURNAL_APPENDIX_H
#define JITPROF_JOURNAL_APPENDIX_H

#include "journal/reader.h"

/*
 * Adds records to a journal that has ended, without writing it anew. Closing learns what source maps
 * say only by naming the journal's samples. A reader takes the records as if they came before the end.
 */

/* @journal was opened from @dir, and has no appendix yet. The file stays valid if this fails. */
int appendix_write(const struct journal *journal, const struct folder *dir,
		   const GPtrArray *records);

#endif
