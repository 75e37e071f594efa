// SPDX-License-Identifier: MIT

#include "jitdump/read.h"

enum jitdump_status jitdump_read_header(struct cursor *file,
					struct jitdump_header *ret)
{
	struct cursor peek = *file;

	if (!cursor_read(&peek, ret, sizeof(*ret)))
		return JITDUMP_PARTIAL;
	if (ret->magic != JITDUMP_MAGIC)
		return JITDUMP_BROKEN;
	/* Mono writes a size of 8 into a header of the usual length. */
	if (ret->size > sizeof(*ret) &&
	    !cursor_take(&peek, ret->size - sizeof(*ret)))
		return JITDUMP_PARTIAL;

	*file = peek;
	return JITDUMP_WHOLE;
}

enum jitdump_status jitdump_read_record(struct cursor *file,
					struct jitdump_record *ret)
{
	struct cursor peek = *file;

	if (!cursor_read(&peek, &ret->prefix, sizeof(ret->prefix)))
		return JITDUMP_PARTIAL;
	if (ret->prefix.size < sizeof(ret->prefix))
		return JITDUMP_BROKEN;

	ret->body.left = ret->prefix.size - sizeof(ret->prefix);
	ret->body.pos = cursor_take(&peek, ret->body.left);
	if (!ret->body.pos)
		return JITDUMP_PARTIAL;

	*file = peek;
	return JITDUMP_WHOLE;
}

bool jitdump_read_load(struct cursor body, struct jitdump_load *load,
		       struct code *code)
{
	const char *name;

	if (!cursor_read(&body, load, sizeof(*load)))
		return false;
	name = cursor_string(&body);
	if (!name || load->code_size > UINT32_MAX ||
	    load->addr + load->code_size < load->addr)
		return false;

	*code = (struct code){
		.addr = load->addr,
		.size = load->code_size,
		.name = name,
		.name_size = strlen(name),
	};
	/* perf's JVMTI agent may leave the code out. */
	if (body.left >= code->size)
		code->bytes = body.pos + body.left - code->size;
	return true;
}

void jitdump_read_unwind(struct cursor body, struct code *code)
{
	struct jitdump_unwind unwind;

	if (!cursor_read(&body, &unwind, sizeof(unwind)) ||
	    unwind.size > body.left || unwind.eh_frame_hdr_size > unwind.size ||
	    unwind.mapped_size > UINT32_MAX)
		return;

	code->unwind = (struct code_unwind){ body.pos, unwind.size,
					     unwind.eh_frame_hdr_size,
					     unwind.mapped_size };
}
