// SPDX-License-Identifier: GPL-2.0-only

#include <unistd.h>

#include "capture/elf.h"
#include "capture/images.h"
#include "capture/kallsyms.h"
#include "capture/libc-roots.h"
#include "capture/mapped-file.h"
#include "journal/record.h"

#define IMAGE_VDSO (JOURNAL_IMAGE_KERNEL + 1)

struct image {
	u32 id;
	int fd;
	bool is_libc;
	struct stat opened;
	struct symtab *symtab; /* NULL until needed */
};

struct images {
	GPtrArray *by_id;
	GHashTable *by_inode;
};

static void destroy_image(void *data)
{
	struct image *image = data;

	if (image->fd >= 0)
		close(image->fd);
	symtab_destroy(image->symtab);
	g_free(image);
}

static struct image *add_image(struct images *images, int fd)
{
	struct image *image = g_new0(struct image, 1);

	image->id = images->by_id->len;
	image->fd = fd;
	if (fd >= 0)
		fstat(fd, &image->opened);
	g_ptr_array_add(images->by_id, image);
	return image;
}

struct images *images_create(void)
{
	struct images *images = g_new(struct images, 1);

	images->by_id = g_ptr_array_new_with_free_func(destroy_image);
	images->by_inode =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	while (images->by_id->len <= IMAGE_VDSO)
		add_image(images, -1);
	return images;
}

void images_destroy(struct images *images)
{
	g_hash_table_unref(images->by_inode);
	g_ptr_array_unref(images->by_id);
	g_free(images);
}

/* False also if the file has been written over since we opened it. */
static bool is_readable(const struct image *image)
{
	struct stat now;

	return image->fd >= 0 && !fstat(image->fd, &now) &&
	       now.st_mtim.tv_sec == image->opened.st_mtim.tv_sec &&
	       now.st_mtim.tv_nsec == image->opened.st_mtim.tv_nsec;
}

/* Returns the number of the image that @map maps. */
u32 images_identify(struct images *images, const struct view *view,
		    const struct journal_mmap *map)
{
	g_autofree char *key = NULL;
	struct image *image;
	int fd;

	/* A 32-bit process has another vDSO, and has it low. */
	if (!strcmp(map->path, "[vdso]") && map->start > UINT32_MAX)
		return IMAGE_VDSO;
	if (!mapping_has_file(map))
		return JOURNAL_IMAGE_NONE;

	key = g_strdup_printf("%llx:%llx", map->device, map->inode);
	image = g_hash_table_lookup(images->by_inode, key);
	if (image && is_readable(image))
		return image->id;

	fd = mapped_file_open(view, map);
	if (image && image->fd < 0 && fd < 0)
		return image->id;

	image = add_image(images, fd);
	image->is_libc = strstr(map->path, "/libc.so.6");
	g_hash_table_insert(images->by_inode, g_steal_pointer(&key), image);
	return image->id;
}

static void read_symbols(struct image *image)
{
	image->symtab = symtab_create();
	if (image->id == JOURNAL_IMAGE_KERNEL)
		kallsyms_add_symbols(image->symtab, "/proc/kallsyms");
	else if (image->id == IMAGE_VDSO)
		elf_add_vdso_symbols(image->symtab);
	else if (is_readable(image))
		elf_add_file_symbols(image->symtab, image->fd);

	symtab_sort(image->symtab);
	if (image->is_libc)
		libc_roots_add_symbols(image->symtab, &image->opened);
}

static void keep_symbol(struct image *image, struct journal_writer *journal,
			u64 offset, u64 time)
{
	struct journal_symbol head = {
		.record = RECORD_HEAD(head, JOURNAL_SYMBOL, time),
		.image = image->id,
	};
	g_autofree struct jitprof_record *record = NULL;
	struct symbol *symbol;

	if (!image->symtab)
		read_symbols(image);
	symbol = symtab_find(image->symtab, offset);
	if (!symbol || symbol->kept)
		return;

	symbol->kept = true;
	head.start = symbol->start;
	head.size = symbol->size;
	record = record_with_text(&head, sizeof(head), symbol->name);
	journal_append(journal, record);
}

void images_keep_symbols(struct images *images, struct journal_writer *journal,
			 const struct process *process,
			 const struct jitprof_sample_record *sample)
{
	for (u32 i = 0; i < (u32)sample->nr_kernel + sample->nr_user; i++) {
		u64 addr = sample_frame_addr(sample, i);
		u32 id = JOURNAL_IMAGE_KERNEL;

		if (i >= sample->nr_kernel) {
			const struct mapping *map =
				process_mapping_at(process, addr);

			if (!map)
				continue;
			id = map->image;
			addr += map->offset - map->start;
		}
		keep_symbol(images->by_id->pdata[id], journal, addr,
			    sample->record.time);
	}
}
