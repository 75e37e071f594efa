// SPDX-License-Identifier: GPL-2.0-only

#include "format/protobuf/decode.h"
#include "base/pack.h"
#include "format/protobuf/wire.h"

/* Numbers of a fixed size are little-endian, as x86-64 and arm64 are. */
static bool take_value(struct cursor *in, enum wire_type type,
		       struct protobuf_field *field)
{
	u64 size;

	switch (type) {
	case WIRE_NUMBER:
		return unpack_number(in, &field->value);
	case WIRE_64_BITS:
		return cursor_read(in, &field->value, sizeof(u64));
	case WIRE_32_BITS:
		return cursor_read(in, &field->value, sizeof(u32));
	case WIRE_BYTES:
		if (!unpack_number(in, &size))
			return false;
		field->has_bytes = true;
		field->bytes = (struct cursor){ in->pos, size };
		return cursor_take(in, size);
	default:
		return false;
	}
}

bool protobuf_take_field(struct cursor *message, struct protobuf_field *ret)
{
	struct cursor in = *message;
	u64 tag;

	if (!unpack_number(&in, &tag))
		return false;
	*ret = (struct protobuf_field){ tag >> 3, .bytes = { in.pos, 0 } };
	if (!ret->number || !take_value(&in, tag & 7, ret))
		return false;
	*message = in;
	return true;
}

bool protobuf_read_numbers(struct cursor message, u64 *ret, size_t count)
{
	struct protobuf_field field;

	memset(ret, 0, count * sizeof(*ret));
	while (protobuf_take_field(&message, &field)) {
		if (field.number < count)
			ret[field.number] = field.value;
	}
	return !message.left;
}

bool protobuf_append_numbers(const struct protobuf_field *field,
			     GArray *numbers)
{
	struct cursor packed = field->bytes;
	u64 number = field->value;

	if (!field->has_bytes)
		g_array_append_val(numbers, number);
	while (unpack_number(&packed, &number))
		g_array_append_val(numbers, number);
	return !packed.left;
}
