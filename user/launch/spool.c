// SPDX-License-Identifier: GPL-2.0-only
/*
 * The path that programs get ends in a random name, so the path leads nowhere once the directory
 * has been moved, even if another recording then uses the same output. In a shared spool that name
 * is also a secret.
 */

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/lock.h"
#include "base/remove.h"
#include "base/types.h"
#include "launch/spool.h"
#include "protocol/spool.h"

void spool_init(struct spool *spool, const char *parent)
{
	g_autofree char *cwd = g_get_current_dir();
	g_autofree char *name =
		g_strdup_printf(".%08x%08x", g_random_int(), g_random_int());

	*spool = SPOOL_NONE;
	spool->path = g_build_filename(g_path_is_absolute(parent) ? "/" : cwd,
				       parent, SPOOL_NAME, name, NULL);
}

static int open_up(const struct folder *outer, const char *name,
		   const struct spool *spool)
{
	return fchmod(spool->lock, 0644) ||
			       fchmodat(outer->fd, name, S_ISVTX | 0733, 0) ||
			       fchmodat(outer->fd, ".", 0711, 0) ?
		       -1 :
		       0;
}

/*
 * In a private spool the random name is a symbolic link to ".", so the files are at the top level.
 * On a file system without links, the name is a subdirectory.
 */
int spool_create(struct spool *spool, const struct folder *parent,
		 bool is_shared)
{
	const char *name = strrchr(spool->path, '/') + 1;
	auto_folder outer = FOLDER_NONE;

	if (folder_make(&outer, parent, SPOOL_NAME))
		return -1;
	if (!is_shared && !symlinkat(".", outer.fd, name)) {
		spool->folder = outer;
		outer = FOLDER_NONE;
	} else if (folder_make(&spool->folder, &outer, name)) {
		return -1;
	}
	spool->lock =
		lock_take(spool->folder.fd, SPOOL_LOCK_NAME, O_RDWR | O_CREAT);
	if (spool->lock < 0)
		return -1;
	return is_shared ? open_up(&outer, name, spool) : 0;
}

void spool_unlock(struct spool *spool)
{
	if (spool->lock >= 0)
		mkdirat(spool->folder.fd, SPOOL_OVER_NAME, 0700);
	lock_release(&spool->lock);
}

void spool_remove(struct spool *spool, const struct folder *parent)
{
	spool_unlock(spool);
	if (spool->folder.path)
		remove_tree(parent->fd, SPOOL_NAME);
	folder_close(&spool->folder);
}

void spool_exit(struct spool *spool)
{
	spool_unlock(spool);
	folder_close(&spool->folder);
	g_free(spool->path);
}

int spools_find(struct spools spools, const char *name, int fd)
{
	for (size_t i = 0; i < ARRAY_SIZE(spools.fds); i++) {
		if (folder_has(spools.fds[i], name, fd))
			return spools.fds[i];
	}
	return -1;
}
