// SPDX-License-Identifier: MIT

#include "format/jitdump/read.h"

enum jitdump_status jitdump_read_header(struct cursor *file,
					struct jitdump_header *ret)
{
	struct cursor peek = *file;

	if (!cursor_read(&peek, ret, sizeof(*ret)))
		return JITDUMP_PARTIAL;
	if (jitdump_is_swapped(ret)) {
		jitdump_swap(ret, JITDUMP_WIDTHS(ret));
		ret->magic = JITDUMP_MAGIC_SWAPPED;
	} else if (ret->magic != JITDUMP_MAGIC) {
		return JITDUMP_BROKEN;
	}

	/* Mono writes a size of 8 into a header of the usual length. */
	if (ret->size > sizeof(*ret) &&
	    !cursor_take(&peek, ret->size - sizeof(*ret)))
		return JITDUMP_PARTIAL;
	*file = peek;
	return JITDUMP_WHOLE;
}

enum jitdump_status jitdump_read_record(struct cursor *file,
					const struct jitdump_header *header,
					struct jitdump_record *ret)
{
	*ret = (struct jitdump_record){
		.body = *file,
		.swapped = jitdump_is_swapped(header),
	};
	if (!jitdump_take(ret, &ret->prefix))
		return JITDUMP_PARTIAL;
	if (ret->prefix.size < sizeof(ret->prefix))
		return JITDUMP_BROKEN;
	if (!cursor_take(file, ret->prefix.size))
		return JITDUMP_PARTIAL;

	ret->body.left = ret->prefix.size - sizeof(ret->prefix);
	return JITDUMP_WHOLE;
}

bool jitdump_read_load(struct jitdump_record record, struct jitdump_load *load,
		       struct code *code)
{
	const char *name;

	if (!jitdump_take(&record, load))
		return false;
	name = cursor_string(&record.body);
	if (!name || load->code_size > UINT32_MAX ||
	    load->addr + load->code_size < load->addr)
		return false;

	*code = (struct code){
		.addr = load->addr,
		.size = load->code_size,
		.name = name,
		.name_size = (const char *)record.body.pos - name - 1,
	};
	/* perf's JVMTI agent may leave the code out. */
	if (record.body.left >= code->size)
		code->bytes = record.body.pos + record.body.left - code->size;
	return true;
}

void jitdump_read_unwind(struct jitdump_record record, struct code *code)
{
	struct jitdump_unwind unwind;

	if (!jitdump_take(&record, &unwind) || unwind.size > record.body.left ||
	    unwind.eh_frame_hdr_size > unwind.size ||
	    unwind.mapped_size > UINT32_MAX)
		return;

	code->unwind = (struct code_unwind){ record.body.pos, unwind.size,
					     unwind.eh_frame_hdr_size,
					     unwind.mapped_size };
}
