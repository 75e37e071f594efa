/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_FORMAT_PROTOBUF_ENCODE_H
#define JITPROF_FORMAT_PROTOBUF_ENCODE_H

#include <glib.h>

#include "base/types.h"

/* Appends the fields of a message to a buffer, in the wire format of protocol buffers. */

void protobuf_put_number(GString *out, u32 field, u64 value);
void protobuf_put_fixed64(GString *out, u32 field, u64 value);
void protobuf_put_bytes(GString *out, u32 field, const char *bytes,
			size_t size);
void protobuf_put_text(GString *out, u32 field, const char *text);
/* @encoded is a message, or packed numbers. */
void protobuf_put_encoded(GString *out, u32 field, const GString *encoded);
/* Adds an element to a packed repeated field. Pass @packed to protobuf_put_encoded() at the end. */
void protobuf_put_packed(GString *packed, u64 value);
/* Appends a packed repeated field whose only element is @value. */
void protobuf_put_list_of_one(GString *out, u32 field, u64 value);

/*
 * Appends a message whose fields are all numbers. @values[N] is the value of
 * field N + 1. Zeros are left out, since zero is the default.
 */
void protobuf_put_message(GString *out, u32 field, const u64 *values,
			  size_t count);

#define PROTOBUF_PUT_MESSAGE(out, field, ...)              \
	do {                                               \
		const u64 values_[] = { __VA_ARGS__ };     \
		protobuf_put_message(out, field, values_,  \
				     ARRAY_SIZE(values_)); \
	} while (0)

#endif
