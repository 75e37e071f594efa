// SPDX-License-Identifier: GPL-2.0-only

#include "format/jitdump/repair/line-bias.h"

static bool ends_beyond_code(const struct dumpfile *file,
			     const struct item *debug)
{
	struct jitdump_record record = dumpfile_record(file, debug);
	u64 size =
		dumpfile_load(file, &file->items[debug->load], NULL).code_size;
	struct jitdump_entries entries;
	u64 last = 0;

	if (!jitdump_entries_begin(&entries, &record, &file->header))
		return false;

	while (jitdump_entries_next(&entries))
		last = entries.entry.addr - entries.debug.addr;
	return last > size && last - JITDUMP_LINE_BIAS <= size;
}

void find_line_bias(struct dumpfile *file)
{
	bool is_biased = false;

	for (u32 i = 0; !is_biased && i < file->count; i++) {
		const struct item *item = &file->items[i];

		is_biased = item->starts_at_bias && item->load != NO_LOAD &&
			    !file->items[item->load].biases_lines &&
			    ends_beyond_code(file, item);
	}
	for (u32 i = 0; is_biased && i < file->count; i++)
		file->items[i].biases_lines = true;
}
