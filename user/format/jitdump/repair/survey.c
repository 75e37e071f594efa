// SPDX-License-Identifier: GPL-2.0-only

#include "format/jitdump/repair/survey.h"

static u64 survey_load(const struct dumpfile *file, struct item *item)
{
	struct jitdump_record record = dumpfile_record(file, item);
	struct jitdump_load load;
	struct code code;

	if (!jitdump_read_load(record, &load, &code))
		return 0;
	item->addr = load.addr;
	item->lacks_contents = !code.bytes;
	item->biases_lines = jitdump_line_bias(&file->header, &load);
	return code.bytes == (const u8 *)code.name + code.name_size + 1 ?
		       item->size :
		       0;
}

/*
 * A plausible address in an entry shows that the bytes before the entry belong to the record.
 * After a garbled name that holds only if the name is repeated, because a garbled name can be a
 * torn name that runs on into the next record.
 */
static u64 survey_debug(const struct dumpfile *file, struct item *item)
{
	struct jitdump_record record = dumpfile_record(file, item);
	struct jitdump_entries entries;
	bool garbled = false, shortened = false, vouches = true;
	const u8 *start = file->bytes.pos + item->offset, *doubtful = start + 1;

	if (!jitdump_entries_begin(&entries, &record, &file->header))
		return 0;
	while (jitdump_entries_next(&entries)) {
		if (entries.taken == 1)
			item->starts_at_bias =
				entries.entry.addr - entries.debug.addr ==
				JITDUMP_LINE_BIAS;
		vouches &= !garbled || entries.repeats;
		if (vouches && entries.taken > 1)
			doubtful = (const u8 *)entries.file -
				   sizeof(entries.entry);
		garbled |= entries.garbled;
		shortened |= !entries.garbled && entries.file_size == 1 &&
			     *entries.file == *JITDUMP_SAME_FILE;
	}
	item->addr = entries.debug.addr;
	item->lacks_contents = entries.taken < entries.debug.count;
	item->has_garbled_name = garbled;
	item->has_short_name = shortened;

	if (item->lacks_contents || entries.astray ||
	    entries.record.body.left > PADDING_MAX)
		return 0;
	return garbled || entries.record.body.left ? doubtful - start :
						     item->size;
}

/* @item must fit the file. Returns how many leading bytes surely belong to the record, or 0. */
u64 survey_item(const struct dumpfile *file, struct item *item)
{
	*item = (struct item){ item->offset, item->time, item->size, item->type,
			       NO_LOAD };
	if (item->type == JITDUMP_LOAD)
		return survey_load(file, item);
	return item->type == JITDUMP_DEBUG ? survey_debug(file, item) : 0;
}
