// SPDX-License-Identifier: GPL-2.0-only

#include <dwarf.h>

#include "base/search.h"
#include "symbols/frame-index.h"

/* Offsets count from the start of the index. */
struct index_entry {
	s32 function;
	s32 entry;
};

/* The only form of .eh_frame_hdr that linkers write. */
struct index_head {
	u8 version;
	u8 encodings[3];
	s32 frames;
	u32 count;
	struct index_entry entries[];
};

/* The start of an entry of .eh_frame, as compilers write it. */
struct frame_entry {
	u32 size;
	u32 common;
	s32 function; /* from this field */
	u32 function_size;
};

struct frame_index frame_index_of(const struct binary *binary)
{
	Elf_Scn *index_section = elf_section(binary->elf, ".eh_frame_hdr");
	Elf_Scn *frames_section = elf_section(binary->elf, ".eh_frame");
	Elf_Data *data = elf_rawdata(index_section, NULL);
	Elf_Data *frames = elf_rawdata(frames_section, NULL);
	const struct index_head *head = data ? data->d_buf : NULL;
	GElf_Shdr index_header, frames_header;

	if (!head || !frames || data->d_size < sizeof(*head) ||
	    frames->d_size < sizeof(struct frame_entry) ||
	    head->encodings[2] != (DW_EH_PE_datarel | DW_EH_PE_sdata4) ||
	    head->count >
		    (data->d_size - sizeof(*head)) / sizeof(*head->entries) ||
	    !gelf_getshdr(index_section, &index_header) ||
	    !gelf_getshdr(frames_section, &frames_header))
		return (struct frame_index){ 0 };
	return (struct frame_index){ head->count, head->entries,
				     index_header.sh_addr, frames,
				     frames_header.sh_addr };
}

struct function_bounds frame_index_nth(const struct frame_index *index, u32 nth)
{
	u64 at = index->address + index->entries[nth].entry -
		 index->frames_address;
	struct frame_entry entry;

	if (at > index->frames->d_size - sizeof(entry))
		return (struct function_bounds){ 0 };
	memcpy(&entry, (const u8 *)index->frames->d_buf + at, sizeof(entry));
	return (struct function_bounds){ index->address +
						 index->entries[nth].function,
					 entry.function_size };
}

struct function_bounds frame_index_find(const struct frame_index *index,
					u64 address)
{
	size_t count = COUNT_UP_TO(index->count, i,
				   index->address + index->entries[i].function,
				   address);
	struct function_bounds none = { 0 };
	struct function_bounds found =
		count ? frame_index_nth(index, count - 1) : none;

	return address - found.start < found.size ? found : none;
}
