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

/* Returns the contents from @address on: @size bytes, or else the rest of the segment. */
static Elf_Data *read_part(const struct binary *binary, u64 address, u64 size)
{
	u64 offset = 0, left = binary_locate(binary, address, &offset);

	return left ? elf_getdata_rawchunk(binary->elf, (off_t)offset,
					   MIN(size ?: left, left),
					   ELF_T_BYTE) :
		      NULL;
}

static bool find_index(const struct binary *binary, GElf_Phdr *ret)
{
	for (int i = 0; gelf_getphdr(binary->elf, i, ret); i++) {
		if (ret->p_type == PT_GNU_EH_FRAME)
			return ret->p_filesz >= sizeof(struct index_head) &&
			       !(ret->p_offset % sizeof(u32));
	}
	return false;
}

/* Without sections, only the index tells where the tables begin, and nothing tells where they end. */
struct frame_index frame_index_of(const struct binary *binary)
{
	Elf_Scn *section = elf_section(binary->elf, ".eh_frame");
	struct frame_index index = { .frames = elf_rawdata(section, NULL) };
	const struct index_head *head;
	GElf_Phdr segment;
	Elf_Data *data;

	data = find_index(binary, &segment) ?
		       read_part(binary, segment.p_vaddr, segment.p_filesz) :
		       NULL;
	if (!data || data->d_size < sizeof(*head))
		return index;
	head = data->d_buf;
	if (head->encodings[0] != (DW_EH_PE_pcrel | DW_EH_PE_sdata4) ||
	    head->encodings[2] != (DW_EH_PE_datarel | DW_EH_PE_sdata4) ||
	    head->count >
		    (data->d_size - sizeof(*head)) / sizeof(*head->entries))
		return index;

	index.address = segment.p_vaddr;
	index.entries = head->entries;
	index.frames_address = index.address +
			       offsetof(struct index_head, frames) +
			       head->frames;
	if (binary_lacks_sections(binary))
		index.frames = read_part(binary, index.frames_address, 0);
	if (index.frames && index.frames->d_size >= sizeof(struct frame_entry))
		index.count = head->count;
	return index;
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
