// SPDX-License-Identifier: MIT

#include <string.h>

#include "format/jitdump/format.h"
#include "format/jitdump/write.h"

void jitdump_write_header(struct jitdump_out *out, u32 machine, u32 pid,
			  u64 time)
{
	struct jitdump_header header = {
		.version = JITDUMP_VERSION,
		.size = sizeof(header),
		.machine = machine,
		.pid = pid,
		.time = time,
	};

	jitdump_put_header(out, header);
}

/* perf gives the last entry no addresses, so an extra entry marks the code's end. */
static struct jitprof_line line_or_end(const struct code *code, size_t i)
{
	struct jitprof_line line = code->lines[i - (i == code->nr_lines)];

	if (i == code->nr_lines)
		line.offset = code->size;
	return line;
}

/* Every entry names its file: perf 6.1 does not know the shorthand. */
static void put_debug(struct jitdump_out *out, u64 time,
		      const struct code *code)
{
	bool ends = code->lines[code->nr_lines - 1].offset == code->size;
	struct jitdump_debug debug = { code->addr, code->nr_lines + !ends };
	struct jitdump_debug_entry entry;
	size_t size = sizeof(debug);

	for (size_t i = 0; i < debug.count; i++)
		size += sizeof(entry) + strlen(line_or_end(code, i).file) + 1;

	jitdump_put_prefix(out, JITDUMP_DEBUG, size, time);
	jitdump_put(out, debug);
	for (size_t i = 0; i < debug.count; i++) {
		struct jitprof_line line = line_or_end(code, i);

		entry.addr = code->addr + line.offset;
		entry.line = line.line;
		entry.column = line.column;
		jitdump_put(out, entry);
		jitdump_put_bytes(out, line.file, strlen(line.file) + 1);
	}
}

static void put_unwind(struct jitdump_out *out, u64 time,
		       const struct code_unwind *data)
{
	struct jitdump_unwind unwind = { data->size, data->eh_frame_hdr_size,
					 data->mapped_size };

	jitdump_put_prefix(out, JITDUMP_UNWIND, sizeof(unwind) + data->size,
			   time);
	jitdump_put(out, unwind);
	jitdump_put_bytes(out, data->data, data->size);
}

/* Writes the load after the debug and unwind records that belong to it. */
void jitdump_write_load(struct jitdump_out *out,
			const struct jitdump_origin *origin,
			const struct code *code)
{
	size_t name_size = strnlen(code->name, code->name_size);
	struct jitdump_load load = {
		.pid = origin->pid,
		.tid = origin->tid,
		.vma = code->addr,
		.addr = code->addr,
		.code_size = code->size,
		.index = origin->index,
	};

	if (code->nr_lines)
		put_debug(out, origin->time, code);
	if (code->unwind.size)
		put_unwind(out, origin->time, &code->unwind);

	jitdump_put_prefix(out, JITDUMP_LOAD,
			   sizeof(load) + name_size + 1 + code->size,
			   origin->time);
	jitdump_put(out, load);
	jitdump_put_bytes(out, code->name, name_size);
	jitdump_put_bytes(out, "", 1);

	/* perf takes a record's last bytes for the code, so unknown code is written as zeros. */
	if (code->bytes)
		jitdump_put_bytes(out, code->bytes, code->size);
	for (u32 i = 0; !code->bytes && i < code->size; i++)
		jitdump_put_bytes(out, "", 1);
}

void jitdump_write_move(struct jitdump_out *out,
			const struct jitdump_origin *origin, u64 old_addr,
			u64 new_addr, u64 code_size)
{
	struct jitdump_move move = {
		.pid = origin->pid,
		.tid = origin->tid,
		.vma = new_addr,
		.old_addr = old_addr,
		.new_addr = new_addr,
		.code_size = code_size,
		.index = origin->index,
	};

	jitdump_put_prefix(out, JITDUMP_MOVE, sizeof(move), origin->time);
	jitdump_put(out, move);
}
