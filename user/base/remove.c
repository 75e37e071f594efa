// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/folder.h"
#include "base/remove.h"

#define DEPTH_MAX 64

/* NOLINTNEXTLINE(misc-no-recursion): the depth is limited. */
static int remove_below(int dir, const char *name, dev_t device, int depth)
{
	int fd = openat(dir, name,
			O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	g_autoptr(GPtrArray) names = NULL;
	struct stat st;

	if (fd < 0)
		return errno == ENOTDIR ? unlinkat(dir, name, 0) : -1;
	if (!fstat(fd, &st) && (!depth || st.st_dev == device) &&
	    depth < DEPTH_MAX)
		names = folder_list(fd);
	for (guint i = 0; names && i < names->len; i++)
		remove_below(fd, names->pdata[i], st.st_dev, depth + 1);
	close(fd);
	return unlinkat(dir, name, AT_REMOVEDIR);
}

int remove_tree(int dir, const char *name)
{
	return remove_below(dir, name, 0, 0);
}
