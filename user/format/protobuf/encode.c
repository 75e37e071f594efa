// SPDX-License-Identifier: GPL-2.0-only

#include "base/pack.h"
#include "format/protobuf/encode.h"

/* A field begins with its number and, in the low three bits, its wire type. */
#define WIRE_VARINT 0
#define WIRE_LEN 2

void protobuf_put_packed(GString *packed, u64 value)
{
	pack_number(packed, value);
}

void protobuf_put_number(GString *out, u32 field, u64 value)
{
	pack_number(out, field << 3 | WIRE_VARINT);
	pack_number(out, value);
}

void protobuf_put_bytes(GString *out, u32 field, const char *bytes, size_t size)
{
	pack_number(out, field << 3 | WIRE_LEN);
	pack_number(out, size);
	g_string_append_len(out, bytes, (gssize)size);
}

void protobuf_put_message(GString *out, u32 field, const u64 *values,
			  size_t count)
{
	g_autoptr(GString) message = g_string_new(NULL);

	for (size_t i = 0; i < count; i++) {
		if (values[i])
			protobuf_put_number(message, i + 1, values[i]);
	}
	protobuf_put_bytes(out, field, message->str, message->len);
}
