// SPDX-License-Identifier: GPL-2.0-only

#include <pthread.h>
#include <unistd.h>

#include "base/interrupt.h"
#include "base/pages.h"
#include "base/search.h"
#include "capture/images/images.h"
#include "capture/images/open-images.h"
#include "capture/images/stand-in.h"
#include "journal/record.h"
#include "process/mapped-file.h"
#include "symbols/binary.h"
#include "unwind/cfi.h"

#define IMAGE_VDSO (JOURNAL_IMAGE_KERNEL + 1)
#define SEEN_BITS 17
/* In a series, this much memory is spent on inflated debug files. glibc's takes 10 MB. */
#define DEBUG_FILES_MAX (16U << 20)
#define LAYOUT_KERNEL UINT64_MAX

/* A cache entry for an address whose symbol has been looked up already. */
struct seen {
	u64 layout;
	u64 addr;
};

struct images {
	GPtrArray *by_id;
	GQueue free_ids; /* the indexes at which @by_id has NULL */
	GHashTable *by_inode;
	GHashTable *watched; /* the set of images that processes may still map */
	guint watched_max; /* beyond this size, the set is thinned out */
	struct kernel_symbols *kernel; /* or NULL */
	struct seen *seen;
	struct open_images open; /* the open images among @by_inode */
	find_image_fn *find; /* for the images of images_add() */
	void *find_context;
	u32 scopes; /* in the journal so far */
	/* Guards the images and @open while stacks are walked on several threads */
	pthread_mutex_t lock;
};

static struct image *add_image(struct images *images, int fd)
{
	u32 id = GPOINTER_TO_UINT(g_queue_pop_head(&images->free_ids)) ?:
			 images->by_id->len;

	if (id == images->by_id->len)
		g_ptr_array_add(images->by_id, NULL);
	images->by_id->pdata[id] = image_create(id, fd);
	return images->by_id->pdata[id];
}

struct images *images_create(void)
{
	struct images *images = g_new0(struct images, 1);

	images->by_id =
		g_ptr_array_new_with_free_func((GDestroyNotify)image_destroy);
	pthread_mutex_init(&images->lock, NULL);
	open_images_init(&images->open);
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
	open_images_exit(&images->open);
	g_queue_clear(&images->free_ids);
	images_set_kernel(images, NULL);
	g_aligned_free(images->seen);
	g_free(images);
}

u32 images_add(struct images *images, const struct journal_mmap *map,
	       const struct journal_build_id *id, find_image_fn *find,
	       void *context)
{
	struct image *image = add_image(images, -1);

	image->path = g_strdup(map->path);
	image->inode = map->inode;
	image->defers_symbols = true;
	image->is_closed = true;
	if (id)
		image->fingerprint.build_id = *id;
	images->find = find;
	images->find_context = context;
	return image->id;
}

static void find_imported(struct images *images, struct image *image)
{
	const struct journal_build_id *id = &image->fingerprint.build_id;
	int fd = images->find(images->find_context, image->path,
			      id->size ? id : NULL, image->inode);

	if (fd >= 0)
		image_attach(image, fd);
	image->is_closed = false;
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

static gboolean is_unmapped(void *key, void *image, void *is_mapped)
{
	return !((bool *)is_mapped)[((struct image *)image)->id];
}

/*
 * Stops watching unmapped images. Returns an array, by image id, of whether any process maps the
 * image.
 */
static bool *watch_only_mapped(struct images *images,
			       const struct processes *processes)
{
	bool *is_mapped =
		processes_find_mapped(processes, images->by_id->len, true);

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
		if (!image->symtab || !image->is_elf ||
		    image_is_readable(image))
			continue;
		image->is_rewritten = true;
		g_hash_table_iter_remove(&iter);
		found(context, image->id, image->path);
	}
}

void images_close_surplus(struct images *images,
			  const struct processes *processes,
			  struct journal_writer *journal, u64 time)
{
	g_autoptr(GPtrArray) surplus = NULL;

	if (!open_images_are_due(&images->open, time))
		return;
	surplus = open_images_take_surplus(&images->open, images->by_id,
					   processes, time);
	for (guint i = 0; i < surplus->len; i++) {
		image_write_source_lines(surplus->pdata[i], time,
					 &images->scopes, journal);
		image_close(surplus->pdata[i]);
	}
}

static struct image *open_image(struct images *images, const struct view *view,
				const struct journal_mmap *map)
{
	g_autofree char *key =
		g_strdup_printf("%llx:%llx", map->device, map->inode);
	struct image *image = g_hash_table_lookup(images->by_inode, key);
	bool is_stand_in = false;
	int fd;

	if (image && image_is_readable(image))
		return image;

	/* A JIT may map a deleted file of its own very often, and each try at a stand-in reads all mappings. */
	if (image && image->unreadable_in == map->pid)
		fd = mapped_file_open(view, map);
	else
		fd = stand_in_or_file_open(view, map, &is_stand_in);
	if (image && fd < 0)
		image->unreadable_in = map->pid;
	if (image && image->fd < 0 && !image->is_closed && fd < 0)
		return image;

	if (!image || !image_reopen(image, fd)) {
		image = add_image(images, fd);
		image->path = g_strdup(map->path);
		image->device = map->device;
		image->inode = map->inode;
		g_hash_table_insert(images->by_inode, g_steal_pointer(&key),
				    image);
	}
	image->is_stand_in = is_stand_in;
	if (fd >= 0)
		g_ptr_array_add(images->open.images, image);
	return image;
}

/* An image that cannot be opened again is treated like a file that could never be opened. */
struct image *images_open(struct images *images, const struct process *process,
			  const struct mapping *map)
{
	struct image *image = images->by_id->pdata[map->image];
	struct journal_mmap head = { .pid = process->pid,
				     .start = map->start,
				     .size = map->end - map->start,
				     .device = image->device,
				     .inode = image->inode };
	g_autofree struct journal_mmap *record = NULL;
	int fd;

	if (image->is_closed && image->defers_symbols)
		find_imported(images, image);
	if (!image->is_closed)
		return image;
	record = record_with_text(&head, sizeof(head), image->path);
	fd = stand_in_or_file_open(&process->view, record, &image->is_stand_in);
	if (image_reopen(image, fd)) {
		g_ptr_array_add(images->open.images, image);
		return image;
	}
	if (fd >= 0)
		close(fd);
	if (!process_has_exited(process))
		mapped_files_note_running_out();
	image->is_closed = false;
	image->fingerprint.build_id.size = 0;
	return image;
}

/* Returns the number of the image that @map maps. */
u32 images_identify(struct images *images, const struct view *view,
		    const struct journal_mmap *map)
{
	struct image *image;

	/* A 32-bit process has a different vDSO, at a low address. */
	if (!strcmp(map->path, "[vdso]") && map->start > UINT32_MAX)
		return IMAGE_VDSO;
	if (!mapping_has_file(map))
		return JOURNAL_IMAGE_NONE;

	image = open_image(images, view, map);
	image->last_use = map->record.time;
	g_hash_table_add(images->watched, image);
	return image->id;
}

u64 images_known_since(const struct images *images, u32 id)
{
	const struct image *image = images->by_id->pdata[id];

	return image->is_elf && !image->is_stand_in ?
		       image->fingerprint.change_time :
		       0;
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

static __attribute__((noinline)) void write_symbol(
	struct images *images, struct journal_writer *journal,
	const struct process *process, u64 addr, u64 time)
{
	const struct mapping *map = process_mapping_at(process, addr);

	if (!map || map->image == JOURNAL_IMAGE_NONE)
		return;
	pthread_mutex_lock(&images->lock);
	image_write_symbol(images_open(images, process, map),
			   addr - map->start + map->offset, time, journal);
	pthread_mutex_unlock(&images->lock);
}

void images_write_symbols(struct images *images, struct journal_writer *journal,
			  const struct process *process,
			  const struct jitprof_sample_record *sample)
{
	u32 first = sample->nr_kernel, count = first + sample->nr_user;
	u64 time = sample->record.time, layout = process->layout;

	for (u32 i = 0; images->kernel && i < sample->nr_kernel; i++) {
		if (is_news(images, LAYOUT_KERNEL,
			    sample_frame_addr(sample, i)))
			kernel_symbols_hit(images->kernel,
					   sample_frame_addr(sample, i), time);
	}
	for (u32 i = first; i < count; i++) {
		u64 addr = sample->ips[i] - (i != first);

		if (is_news(images, layout, addr))
			write_symbol(images, journal, process,
				     address_unmarked(addr), time);
	}
}

void images_catch_up(struct images *images, struct journal_writer *journal)
{
	if (images->kernel)
		kernel_symbols_write(images->kernel, journal, false);
}

static void write_deferred_symbols(struct images *images,
				   struct journal_writer *journal, u64 time)
{
	for (u32 id = 0; id < images->by_id->len && !interrupted(); id++) {
		if (images->by_id->pdata[id])
			image_write_deferred_symbols(images->by_id->pdata[id],
						     time, journal);
	}
}

/* DWARF is slow to read, so the source lines of the files that are still open are read only now. */
static void write_source_lines(struct images *images,
			       struct journal_writer *journal, u64 time)
{
	for (u32 id = 0; id < images->by_id->len && !interrupted(); id++) {
		if (images->by_id->pdata[id])
			image_write_source_lines(images->by_id->pdata[id], time,
						 &images->scopes, journal);
	}
}

void images_finish(struct images *images, struct journal_writer *journal,
		   u64 time, bool with_lines)
{
	write_deferred_symbols(images, journal, time);
	if (with_lines)
		write_source_lines(images, journal, time);
	if (images->kernel) {
		kernel_symbols_write(images->kernel, journal, true);
		kernel_symbols_withdraw_stale(images->kernel, journal);
	}
}

GPtrArray *images_list_missing(const struct images *images)
{
	GPtrArray *paths = g_ptr_array_new();

	for (u32 id = 0; id < images->by_id->len; id++) {
		const struct image *image = images->by_id->pdata[id];

		if (image && image->hits && image->path && image->fd < 0)
			g_ptr_array_add(paths, image->path);
	}
	return paths;
}

bool images_are_idle(struct images *images)
{
	return !images->kernel || kernel_symbols_are_read(images->kernel);
}

/* A file that samples have hit in one recording is likely to be hit in the next. */
static void keep_debug_files(const GPtrArray *open)
{
	u64 room = DEBUG_FILES_MAX;

	for (guint i = 0; i < open->len; i++)
		room -= ((const struct image *)open->pdata[i])->kept_size;
	for (guint i = 0; i < open->len; i++) {
		struct image *image = open->pdata[i];

		if (!image->hits || image->kept)
			continue;
		image_keep_debug_file(image, room);
		room -= image->kept_size;
	}
}

void images_begin_journal(struct images *images,
			  const struct processes *processes)
{
	g_autofree bool *is_mapped = watch_only_mapped(images, processes);
	GPtrArray *open = images->open.images;

	g_hash_table_foreach_remove(images->by_inode, is_unmapped, is_mapped);
	for (guint i = open->len; i--;) {
		if (is_unmapped(NULL, open->pdata[i], is_mapped))
			g_ptr_array_remove_index_fast(open, i);
	}
	keep_debug_files(open);
	images->scopes = 0;
	for (u32 id = IMAGE_VDSO; id < images->by_id->len; id++) {
		struct image *image = images->by_id->pdata[id];

		if (image && (is_mapped[id] || id == IMAGE_VDSO)) {
			g_clear_pointer(&image->hits, g_hash_table_unref);
		} else if (image) {
			images->by_id->pdata[id] = NULL;
			image_destroy(image);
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

struct function_bounds images_function_at(struct images *images,
					  const struct process *process,
					  const struct mapping *map, u64 addr)
{
	u64 bias = map->start - map->offset;
	struct function_bounds bounds;

	pthread_mutex_lock(&images->lock);
	bounds = cfi_function_at(image_cfi(images_open(images, process, map)),
				 addr - bias);
	pthread_mutex_unlock(&images->lock);
	bounds.start += bias;
	return bounds;
}

const struct rule *images_rule_at(struct images *images,
				  const struct process *process,
				  const struct mapping *map, u64 addr)
{
	const struct rule *rule;

	pthread_mutex_lock(&images->lock);
	rule = cfi_rule_at(image_cfi(images_open(images, process, map)),
			   addr - map->start + map->offset);
	pthread_mutex_unlock(&images->lock);
	return rule;
}

size_t images_read(struct images *images, const struct mapping *map, u64 addr,
		   void *ret, size_t size)
{
	ssize_t got;

	pthread_mutex_lock(&images->lock);
	got = pread(images_fd(images, map->image), ret,
		    MIN(size, map->end - addr),
		    (off_t)(addr - map->start + map->offset));
	pthread_mutex_unlock(&images->lock);
	return MAX(got, 0);
}

void images_trim_rules(struct images *images)
{
	for (u32 id = 0; id < images->by_id->len; id++) {
		const struct image *image = images->by_id->pdata[id];

		if (image && image->cfi)
			cfi_trim(image->cfi);
	}
}
