/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_FORMAT_PROTOBUF_DECODE_H
#define JITPROF_FORMAT_PROTOBUF_DECODE_H

/* Takes the fields of a protocol buffer's message apart. It knows no particular message. */

#include <glib.h>

#include "base/cursor.h"

struct protobuf_field {
	u64 number;
	bool has_bytes; /* it is a string, a message or packed numbers */
	struct cursor bytes; /* empty without @has_bytes */
	u64 value; /* 0 with @has_bytes */
};

/*
 * Takes the next field from @message. Returns false at the end, and at a field that is malformed or
 * cut short. That field stays in @message, so a sound message ends up empty.
 */
bool protobuf_take_field(struct cursor *message, struct protobuf_field *ret);
/*
 * Stores the values of the fields that are numbered from 1 to @count - 1 at those indexes of @ret,
 * and 0 for those that are absent. Returns whether @message is sound.
 */
bool protobuf_read_numbers(struct cursor message, u64 *ret, size_t count);
/* Appends a repeated field's numbers, packed or not, to an array of u64. Returns whether they are sound. */
bool protobuf_append_numbers(const struct protobuf_field *field,
			     GArray *numbers);

#endif
