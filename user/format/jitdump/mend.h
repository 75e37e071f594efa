/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_FORMAT_JITDUMP_MEND_H
#define JITPROF_FORMAT_JITDUMP_MEND_H

#include "format/jitdump/read.h"

/*
 * As jitdump_read_record(), for a dump that is read as it is written. It corrects the sizes that
 * V8 gets wrong, so @rest must point into a copy that may be changed.
 */
enum jitdump_status jitdump_read_mending(struct cursor *rest,
					 const struct jitdump_header *header,
					 struct jitdump_record *ret);

#endif
