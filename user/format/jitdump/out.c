// SPDX-License-Identifier: MIT

#include <stdint.h>

#include "format/jitdump/out.h"

static void declare(struct jitdump_out *out, u64 size)
{
	out->missized |= out->owed || size > UINT32_MAX;
	out->owed = size;
}

/* If the header's size exceeds the usual fields, the caller must write the extra bytes. */
void jitdump_put_header(struct jitdump_out *out, struct jitdump_header header)
{
	header.magic = JITDUMP_MAGIC;
	declare(out, header.size);
	jitdump_put(out, header);
}

void jitdump_put_prefix(struct jitdump_out *out, u32 type, u64 body_size,
			u64 time)
{
	struct jitdump_prefix prefix = { type, sizeof(prefix) + body_size,
					 time };

	declare(out, sizeof(prefix) + body_size);
	jitdump_put(out, prefix);
}

void jitdump_put_bytes(struct jitdump_out *out, const void *bytes, size_t size)
{
	out->missized |= size > out->owed;
	out->owed -= size;
	if (size)
		fwrite(bytes, 1, size, out->file);
}

/* May leave @fields swapped. */
void jitdump_put_fields(struct jitdump_out *out, void *fields, size_t size,
			const char *widths)
{
	if (out->swapped)
		jitdump_swap(fields, widths);
	jitdump_put_bytes(out, fields, size);
}
