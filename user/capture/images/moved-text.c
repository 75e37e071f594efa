// SPDX-License-Identifier: GPL-2.0-only
/*
 * The kernel does not report that a library was unloaded, so a JIT may have got a library's addresses. The
 * memory therefore has to hold the file's bytes. The program itself is never unloaded, and needs that proof
 * only as far as its memory can be read and has been filled.
 */

#include <unistd.h>

#include "capture/images/moved-text.h"
#include "journal/record.h"
#include "process/mapped-file.h"
#include "process/memory.h"
#include "process/proc.h"

#define HUGE_PAGE (2ULL << 20)
#define SMALL_PAGE 4096ULL
#define PROBES 16
#define PROBE_SIZE 64

struct search {
	struct images *images;
	const struct process *process;
	const struct journal_mmap *map;
	bool is_live;
	bool is_by_data; /* the file is known by a mapping of its data, which may be one of two segments */
	struct journal_mmap *found;
};

/* A copy that is under way stalls at the edges of pages, so a probe may be filled only in part. */
static bool probe_agrees(const u8 *file, const u8 *memory, bool may_be_unfilled)
{
	for (int i = 0; i < PROBE_SIZE; i++) {
		if (memory[i] != file[i] && (memory[i] || !may_be_unfilled))
			return false;
	}
	return true;
}

/* Whether the file's @size bytes at @offset may be taken for the memory at @addr. */
static bool is_copy(const struct search *search, const struct image *image,
		    u64 offset, u64 addr, u64 size)
{
	bool is_program = image->id == search->process->program &&
			  !search->is_by_data;
	bool is_same = search->is_live || is_program;
	struct process_memory memory;

	process_memory_init(&memory, search->process->pid);
	for (u64 i = 0; search->is_live && is_same && i < PROBES; i++) {
		u8 theirs[PROBE_SIZE] = { 0 }, ours[PROBE_SIZE];
		u64 at = (size - PROBE_SIZE) * i / (PROBES - 1);

		process_memory_read(&memory, addr + at, theirs, PROBE_SIZE);
		is_same = pread(image->fd, ours, PROBE_SIZE,
				(off_t)(offset + at)) == PROBE_SIZE &&
			  probe_agrees(ours, theirs, is_program);
	}
	process_memory_exit(&memory);
	return is_same;
}

/* Huge pages may reach a little beyond the code, which is at @first if the file was loaded as assumed. */
static void try_code(struct search *search, const struct image *image,
		     const GElf_Phdr *code, u64 first)
{
	const struct journal_mmap *map = search->map;
	u64 start = MAX(map->start, first);
	u64 end = MIN(map->start + map->size, first + code->p_filesz);
	u64 offset = code->p_offset + start - first;
	struct journal_mmap head = *map;

	if (search->found || end < start + PROBE_SIZE ||
	    start - map->start >= HUGE_PAGE ||
	    map->start + map->size - end >= HUGE_PAGE ||
	    !is_copy(search, image, offset, start, end - start))
		return;
	head.image = image->id;
	head.start = start & -SMALL_PAGE;
	head.size = (end - head.start + SMALL_PAGE - 1) & -SMALL_PAGE;
	head.offset = offset & -SMALL_PAGE;
	head.device = image->device;
	head.inode = image->inode;
	search->found = record_with_text(&head, sizeof(head), image->path);
}

/* @near is a mapping of a file, which tells where the file was loaded. Two segments may share a page. */
static void try_file(struct search *search, const struct mapping *near)
{
	const struct image *image;
	struct binary binary;
	GElf_Phdr segment;

	if (search->found || !near || near->image == JOURNAL_IMAGE_NONE)
		return;
	image = images_open(search->images, search->process, near);
	binary_open(&binary, image->path ? image->fd : -1);
	for (int i = 0; gelf_getphdr(binary.elf, i, &segment); i++) {
		u64 bias = near->start - near->offset + segment.p_offset -
			   segment.p_vaddr;

		if (segment.p_type != PT_LOAD ||
		    (!search->is_by_data && !(segment.p_flags & PF_X)) ||
		    near->offset + SMALL_PAGE <= segment.p_offset ||
		    near->offset >= segment.p_offset + segment.p_filesz)
			continue;
		for (guint j = 0; j < binary.segments->len; j++) {
			const GElf_Phdr *code =
				&g_array_index(binary.segments, GElf_Phdr, j);

			try_code(search, image, code, bias + code->p_vaddr);
		}
	}
	binary_close(&binary);
}

/* Where all of the code was moved before we came, only the file's data is left beside it. */
static void try_data(void *context, struct journal_mmap *each,
		     bool is_executable)
{
	struct search *search = context;
	const struct journal_mmap *map = search->map;

	if (search->found || !mapping_has_file(each) ||
	    (map->start - (each->start + each->size) >= HUGE_PAGE &&
	     each->start - (map->start + map->size) >= HUGE_PAGE))
		return;
	each->record.time = map->record.time;
	try_file(search,
		 &(struct mapping){
			 each->start, each->start + each->size, each->offset,
			 images_identify(search->images, &search->process->view,
					 each) });
}

struct journal_mmap *moved_text_find(struct images *images,
				     const struct process *process,
				     const struct journal_mmap *map,
				     bool is_live)
{
	struct search search = { images, process, map, is_live };

	/* libhugetlbfs keeps the code in a file that it has deleted. */
	if ((map->start | map->size) % HUGE_PAGE ||
	    (path_is_file(map->path) && !path_is_deleted(map->path)))
		return NULL;
	try_file(&search, process_mapping_at(process, map->start));
	try_file(&search, process_mapping_at(process, map->start - 1));
	search.is_by_data = true;
	if (!search.found && is_live)
		proc_for_each_mapping((pid_t)process->pid, try_data, &search);
	return search.found;
}
