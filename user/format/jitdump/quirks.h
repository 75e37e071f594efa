/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_FORMAT_JITDUMP_QUIRKS_H
#define JITPROF_FORMAT_JITDUMP_QUIRKS_H

#include "format/jitdump/read.h"

/*
 * What a jitdump's header tells of its writer's habits. A header does not name
 * its writer, but V8 alone fills the padding, and V8 has all of these quirks.
 */

static inline bool jitdump_has_filled_padding(
	const struct jitdump_header *header)
{
	return header->padding == JITDUMP_PADDING_DEADBEEF;
}

/* The addresses in debug records are too high; see jitdump_line_bias(). */
static inline bool jitdump_biases_lines(const struct jitdump_header *header)
{
	return jitdump_has_filled_padding(header);
}

/* A file name in a debug record may have been freed, and so may hold any bytes. */
static inline bool jitdump_may_garble_names(const struct jitdump_header *header)
{
	return jitdump_has_filled_padding(header);
}

/* A debug record's size may be wrong; see mend.c, which knows only our byte order. */
static inline bool jitdump_may_missize_debug(const struct jitdump_header *header)
{
	return jitdump_has_filled_padding(header) &&
	       !jitdump_is_swapped(header);
}

/* All the code has frame pointers, so it is unwound without its unwind records. */
static inline bool jitdump_has_frame_pointers(
	const struct jitdump_header *header)
{
	return jitdump_has_filled_padding(header) &&
	       !jitdump_is_swapped(header);
}

#endif /* JITPROF_FORMAT_JITDUMP_QUIRKS_H */
