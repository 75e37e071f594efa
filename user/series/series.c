// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "series/series.h"

GPtrArray *series_surplus(const struct folder *dir, u32 spared, u32 count)
{
	GPtrArray *names = series_list(dir);
	u32 closed = 0, open = 0;

	g_ptr_array_set_size(names,
			     (int)(names->len - MIN(names->len, spared)));
	for (guint i = names->len; i-- && closed < count;) {
		bool is_open = g_str_has_suffix(names->pdata[i], SERIES_OPEN);

		closed += !is_open;
		if (!is_open || ++open <= count)
			g_ptr_array_remove_index(names, i);
	}
	return names;
}

/* A file system that compresses, or that allocates late, has fewer blocks than a file has bytes. */
static u64 size_of_file(int dir, const char *name)
{
	struct stat st;

	return fstatat(dir, name, &st, AT_SYMLINK_NOFOLLOW) ?
		       0 :
		       MAX(st.st_size, st.st_blocks * S_BLKSIZE);
}

static u64 size_of_recording(const struct folder *dir, const char *name)
{
	int fd = openat(dir->fd, name,
			O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	g_autoptr(GPtrArray) files = NULL;
	u64 size = size_of_file(dir->fd, name);

	if (fd < 0)
		return size;
	files = folder_list(fd);
	for (guint i = 0; i < files->len; i++)
		size += size_of_file(fd, files->pdata[i]);
	close(fd);
	return size;
}

GPtrArray *series_oversize(const struct folder *dir, u32 spared, u64 limit,
			   u64 *newest)
{
	GPtrArray *names = series_list(dir);
	u64 closed = 0, open = 0;

	*newest = 0;
	g_ptr_array_set_size(names,
			     (int)(names->len - MIN(names->len, spared)));
	for (guint i = names->len; i--;) {
		bool is_open = g_str_has_suffix(names->pdata[i], SERIES_OPEN);
		u64 size = MAX(size_of_recording(dir, names->pdata[i]), 1);
		u64 *total = is_open ? &open : &closed;
		bool stays = !*total || *total + size <= limit;

		if (!is_open && !stays)
			break;
		if (!is_open && !closed)
			*newest = size;
		*total += size;
		if (stays)
			g_ptr_array_remove_index(names, i);
	}
	return names;
}

u64 series_last_number(const struct folder *dir)
{
	g_autoptr(GPtrArray) names = series_list(dir);

	return names->len ? series_number_of(names->pdata[names->len - 1]) : 0;
}

bool series_is_in(const struct folder *dir)
{
	return series_last_number(dir);
}
