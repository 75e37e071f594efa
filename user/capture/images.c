// SPDX-License-Identifier: GPL-2.0-only

#include <unistd.h>

#include "capture/images.h"
#include "capture/kallsyms.h"
#include "capture/kernel.h"
#include "capture/mapped-file.h"
#include "journal/record.h"
#include "native/libc-roots.h"
#include "native/places.h"
#include "native/symbols.h"
#include "unwind/cfi.h"

#define IMAGE_VDSO (JOURNAL_IMAGE_KERNEL + 1)

struct image {
	u32 id;
	int fd;
	bool is_libc;
	struct stat opened;
	/* Each is NULL until needed. */
	struct symtab *symtab;
	struct cfi *cfi;
	GHashTable *hits; /* the set of offsets that samples have */
};

struct images {
	GPtrArray *by_id;
	GHashTable *by_inode;
	char *kallsyms; /* or NULL, if the kernel's symbols are unknown */
	bool is_live;
	u64 text_start; /* if not, where its text was */
};

static void destroy_image(void *data)
{
	struct image *image = data;

	g_clear_pointer(&image->cfi, cfi_close);
	g_clear_pointer(&image->hits, g_hash_table_unref);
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
	struct images *images = g_new0(struct images, 1);

	images->by_id = g_ptr_array_new_with_free_func(destroy_image);
	images->by_inode =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	images->kallsyms = g_strdup("/proc/kallsyms");
	images->is_live = true;
	while (images->by_id->len < IMAGE_VDSO)
		add_image(images, -1);
	add_image(images, binary_copy_vdso());
	return images;
}

void images_destroy(struct images *images)
{
	g_hash_table_unref(images->by_inode);
	g_ptr_array_unref(images->by_id);
	g_free(images->kallsyms);
	g_free(images);
}

u32 images_add(struct images *images, int fd, const char *path)
{
	struct image *image = add_image(images, fd);

	image->is_libc = strstr(path, "/libc.so.6");
	return image->id;
}

void images_set_kernel(struct images *images, char *kallsyms, u64 text_start)
{
	g_free(images->kallsyms);
	images->kallsyms = kallsyms;
	images->is_live = false;
	images->text_start = text_start;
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
	u32 id;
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

	id = images_add(images, fd, map->path);
	g_hash_table_insert(images->by_inode, g_steal_pointer(&key),
			    images->by_id->pdata[id]);
	return id;
}

static void read_kernel(const struct images *images, struct symtab *symtab,
			struct journal_writer *journal,
			struct journal_build_id *id)
{
	struct kernel_text text =
		kallsyms_add_symbols(symtab, images->kallsyms ?: "");

	if (images->is_live) {
		kernel_build_id(id);
		kernel_keep_text(journal, "", text.start, text.end - text.start,
				 id->record.time);
		kernel_keep_modules(journal, id->record.time);
	} else if (images->text_start && images->text_start != text.start) {
		kallsyms_relocate(symtab, text, images->text_start);
	}
}

static void read_symbols(const struct images *images, struct image *image,
			 struct journal_writer *journal, u64 time)
{
	struct journal_build_id id = { RECORD_HEAD(id, JOURNAL_BUILD_ID, time),
				       image->id };

	image->symtab = symtab_create();
	image->hits = g_hash_table_new(NULL, NULL);
	if (image->id == JOURNAL_IMAGE_KERNEL) {
		read_kernel(images, image->symtab, journal, &id);
	} else if (is_readable(image)) {
		struct binary binary;

		binary_open(&binary, image->fd);
		symbols_add(image->symtab, &binary);
		binary_close(&binary);
		if (image->id != IMAGE_VDSO)
			elf_build_id(image->fd, &id);
	}
	if (id.size)
		journal_append(journal, &id.record);

	symtab_sort(image->symtab);
	if (image->is_libc)
		libc_roots_add_symbols(image->symtab, &image->opened);
}

static void keep_symbol(const struct images *images, struct image *image,
			struct journal_writer *journal, u64 offset, u64 time)
{
	struct journal_symbol head = {
		.record = RECORD_HEAD(head, JOURNAL_SYMBOL, time),
		.image = image->id,
	};
	struct symbol *symbol;

	if (!image->symtab)
		read_symbols(images, image, journal, time);
	if (!g_hash_table_add(image->hits, GSIZE_TO_POINTER(offset)))
		return;
	symbol = symtab_find(image->symtab, offset);
	if (!symbol || symbol->kept)
		return;

	symbol->kept = true;
	head.start = symbol->start;
	head.size = symbol->size;
	journal_append_text(journal, &head, sizeof(head), symbol->name);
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

			if (!map || map->image == JOURNAL_IMAGE_NONE)
				continue;
			id = map->image;
			addr += map->offset - map->start;
		}
		keep_symbol(images, images->by_id->pdata[id], journal, addr,
			    sample->record.time);
	}
}

/* DWARF is slow to read, so this waits until no more samples come. */
void images_keep_places(struct images *images, struct journal_writer *journal,
			u64 time)
{
	struct journal_place head = { RECORD_HEAD(head, JOURNAL_PLACE, time) };
	struct binary binary;
	u32 scopes = 0;

	for (; head.image < images->by_id->len; head.image++) {
		const struct image *image = images->by_id->pdata[head.image];

		if (!image->hits || !is_readable(image))
			continue;
		binary_open(&binary, image->fd);
		places_keep(&binary, image->hits, head, &scopes, journal);
		binary_close(&binary);
	}
}

int images_fd(const struct images *images, u32 id)
{
	return ((const struct image *)images->by_id->pdata[id])->fd;
}

const struct rule *images_rule_at(struct images *images, u32 id, u64 offset)
{
	struct image *image = images->by_id->pdata[id];

	if (!image->cfi)
		image->cfi = cfi_open(is_readable(image) ? image->fd : -1);
	return cfi_rule_at(image->cfi, offset);
}
