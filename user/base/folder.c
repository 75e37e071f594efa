// SPDX-License-Identifier: GPL-2.0-only

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/folder.h"
#include "base/same-file.h"

int folder_open(struct folder *folder, const char *path)
{
	folder->path = g_strdup(path);
	folder->fd = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	return folder->fd < 0 ? -1 : 0;
}

/* The directory is private, since a recording holds the programs' code and addresses. */
int folder_make(struct folder *folder, const struct folder *parent,
		const char *name)
{
	int dir = parent ? parent->fd : AT_FDCWD;

	folder->path = parent ? folder_path_of(parent, name) : g_strdup(name);
	folder->fd = -1;
	if (!mkdirat(dir, name, 0700))
		folder->fd =
			openat(dir, name,
			       O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	return folder->fd < 0 ? -1 : 0;
}

void folder_close(struct folder *folder)
{
	if (folder->fd >= 0)
		close(folder->fd);
	g_free(folder->path);
	*folder = FOLDER_NONE;
}

char *folder_path_of(const struct folder *folder, const char *name)
{
	return g_build_filename(folder->path, name, NULL);
}

GPtrArray *folder_list(int fd)
{
	GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
	struct dirent **entries = NULL;
	int count = scandirat(fd, ".", &entries, NULL, NULL);

	for (int i = 0; i < count; i++) {
		const char *name = entries[i]->d_name;

		if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
			g_ptr_array_add(names, g_strdup(name));
		free(entries[i]);
	}
	free(entries);
	return names;
}

bool folder_has(int dir, const char *name, int fd)
{
	struct stat named, opened;

	return !fstatat(dir, name, &named, 0) && !fstat(fd, &opened) &&
	       is_same_file(&named, &opened);
}

static char *present_path(const struct folder *folder)
{
	g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", folder->fd);

	return g_file_read_link(link, NULL);
}

/*
 * Not every file system gives a removed directory a link count of 0. A network file system may
 * mark a path as deleted although the path still leads to the directory.
 */
bool folder_is_removed(const struct folder *folder)
{
	g_autofree char *path = present_path(folder);

	return path && g_str_has_suffix(path, " (deleted)") &&
	       !folder_has(AT_FDCWD, path, folder->fd) &&
	       !folder_has(AT_FDCWD, folder->path, folder->fd);
}

bool folder_follow_move(struct folder *folder)
{
	g_autofree char *path = present_path(folder);

	if (!path || folder_has(AT_FDCWD, folder->path, folder->fd) ||
	    !folder_has(AT_FDCWD, path, folder->fd))
		return false;
	g_free(folder->path);
	folder->path = g_steal_pointer(&path);
	return true;
}
