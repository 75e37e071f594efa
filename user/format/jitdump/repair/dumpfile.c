// SPDX-License-Identifier: GPL-2.0-only

#include <sys/mman.h>

#include "base/error.h"
#include "format/jitdump/repair/dumpfile.h"
#include "format/jitdump/repair/line-bias.h"
#include "format/jitdump/repair/pair.h"
#include "format/jitdump/repair/scan.h"

#define UNSHED_MAX (4U << 20)
#define FIELD(name) offsetof(struct jitdump_header, name)

static int read_header(struct dumpfile *file, const char *name)
{
	struct cursor rest = file->bytes;
	u32 magic;

	if (cursor_read(&rest, &magic, sizeof(magic)) &&
	    magic != JITDUMP_MAGIC && magic != JITDUMP_MAGIC_SWAPPED)
		return fail(
			"%s is not a jitdump: at offset 0 it has %08x for a magic; name a jit-PID.dump, unpacked if it is compressed",
			name, GUINT32_FROM_BE(magic));
	if (file->bytes.left < sizeof(file->header))
		return fail(
			"%s ends at offset %zu, inside its header; let the runtime flush or exit first",
			name, file->bytes.left);

	rest = file->bytes;
	jitdump_read_header(&rest, &file->header);
	return 0;
}

static void mend_header(struct dumpfile *file)
{
	struct jitdump_header *header = &file->header;
	struct findings *findings = &file->findings;

	if (header->version != JITDUMP_VERSION)
		findings_add(findings, FOUND_HEADER_VERSION, FIELD(version));
	header->version = JITDUMP_VERSION;

	if (!scan_header_size_is_right(file)) {
		findings_add(findings, FOUND_HEADER_SIZE, FIELD(size));
		header->size = sizeof(*header);
	}

	/* If the unknown bits are garbage, the known bit is garbage too. */
	if (header->flags & ~(u64)JITDUMP_FLAG_CPU_COUNTER) {
		findings_add(findings, FOUND_HEADER_FLAGS, FIELD(flags));
		header->flags = 0;
	}
	if (header->flags)
		findings_add(findings, FOUND_CPU_COUNTER, FIELD(flags));
	if (jitdump_is_swapped(header))
		findings_add(findings, FOUND_OTHER_BYTE_ORDER, FIELD(magic));
}

static int take_apart(struct dumpfile *file, GBytes *bytes, const char *name)
{
	file->bytes.pos = g_bytes_get_data(bytes, &file->bytes.left);
	if (read_header(file, name))
		return -1;

	mend_header(file);
	scan_records(file);
	pair_records(file);
	find_line_bias(file);
	return 0;
}

/* Fails only if there is no header. @name is for that message. */
int dumpfile_open(struct dumpfile *file, GBytes *bytes, const char *name)
{
	*file = (struct dumpfile){ 0 };
	return take_apart(file, bytes, name);
}

/* Like dumpfile_open(), but @bytes are a file's mapping, whose pages should not stay resident. */
int dumpfile_open_shedding(struct dumpfile *file, GBytes *bytes)
{
	*file = (struct dumpfile){ .sheds = true };
	return take_apart(file, bytes, "");
}

/* Now and then drops the pages that have been read. Another access faults them back in. */
void dumpfile_shed(struct dumpfile *file, u64 bytes_read)
{
	file->unshed += bytes_read;
	if (!file->sheds || file->unshed < UNSHED_MAX)
		return;
	madvise((void *)file->bytes.pos, file->bytes.left, MADV_DONTNEED);
	file->unshed = 0;
}

void dumpfile_close(struct dumpfile *file)
{
	g_free(file->items);
}

/* Scanning has made sure that each load and each move can be read. @code may be NULL. */
struct jitdump_load dumpfile_load(const struct dumpfile *file,
				  const struct item *item, struct code *code)
{
	struct jitdump_record record = dumpfile_record(file, item);
	struct jitdump_load load = { 0 };

	if (code)
		jitdump_read_load(record, &load, code);
	else
		jitdump_take(&record, &load);
	return load;
}

struct jitdump_move dumpfile_move(const struct dumpfile *file,
				  const struct item *item)
{
	struct jitdump_record record = dumpfile_record(file, item);
	struct jitdump_move move = { 0 };

	jitdump_take(&record, &move);
	return move;
}
