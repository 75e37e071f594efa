// SPDX-License-Identifier: GPL-2.0-only
/*
 * The table has no section of its own in every binary, and does not say where the code and the inlined
 * calls are. The runtime's "moduledata" says all that. It is known by its first two words, which point
 * to the table and to the table's names.
 */

#include <sys/stat.h>

#include "symbols/go-binary.h"

#define TABLE_MAX (512U << 20)
#define DATA_MAX (256U << 20)

/* The words of the moduledata */
enum {
	MODULE_TABLE,
	MODULE_NAMES,
	MODULE_FUNCTIONS = 13,
	MODULE_FUNCTIONS_SIZE,
	MODULE_TEXT = 22,
	/* The address of the functions' data is here in Go 1.18, and further on in later versions. */
	MODULE_FIRST_CANDIDATE = 38,
	MODULE_WORDS = 48
};

/* A candidate for the functions' data must give sound calls for this many functions. */
#define WITNESSES 64

/* The section that has the moduledata, as it is in a process. */
struct data {
	u8 *bytes;
	u64 address;
	size_t count; /* of words */
	size_t word_size;
};

/* In a position-independent file, some linkers leave each pointer's value to its relocation. */
static void relocate(struct data *data, Elf *elf)
{
	Elf_Data *relocations = elf_getdata(elf_section(elf, ".rela.dyn") ?:
						    elf_section(elf, ".rela"),
					    NULL);
	GElf_Rela each;

	for (int i = 0; gelf_getrela(relocations, i, &each); i++) {
		u64 index = (each.r_offset - data->address) / data->word_size;

		if (index < data->count && !GELF_R_SYM(each.r_info))
			memcpy(data->bytes + index * data->word_size,
			       &each.r_addend, data->word_size);
	}
}

/* Returns NULL unless the file has all the bytes. */
static u8 *read_part(const struct binary *binary, u64 address, u64 size)
{
	struct stat st;
	u8 *bytes;

	if (fstat(binary->fd, &st) || size > (u64)st.st_size)
		return NULL;
	bytes = g_malloc(size);
	if (!binary_read(binary, address, bytes, size))
		g_clear_pointer(&bytes, g_free);
	return bytes;
}

static struct data read_data(const struct binary *binary)
{
	Elf_Scn *section = elf_section(binary->elf, ".go.module") ?:
				   elf_section(binary->elf, ".noptrdata");
	struct data data = { 0 };
	GElf_Shdr header;

	if (!gelf_getshdr(section, &header) || header.sh_size > DATA_MAX)
		return data;
	data.bytes = read_part(binary, header.sh_addr, header.sh_size);
	data.address = header.sh_addr;
	data.word_size = gelf_fsize(binary->elf, ELF_T_ADDR, 1, EV_CURRENT);
	data.count = data.bytes ? header.sh_size / data.word_size : 0;
	relocate(&data, binary->elf);
	return data;
}

static u64 word_at(const struct data *data, size_t index)
{
	u64 word = 0;

	if (index < data->count)
		memcpy(&word, data->bytes + index * data->word_size,
		       data->word_size);
	return word;
}

static bool begins_module(const struct binary *binary, const struct data *data,
			  size_t index)
{
	u64 table = word_at(data, index + MODULE_TABLE);
	u64 names = word_at(data, index + MODULE_NAMES) - table;
	u8 header[GO_HEADER_SIZE];

	/* The names follow the header, with at most some padding. */
	return names && names <= 2ULL * GO_HEADER_SIZE &&
	       binary_read(binary, table, header, sizeof(header)) &&
	       go_table_names_offset(
		       (struct cursor){ header, sizeof(header) }) == names;
}

/* A call's site belongs to a call that is further out, and so has a lower index, or to none. */
static bool read_call(const struct go_binary *go,
		      const struct go_function *function, s32 index,
		      struct go_inlined_call *ret)
{
	size_t size = go_table_call_size(&go->table);
	u8 bytes[GO_CALL_SIZE_MAX];

	return go->function_data && function->calls != GO_NO_CALLS &&
	       binary_read(go->binary,
			   go->function_data + function->calls + index * size,
			   bytes, size) &&
	       go_table_call(&go->table, function, bytes, ret) &&
	       go_table_value(&go->table, function, GO_INLINED_CALL,
			      ret->site) < index;
}

/* Zeros would pass for a call of the first function, at its caller's start. */
static bool has_sound_calls(const struct go_binary *go)
{
	u32 witnesses = 0, distinct = 0;
	struct go_inlined_call call;
	struct go_function function;

	for (u32 i = 0; i < go->table.count && witnesses < WITNESSES; i++) {
		if (!go_table_nth(&go->table, i, &function) ||
		    function.calls == GO_NO_CALLS)
			continue;
		if (!read_call(go, &function, 0, &call))
			return false;
		witnesses++;
		distinct += call.site != function.start;
	}
	return distinct > witnesses / 2;
}

static void read_module(struct go_binary *go, const struct data *data,
			size_t first)
{
	u64 start = word_at(data, first + MODULE_TABLE);
	u64 size = word_at(data, first + MODULE_FUNCTIONS) +
		   word_at(data, first + MODULE_FUNCTIONS_SIZE) - start;

	go->bytes = size <= TABLE_MAX ? read_part(go->binary, start, size) :
					NULL;
	if (!go->bytes)
		return;
	go->table = go_table_of((struct cursor){ go->bytes, size },
				word_at(data, first + MODULE_TEXT));
	for (size_t i = MODULE_FIRST_CANDIDATE; i < MODULE_WORDS; i++) {
		go->function_data = word_at(data, first + i);
		if (has_sound_calls(go))
			return;
	}
	go->function_data = 0;
}

struct go_binary *go_binary_open(const struct binary *binary)
{
	struct go_binary *go = g_new0(struct go_binary, 1);
	struct data data = read_data(binary);
	size_t index = 0;

	go->binary = binary;
	while (index < data.count && !begins_module(binary, &data, index))
		index++;
	if (index < data.count)
		read_module(go, &data, index);
	g_free(data.bytes);
	return go;
}

void go_binary_close(struct go_binary *go)
{
	g_free(go->bytes);
	g_free(go);
}

static struct source_frame frame_at(const struct go_table *table,
				    const struct go_function *function,
				    u64 address, s32 call, const char *name)
{
	s32 line = go_table_value(table, function, GO_LINE, address);

	/* The top bit keeps these keys apart from DWARF's, which are pointers. */
	return (struct source_frame){
		1ULL << 63 | (function->start - table->text) << 31 |
			((u32)call + 1),
		name, go_table_file(table, function, address), MAX(line, 0)
	};
}

u32 go_binary_frames_at(const struct go_binary *go, u64 address,
			struct source_frame *ret)
{
	const struct go_table *table = &go->table;
	struct source_frame *first = ret + SOURCE_FRAMES_MAX;
	struct go_inlined_call call;
	struct go_function function;
	u32 count;
	s32 index;

	if (!go_table_find(table, address, &function) ||
	    !function.sequences[GO_LINE])
		return 0;
	while ((index = go_table_value(table, &function, GO_INLINED_CALL,
				       address)) >= 0) {
		if (first == ret + 1 ||
		    !read_call(go, &function, index, &call)) {
			*ret = frame_at(table, &function, function.start, -1,
					function.name);
			ret->line = 0;
			return 1;
		}
		*--first =
			frame_at(table, &function, address, index, call.name);
		address = call.site;
	}
	*--first = frame_at(table, &function, address, -1, function.name);
	count = ret + SOURCE_FRAMES_MAX - first;
	memmove(ret, first, count * sizeof(*ret));
	return count;
}
