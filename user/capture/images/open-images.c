// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/folder.h"
#include "base/search.h"
#include "capture/images/open-images.h"

#define BUDGET_MIN 8
#define BUDGET_MAX 4096
#define IDLE_MAX 64
#define IDLE_TIME_MAX (60 * NSEC_PER_SEC)
#define INTERVAL NSEC_PER_SEC

void open_images_init(struct open_images *open)
{
	*open = (struct open_images){ g_ptr_array_new() };
}

void open_images_exit(struct open_images *open)
{
	g_ptr_array_unref(open->images);
}

/*
 * Images may use half of the descriptors that are free once the counters are open. Jitdumps, debug
 * files and containers need the other half.
 */
static guint find_budget(void)
{
	auto_folder fds = FOLDER_NONE;
	g_autoptr(GPtrArray) used = NULL;
	struct rlimit limit = { 0 };

	getrlimit(RLIMIT_NOFILE, &limit);
	folder_open(&fds, "/proc/self/fd");
	used = folder_list(fds.fd);
	return CLAMP((limit.rlim_cur - MIN(limit.rlim_cur, used->len)) / 2,
		     BUDGET_MIN, BUDGET_MAX);
}

bool open_images_are_due(const struct open_images *open, u64 time)
{
	return open->images->len >= open->due_length || time >= open->due_time;
}

static int latest_first(const void *a, const void *b)
{
	return COMPARE((*(struct image *const *)b)->last_use,
		       (*(struct image *const *)a)->last_use);
}

static bool is_in_use(const struct image *image)
{
	return image->symtab || image->cfi;
}

/* Returns the id of the file's mount, or 0 if the id is unknown. */
static u64 mount_of(int dir, const char *path)
{
	struct statx st = { 0 };

	statx(dir, path, AT_EMPTY_PATH, STATX_MNT_ID, &st);
	return st.stx_mnt_id;
}

/*
 * An open file keeps its mount busy. Mount ids are compared because a bind mount has the same
 * device as its source.
 */
static bool may_be_unmounted(const struct image *image)
{
	u64 mount = mount_of(image->fd, "");

	return !mount || (mount != mount_of(AT_FDCWD, "/usr") &&
			  mount != mount_of(AT_FDCWD, ""));
}

/*
 * @kept counts the earlier images that stay open, and @idle counts the unmapped images among them.
 */
static bool stays(const struct open_images *open, struct image *image,
		  bool is_mapped, u64 time, guint kept, guint *idle)
{
	if (is_mapped)
		return is_in_use(image) || kept < open->budget / 4 * 3;
	return is_in_use(image) && time < image->last_use + IDLE_TIME_MAX &&
	       !image_is_deleted(image) && !may_be_unmounted(image) &&
	       ++*idle <= MIN(IDLE_MAX, open->budget / 4);
}

GPtrArray *open_images_take_surplus(struct open_images *open,
				    const GPtrArray *by_id,
				    const struct processes *processes, u64 time)
{
	GPtrArray *surplus = g_ptr_array_new(), *all = open->images;
	g_autofree bool *is_mapped =
		processes_find_mapped(processes, by_id->len, false);
	guint kept = 0, idle = 0;

	open->budget = open->budget ?: find_budget();

	g_ptr_array_sort(all, latest_first);
	for (guint i = 0; i < all->len; i++) {
		struct image *image = all->pdata[i];

		if (stays(open, image, is_mapped[image->id], time, kept, &idle))
			all->pdata[kept++] = image;
		else
			g_ptr_array_add(surplus, image);
	}
	g_ptr_array_set_size(all, (int)kept);
	open->due_length = kept + MIN(IDLE_MAX, open->budget / 4);
	open->due_time = time + INTERVAL;
	return surplus;
}
