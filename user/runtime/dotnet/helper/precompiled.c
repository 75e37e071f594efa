// SPDX-License-Identifier: GPL-2.0-only

#include <unistd.h>

#include "base/search.h"
#include "process/mapped-file.h"
#include "process/proc.h"
#include "runtime/dotnet/helper/precompiled.h"

#define PE_HEADER_POINTER 0x3c
#define PE_64_BIT 0x20b
/* A ReadyToRun file for Linux has its processor's number XORed with 0x7b79. */
#define MACHINE_X86_64 (0x8664 ^ 0x7b79)
#define SECTIONS_MAX 96
#define TABLE_MAX (64U << 20)
/* Beyond this many bytes, all tables are forgotten, and are read again when they are needed. */
#define HELD_MAX (128U << 20)

struct pe_header {
	char signature[4];
	u16 machine;
	u16 nr_sections;
	u8 unused[12];
	u16 optional_size; /* from @magic to the sections */
	u16 characteristics;
	u16 magic;
	u8 unused_too[134];
	u32 table_rva; /* of the exception directory */
	u32 table_size;
};

struct pe_section {
	char name[8];
	u32 memory_size;
	u32 rva;
	u32 file_size;
	u32 offset;
	u8 unused[12];
	u32 flags;
};

#define SECTION_IS_EXECUTABLE 0x20000000

struct pe_function {
	u32 start;
	u32 end;
	u32 unwind_data;
};

struct section {
	u64 start;
	u64 end;
	u64 base; /* of the image */
	GBytes *table; /* or NULL */
};

static void release_section(void *section)
{
	g_bytes_unref(((struct section *)section)->table);
}

/* Sections are replaced whole, and so are never duplicated. */
static const struct range_ops section_ops = { sizeof(struct section),
					      .release = release_section };

void precompiled_init(struct precompiled *all, pid_t pid,
		      const struct view *view)
{
	*all = (struct precompiled){ pid, view };
	range_map_init(&all->sections, &section_ops);
}

void precompiled_forget(struct precompiled *all)
{
	range_map_clear(&all->sections);
	all->held = 0;
}

void precompiled_exit(struct precompiled *all)
{
	precompiled_forget(all);
}

static bool read_at(int fd, void *ret, size_t size, u64 offset)
{
	return pread(fd, ret, size, (off_t)offset) == (ssize_t)size;
}

static GBytes *read_range(int fd, const struct pe_section *section, u32 rva,
			  u32 size)
{
	g_autofree void *bytes = g_malloc(size);

	return read_at(fd, bytes, size,
		       (u64)section->offset + (rva - section->rva)) ?
		       g_bytes_new_take(g_steal_pointer(&bytes), size) :
		       NULL;
}

GBytes *precompiled_read_table(int fd, u64 offset, u32 *rva)
{
	const struct pe_section *code = NULL, *data = NULL;
	struct pe_section sections[SECTIONS_MAX];
	struct pe_header pe;
	u32 at;

	if (!read_at(fd, &at, sizeof(at), PE_HEADER_POINTER) ||
	    !read_at(fd, &pe, sizeof(pe), at) ||
	    memcmp(pe.signature, "PE\0", 4) != 0 || pe.magic != PE_64_BIT ||
	    pe.machine != MACHINE_X86_64 || pe.nr_sections > SECTIONS_MAX ||
	    pe.table_size > TABLE_MAX ||
	    !read_at(fd, sections, sizeof(*sections) * pe.nr_sections,
		     at + offsetof(struct pe_header, magic) + pe.optional_size))
		return NULL;

	for (u32 i = 0; i < pe.nr_sections; i++) {
		if (sections[i].flags & SECTION_IS_EXECUTABLE &&
		    offset - sections[i].offset < sections[i].file_size)
			code = &sections[i];
		if (pe.table_rva - sections[i].rva < sections[i].file_size)
			data = &sections[i];
	}
	if (!code || !data)
		return NULL;
	*rva = code->rva + (offset - code->offset);
	return read_range(fd, data, pe.table_rva, pe.table_size);
}

struct search {
	struct precompiled *all;
	u64 addr;
};

static void consider_mapping(void *context, struct jitprof_record *record)
{
	const struct journal_mmap *map = (const void *)record;
	const struct search *search = context;
	struct section section;
	size_t size;
	u32 rva = 0;
	int fd;

	if (record->type != JOURNAL_MMAP ||
	    search->addr - map->start >= map->size)
		return;

	section = (struct section){ map->start, map->start + map->size };
	fd = mapping_has_file(map) ? mapped_file_open(search->all->view, map) :
				     -1;
	if (fd >= 0) {
		section.table = precompiled_read_table(
			fd, map->offset + (search->addr - map->start), &rva);
		close(fd);
	}
	section.base = search->addr - rva;
	size = section.table ? g_bytes_get_size(section.table) : 0;
	if (search->all->held + size > HELD_MAX)
		precompiled_forget(search->all);
	search->all->held += size;
	range_map_replace(&search->all->sections, &section);
}

u32 precompiled_size(struct precompiled *all, u64 addr)
{
	const struct section *section = range_map_find(&all->sections, addr);
	const struct pe_function *table, *found;
	size_t size, begun;
	u64 rva;

	if (!section) {
		proc_describe(all->pid, 0, consider_mapping,
			      &(struct search){ all, addr });
		section = range_map_find(&all->sections, addr);
	}
	if (!section || !section->table)
		return 0;

	rva = addr - section->base;
	table = g_bytes_get_data(section->table, &size);
	begun = COUNT_UP_TO(size / sizeof(*table), i, table[i].start, rva);
	found = begun ? &table[begun - 1] : NULL;
	return found && found->start == rva &&
			       (u64)found->end - rva <= section->end - addr ?
		       found->end - found->start :
		       0;
}
