// SPDX-License-Identifier: GPL-2.0-only

#include <elf.h>
#include <sys/mman.h>
#include <unistd.h>

#include "process/loaded-copy.h"
#include "process/memory.h"
#include "process/proc.h"

#define COPY_MAX (512U << 20)
#define SEGMENTS_MAX 64
#define TRIES_MAX 16
#define CHUNK_SIZE (1U << 16)

/* An address at which the process has the file, and where the file's start would be by that. */
struct place {
	u64 start;
	u64 origin;
	bool is_executable;
};

struct search {
	const struct journal_mmap *map;
	GArray *places;
	bool has_map;
};

struct copying {
	struct process_memory memory;
	int fd;
	u64 bias;
	Elf64_Ehdr header;
	Elf64_Phdr segments[SEGMENTS_MAX];
};

static void note_mapping(void *context, struct journal_mmap *each,
			 bool is_executable)
{
	struct place place = { each->start, each->start - each->offset,
			       is_executable };
	struct search *search = context;
	const struct journal_mmap *map = search->map;

	if (each->inode != map->inode)
		return;
	g_array_append_val(search->places, place);
	search->has_map |= is_executable &&
			   each->start < map->start + map->size &&
			   map->start < each->start + each->size &&
			   place.origin == map->start - map->offset;
}

/* Returns the places of @map's file, or none unless the process still has @map. */
static GArray *find_places(const struct journal_mmap *map)
{
	struct search search = { map, g_array_new(FALSE, FALSE,
						  sizeof(struct place)) };

	proc_for_each_mapping((pid_t)map->pid, note_mapping, &search);
	if (!search.has_map)
		g_array_set_size(search.places, 0);
	return search.places;
}

static bool read_exactly(struct copying *copying, u64 addr, void *ret,
			 size_t size)
{
	return process_memory_read(&copying->memory, addr, ret, size) == size;
}

static bool read_headers(struct copying *copying, u64 addr)
{
	Elf64_Ehdr *header = &copying->header;

	if (!read_exactly(copying, addr, header, sizeof(*header)) ||
	    memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
	    header->e_ident[EI_CLASS] != ELFCLASS64 ||
	    header->e_phnum > SEGMENTS_MAX ||
	    !read_exactly(copying, addr + header->e_phoff, copying->segments,
			  header->e_phnum * sizeof(Elf64_Phdr)))
		return false;
	for (u32 i = 0; i < header->e_phnum; i++) {
		const Elf64_Phdr *segment = &copying->segments[i];

		if (segment->p_type == PT_LOAD) {
			copying->bias =
				addr + segment->p_offset - segment->p_vaddr;
			return true;
		}
	}
	return false;
}

/* glibc's loader has added the bias to the addresses in the dynamic segment. */
static void restore_addresses(Elf64_Dyn *entries, size_t size, u64 bias)
{
	for (size_t i = 0; i < size / sizeof(*entries); i++) {
		s64 tag = entries[i].d_tag;

		if ((tag == DT_SYMTAB || tag == DT_STRTAB || tag == DT_HASH ||
		     tag == DT_GNU_HASH) &&
		    entries[i].d_un.d_ptr >= bias)
			entries[i].d_un.d_ptr -= bias;
	}
}

static bool copy_segment(struct copying *copying, const Elf64_Phdr *segment)
{
	Elf64_Dyn chunk[CHUNK_SIZE / sizeof(Elf64_Dyn)];

	for (u64 done = 0; done < segment->p_filesz; done += CHUNK_SIZE) {
		size_t size = MIN(segment->p_filesz - done, CHUNK_SIZE);

		if (!read_exactly(copying,
				  copying->bias + segment->p_vaddr + done,
				  chunk, size))
			return false;
		if (segment->p_type == PT_DYNAMIC)
			restore_addresses(chunk, size, copying->bias);
		if (pwrite(copying->fd, chunk, size,
			   (off_t)(segment->p_offset + done)) != (ssize_t)size)
			return false;
	}
	return true;
}

static bool copy_segments(struct copying *copying, u32 type)
{
	u64 left = COPY_MAX;

	for (u32 i = 0; i < copying->header.e_phnum; i++) {
		const Elf64_Phdr *segment = &copying->segments[i];

		if (segment->p_type != type)
			continue;
		if (segment->p_filesz > left || segment->p_offset > COPY_MAX ||
		    !copy_segment(copying, segment))
			return false;
		left -= segment->p_filesz;
	}
	return true;
}

static bool copy_all(struct copying *copying)
{
	Elf64_Ehdr header = copying->header;

	header.e_shoff = 0;
	header.e_shnum = 0;
	header.e_shstrndx = SHN_UNDEF;
	return copy_segments(copying, PT_LOAD) &&
	       copy_segments(copying, PT_DYNAMIC) &&
	       pwrite(copying->fd, &header, sizeof(header), 0) ==
		       sizeof(header);
}

/*
 * A process may also map the file as data, or map some of its code a second time, as V8 does. The loader's
 * mapping is the one whose code is where the headers say.
 */
static bool is_loaded(const struct copying *copying, const GArray *places)
{
	const struct place *all = (const void *)places->data;

	for (u32 i = 0; i < copying->header.e_phnum; i++) {
		const Elf64_Phdr *code = &copying->segments[i];

		for (guint j = 0; code->p_type == PT_LOAD &&
				  code->p_flags & PF_X && j < places->len;
		     j++) {
			if (all[j].is_executable &&
			    all[j].origin == copying->bias + code->p_vaddr -
						     code->p_offset)
				return true;
		}
	}
	return false;
}

static bool find_headers(struct copying *copying, const GArray *places)
{
	const struct place *all = (const void *)places->data;

	for (guint i = 0, tries = 0; i < places->len && tries < TRIES_MAX;
	     i++) {
		if (all[i].start != all[i].origin)
			continue;
		if (read_headers(copying, all[i].start) &&
		    is_loaded(copying, places))
			return true;
		tries++;
	}
	return false;
}

/* The mappings are looked up again at the end, since the process may have unloaded the library. */
int loaded_copy_make(const struct journal_mmap *map)
{
	g_autoptr(GArray) before = find_places(map);
	g_autoptr(GArray) after = NULL;
	struct copying copying = { .fd = -1 };

	process_memory_init(&copying.memory, map->pid);
	if (find_headers(&copying, before))
		copying.fd = memfd_create("loaded", MFD_CLOEXEC);
	if (copying.fd >= 0 && copy_all(&copying))
		after = find_places(map);
	if (copying.fd >= 0 && !(after && is_loaded(&copying, after))) {
		close(copying.fd);
		copying.fd = -1;
	}
	process_memory_exit(&copying.memory);
	return copying.fd;
}
