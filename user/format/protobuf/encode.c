// SPDX-License-Identifier: GPL-2.0-only

#include "base/pack.h"
#include "format/protobuf/encode.h"
#include "format/protobuf/wire.h"

void protobuf_put_packed(GString *packed, u64 value)
{
	pack_number(packed, value);
}

void protobuf_put_number(GString *out, u32 field, u64 value)
{
	pack_number(out, field << 3 | WIRE_NUMBER);
	pack_number(out, value);
}

void protobuf_put_fixed64(GString *out, u32 field, u64 value)
{
	u64 little = GUINT64_TO_LE(value);

	pack_number(out, field << 3 | WIRE_64_BITS);
	g_string_append_len(out, (const char *)&little, sizeof(little));
}

void protobuf_put_bytes(GString *out, u32 field, const char *bytes, size_t size)
{
	pack_number(out, field << 3 | WIRE_BYTES);
	pack_number(out, size);
	g_string_append_len(out, bytes, (gssize)size);
}

void protobuf_put_text(GString *out, u32 field, const char *text)
{
	protobuf_put_bytes(out, field, text, strlen(text));
}

void protobuf_put_encoded(GString *out, u32 field, const GString *encoded)
{
	protobuf_put_bytes(out, field, encoded->str, encoded->len);
}

void protobuf_put_list_of_one(GString *out, u32 field, u64 value)
{
	g_autoptr(GString) packed = g_string_new(NULL);

	protobuf_put_packed(packed, value);
	protobuf_put_encoded(out, field, packed);
}

void protobuf_put_message(GString *out, u32 field, const u64 *values,
			  size_t count)
{
	g_autoptr(GString) message = g_string_new(NULL);

	for (size_t i = 0; i < count; i++) {
		if (values[i])
			protobuf_put_number(message, i + 1, values[i]);
	}
	protobuf_put_encoded(out, field, message);
}
