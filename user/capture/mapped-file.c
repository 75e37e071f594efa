// SPDX-License-Identifier: GPL-2.0-only
/* Opening the very file that another process has mapped. */

#include <fcntl.h>
#include <glib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "capture/mapped-file.h"

/* Shared anonymous memory has an inode too, and JITs keep code in it. */
bool mapping_has_file(const struct journal_mmap *map)
{
	static const char *const memory[] = { "/memfd:", "/dev/zero", "/SYSV",
					      "/anon_hugepage" };

	for (size_t i = 0; i < ARRAY_SIZE(memory); i++) {
		if (g_str_has_prefix(map->path, memory[i]))
			return false;
	}
	return map->inode && map->path[0] == '/';
}

/*
 * The path is another user's to choose, so look before opening what may be a
 * device by now. Device numbers differ on btrfs and overlayfs; inodes do not.
 */
static int open_inode(const char *path, u64 inode)
{
	int handle = open(path, O_PATH | O_CLOEXEC), fd = -1;
	struct stat st;

	if (handle < 0)
		return -1;
	if (!fstat(handle, &st) && S_ISREG(st.st_mode) && st.st_ino == inode) {
		g_autofree char *self =
			g_strdup_printf("/proc/self/fd/%d", handle);

		fd = open(self, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	}
	close(handle);
	return fd;
}

/* Returns a descriptor, or -1 if the file is out of reach or replaced. */
int mapped_file_open(const struct journal_mmap *map)
{
	/* In a container; deleted, for root; after the process has gone. */
	g_autofree char *in_root =
		g_strdup_printf("/proc/%u/root%s", map->pid, map->path);
	g_autofree char *by_range =
		g_strdup_printf("/proc/%u/map_files/%llx-%llx", map->pid,
				map->start, map->start + map->size);
	const char *paths[] = { in_root, by_range, map->path };
	int fd = -1;

	for (size_t i = 0; fd < 0 && i < ARRAY_SIZE(paths); i++)
		fd = open_inode(paths[i], map->inode);
	return fd;
}
