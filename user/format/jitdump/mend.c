// SPDX-License-Identifier: MIT
/*
 * Node 26 can give a debug record a wrong size, as if one entry had another file's name. The
 * record's true end is where the next record begins.
 */

#include <limits.h>

#include "base/clock.h"
#include "format/jitdump/mend.h"
#include "format/jitdump/quirks.h"

#define SUCCESSOR_GAP_MAX (10 * NSEC_PER_SEC)

/* Whether the bytes at @pos could begin a record that was written along with @debug. */
static bool begins_successor(const u8 *pos, const struct jitdump_prefix *debug)
{
	struct jitdump_prefix next;

	memcpy(&next, pos, sizeof(next));
	return next.type <= JITDUMP_UNWIND && next.size >= sizeof(next) &&
	       next.time + SUCCESSOR_GAP_MAX - debug->time <=
		       2 * SUCCESSOR_GAP_MAX;
}

static enum jitdump_status mend_size(struct cursor record,
				     struct jitdump_prefix debug)
{
	size_t size = sizeof(debug) + sizeof(struct jitdump_debug);

	if (record.left < debug.size + sizeof(debug))
		return JITDUMP_PARTIAL;
	if (begins_successor(record.pos + debug.size, &debug))
		return JITDUMP_WHOLE;

	if (debug.size > size + PATH_MAX)
		size = debug.size - PATH_MAX;
	for (; size <= (size_t)debug.size + PATH_MAX; size++) {
		if (record.left < size + sizeof(debug))
			return JITDUMP_PARTIAL;
		if (begins_successor(record.pos + size, &debug)) {
			debug.size = size;
			memcpy((u8 *)record.pos, &debug, sizeof(debug));
			return JITDUMP_WHOLE;
		}
	}
	return JITDUMP_BROKEN;
}

enum jitdump_status jitdump_read_mending(struct cursor *rest,
					 const struct jitdump_header *header,
					 struct jitdump_record *ret)
{
	struct cursor record = *rest;
	enum jitdump_status status = jitdump_read_record(rest, header, ret);

	if (status != JITDUMP_WHOLE || ret->prefix.type != JITDUMP_DEBUG ||
	    !jitdump_may_missize_debug(header))
		return status;

	*rest = record;
	status = mend_size(record, ret->prefix);
	return status == JITDUMP_WHOLE ?
		       jitdump_read_record(rest, header, ret) :
		       status;
}
