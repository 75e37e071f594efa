// SPDX-License-Identifier: GPL-2.0-only

#include <unistd.h>

#include "capture/images/stand-in.h"
#include "process/loaded-copy.h"
#include "symbols/elf-file.h"

/* Takes over @copy. An upgrade often replaces a package's library with an identical one. */
static int prefer_successor(const struct view *view,
			    const struct journal_mmap *map, int copy)
{
	g_autofree char *path = path_before_deletion(map->path);
	struct journal_build_id loaded, found;
	struct stat st;
	int fd = view_open_found(view_find(view, path, 0), &st);
	bool is_same;

	if (fd < 0)
		return copy;
	elf_build_id(copy, &loaded);
	elf_build_id(fd, &found);
	is_same = build_ids_match(&loaded, &found);
	close(is_same ? copy : fd);
	return is_same ? fd : copy;
}

int stand_in_or_file_open(const struct view *view,
			  const struct journal_mmap *map, bool *is_stand_in)
{
	int fd = mapped_file_open(view, map);
	int copy = fd < 0 ? loaded_copy_make(map) : -1;

	*is_stand_in = copy >= 0;
	return copy >= 0 ? prefer_successor(view, map, copy) : fd;
}
