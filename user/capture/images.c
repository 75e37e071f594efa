// SPDX-License-Identifier: GPL-2.0-only

#include <elf.h>
#include <unistd.h>

#include "base/pages.h"
#include "base/search.h"
#include "capture/images.h"
#include "capture/fingerprint.h"
#include "capture/mapped-file.h"
#include "capture/symbol.h"
#include "journal/record.h"
#include "native/libc-roots.h"
#include "native/places.h"
#include "native/symbols.h"
#include "unwind/cfi.h"

#define IMAGE_VDSO (JOURNAL_IMAGE_KERNEL + 1)
#define SEEN_BITS 17
#define LAYOUT_KERNEL UINT64_MAX

struct image {
	u32 id;
	int fd;
	char *path; /* NULL for the kernel, the vDSO and a blank image */
	bool is_elf;
	bool is_rewritten;
	struct fingerprint fingerprint;
	/* Each is NULL until needed. */
	struct symtab *symtab;
	struct cfi *cfi;
	GHashTable *hits; /* the set of offsets that samples have */
};

/* An address that needs nothing more. */
struct seen {
	u64 layout;
	u64 addr;
};

struct images {
	GPtrArray *by_id;
	GQueue free_ids; /* where that has NULL */
	GHashTable *by_inode;
	GHashTable *watched; /* the set of images that processes may still map */
	guint watched_max; /* beyond this size, the set is thinned out */
	struct kernel_symbols *kernel; /* or NULL */
	struct seen *seen;
};

static void destroy_image(void *data)
{
	struct image *image = data;

	if (!image)
		return;
	g_clear_pointer(&image->cfi, cfi_close);
	g_clear_pointer(&image->hits, g_hash_table_unref);
	if (image->fd >= 0)
		close(image->fd);
	symtab_destroy(image->symtab);
	g_free(image->path);
	g_free(image);
}

static bool is_elf(int fd)
{
	char magic[SELFMAG];

	return pread(fd, magic, SELFMAG, 0) == SELFMAG &&
	       !memcmp(magic, ELFMAG, SELFMAG);
}

static struct image *add_image(struct images *images, int fd)
{
	struct image *image = g_new0(struct image, 1);

	image->id = GPOINTER_TO_UINT(g_queue_pop_head(&images->free_ids)) ?:
			    images->by_id->len;
	image->fd = fd;
	image->is_elf = is_elf(fd);
	fingerprint_take(&image->fingerprint, fd);
	if (image->id == images->by_id->len)
		g_ptr_array_add(images->by_id, NULL);
	images->by_id->pdata[image->id] = image;
	return image;
}

struct images *images_create(void)
{
	struct images *images = g_new0(struct images, 1);

	images->by_id = g_ptr_array_new_with_free_func(destroy_image);
	images->by_inode =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	images->watched = g_hash_table_new(NULL, NULL);
	images->seen = pages_alloc_table(sizeof(struct seen) << SEEN_BITS);
	while (images->by_id->len < IMAGE_VDSO)
		add_image(images, -1);
	add_image(images, binary_copy_vdso());
	return images;
}

void images_destroy(struct images *images)
{
	g_hash_table_unref(images->by_inode);
	g_hash_table_unref(images->watched);
	g_ptr_array_unref(images->by_id);
	g_queue_clear(&images->free_ids);
	images_set_kernel(images, NULL);
	g_aligned_free(images->seen);
	g_free(images);
}

u32 images_add(struct images *images, int fd, const char *path,
	       const struct journal_build_id *id)
{
	struct image *image = add_image(images, fd);

	image->path = g_strdup(path);
	if (fd < 0 && id)
		image->fingerprint.build_id = *id;
	return image->id;
}

u32 images_add_blank(struct images *images)
{
	return add_image(images, -1)->id;
}

void images_set_kernel(struct images *images, struct kernel_symbols *kernel)
{
	g_clear_pointer(&images->kernel, kernel_symbols_destroy);
	images->kernel = kernel;
}

/* False also if the file has been written over since we opened it. */
static bool is_readable(struct image *image)
{
	return !image->is_rewritten &&
	       fingerprint_matches(&image->fingerprint, image->fd);
}

static void mark_mapped(void *pid, void *process, void *is_mapped)
{
	const GArray *mappings = ((struct process *)process)->mappings;

	for (guint i = 0; i < mappings->len; i++)
		((bool *)is_mapped)[g_array_index(mappings, struct mapping, i)
					    .image] = true;
}

static gboolean is_unmapped(void *key, void *image, void *is_mapped)
{
	return !((bool *)is_mapped)[((struct image *)image)->id];
}

/* Returns an array that tells of each image whether a process maps it. */
static bool *watch_only_mapped(struct images *images,
			       const struct processes *processes)
{
	bool *is_mapped = g_new0(bool, images->by_id->len);

	g_hash_table_foreach(processes->by_pid, mark_mapped, is_mapped);
	g_hash_table_foreach_remove(images->watched, is_unmapped, is_mapped);
	images->watched_max = 2 * g_hash_table_size(images->watched);
	return is_mapped;
}

void images_find_rewritten(struct images *images,
			   const struct processes *processes,
			   rewritten_fn *found, void *context)
{
	struct image *image;
	GHashTableIter iter;

	if (g_hash_table_size(images->watched) > images->watched_max)
		g_free(watch_only_mapped(images, processes));

	g_hash_table_iter_init(&iter, images->watched);
	while (g_hash_table_iter_next(&iter, (void **)&image, NULL)) {
		/* A file that is no binary may be a JIT's memory, which changes all the time. */
		if (!image->symtab || !image->is_elf || is_readable(image))
			continue;
		image->is_rewritten = true;
		g_hash_table_iter_remove(&iter);
		found(context, image->id, image->path);
	}
}

static struct image *open_image(struct images *images, const struct view *view,
				const struct journal_mmap *map)
{
	g_autofree char *key =
		g_strdup_printf("%llx:%llx", map->device, map->inode);
	struct image *image = g_hash_table_lookup(images->by_inode, key);
	int fd;

	if (image && is_readable(image))
		return image;

	fd = mapped_file_open(view, map);
	if (image && image->fd < 0 && fd < 0)
		return image;

	image = add_image(images, fd);
	image->path = g_strdup(map->path);
	g_hash_table_insert(images->by_inode, g_steal_pointer(&key), image);
	return image;
}

/* Returns the number of the image that @map maps. */
u32 images_identify(struct images *images, const struct view *view,
		    const struct journal_mmap *map)
{
	struct image *image;

	/* A 32-bit process has another vDSO, and has it low. */
	if (!strcmp(map->path, "[vdso]") && map->start > UINT32_MAX)
		return IMAGE_VDSO;
	if (!mapping_has_file(map))
		return JOURNAL_IMAGE_NONE;

	image = open_image(images, view, map);
	g_hash_table_add(images->watched, image);
	return image->id;
}

u64 images_known_since(const struct images *images, u32 id)
{
	const struct image *image = images->by_id->pdata[id];

	return image->is_elf ? image->fingerprint.change_time : 0;
}

static void read_symbols(struct image *image)
{
	image->symtab = symtab_create();
	if (is_readable(image)) {
		struct binary binary;

		binary_open(&binary, image->fd);
		symbols_add(image->symtab, &binary);
		binary_close(&binary);
	}
	symtab_sort(image->symtab);
	if (image->path && strstr(image->path, "/libc.so.6"))
		libc_roots_add_symbols(image->symtab,
				       &image->fingerprint.status);
}

/* At its first hit in a journal. */
static void introduce(struct image *image, struct journal_writer *journal,
		      u64 time)
{
	struct journal_build_id id = image->fingerprint.build_id;

	id.record =
		(struct jitprof_record)RECORD_HEAD(id, JOURNAL_BUILD_ID, time);
	id.image = image->id;

	image->hits = g_hash_table_new(NULL, NULL);
	if (image->symtab)
		symtab_forget_kept(image->symtab);
	else
		read_symbols(image);
	if (image->path && (id.size || image->fd < 0))
		journal_append(journal, &id.record);
}

static void keep_symbol(struct images *images, const struct mapping *map,
			u64 addr, u64 time, struct journal_writer *journal)
{
	struct image *image = images->by_id->pdata[map->image];
	u64 offset = addr - map->start + map->offset;

	if (!image->hits)
		introduce(image, journal, time);
	if (g_hash_table_add(image->hits, GSIZE_TO_POINTER(offset)))
		symbol_keep(symtab_find(image->symtab, offset), image->id, time,
			    journal);
}

static bool is_news(struct images *images, u64 layout, u64 addr)
{
	struct seen *slot =
		&images->seen[hash_bits(addr + (layout << 32), SEEN_BITS)];

	if (slot->addr == addr && slot->layout == layout)
		return false;
	*slot = (struct seen){ layout, addr };
	return true;
}

void images_keep_symbols(struct images *images, struct journal_writer *journal,
			 const struct process *process,
			 const struct jitprof_sample_record *sample)
{
	u32 count = sample->nr_kernel + sample->nr_user;
	u64 time = sample->record.time;

	for (u32 i = 0; images->kernel && i < sample->nr_kernel; i++) {
		if (is_news(images, LAYOUT_KERNEL,
			    sample_frame_addr(sample, i)))
			kernel_symbols_hit(images->kernel,
					   sample_frame_addr(sample, i), time);
	}
	for (u32 i = sample->nr_kernel; i < count; i++) {
		u64 addr = sample_frame_addr(sample, i);
		const struct mapping *map =
			is_news(images, process->layout, addr) ?
				process_mapping_at(process, addr) :
				NULL;

		if (map && map->image != JOURNAL_IMAGE_NONE)
			keep_symbol(images, map, addr, time, journal);
	}
}

void images_catch_up(struct images *images, struct journal_writer *journal)
{
	if (images->kernel)
		kernel_symbols_keep(images->kernel, journal, false);
}

/* DWARF is slow to read, so this waits until no more samples come. */
void images_finish(struct images *images, struct journal_writer *journal,
		   u64 time)
{
	struct journal_place head = { RECORD_HEAD(head, JOURNAL_PLACE, time) };
	struct binary binary;
	u32 scopes = 0;

	for (; head.image < images->by_id->len; head.image++) {
		struct image *image = images->by_id->pdata[head.image];

		if (!image || !image->hits || !is_readable(image))
			continue;
		binary_open(&binary, image->fd);
		places_keep(&binary, image->hits, head, &scopes, journal);
		binary_close(&binary);
	}
	if (images->kernel) {
		kernel_symbols_keep(images->kernel, journal, true);
		kernel_symbols_take_back(images->kernel, journal);
	}
}

bool images_are_settled(struct images *images)
{
	return !images->kernel || kernel_symbols_are_read(images->kernel);
}

void images_renew(struct images *images, const struct processes *processes)
{
	g_autofree bool *is_mapped = watch_only_mapped(images, processes);

	g_hash_table_foreach_remove(images->by_inode, is_unmapped, is_mapped);
	for (u32 id = IMAGE_VDSO; id < images->by_id->len; id++) {
		struct image *image = images->by_id->pdata[id];

		if (image && (is_mapped[id] || id == IMAGE_VDSO)) {
			g_clear_pointer(&image->hits, g_hash_table_unref);
		} else if (image) {
			g_clear_pointer(&images->by_id->pdata[id],
					destroy_image);
			g_queue_push_tail(&images->free_ids,
					  GUINT_TO_POINTER(id));
		}
	}
	memset(images->seen, 0, sizeof(struct seen) << SEEN_BITS);
	if (images->kernel)
		images->kernel = kernel_symbols_renew(images->kernel);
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
