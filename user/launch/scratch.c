// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/lock.h"
#include "base/remove.h"
#include "base/types.h"
#include "launch/scratch.h"
#include "process/ledger.h"

#define PREFIX ".jitprof-run-"
#define LEDGER_NAME "ledger"

static const char *const parents[] = { "/tmp", "/var/tmp", "/dev/shm" };

/* A jitdump must be mapped executable, so a noexec file system will not do. */
static bool make_in(struct scratch *scratch, const char *parent)
{
	g_autofree char *path = g_strdup_printf("%s/" PREFIX "XXXXXX", parent);
	struct statvfs fs;

	return !statvfs(parent, &fs) && !(fs.f_flag & ST_NOEXEC) &&
	       g_mkdtemp(path) && !folder_open(&scratch->folder, path);
}

/*
 * The ledger is created after the lock is taken, so an unlocked directory with a ledger is
 * abandoned.
 */
void scratch_create(struct scratch *scratch, bool for_command)
{
	for (size_t i = 0;
	     i < ARRAY_SIZE(parents) && !make_in(scratch, parents[i]); i++)
		folder_close(&scratch->folder);
	scratch->lock = lock_take(scratch->folder.fd, ".", O_RDONLY);
	if (scratch->lock < 0 ||
	    folder_make(&scratch->ledger, &scratch->folder, LEDGER_NAME) ||
	    !for_command)
		return;

	spool_init(&scratch->spool, scratch->folder.path);
	if (spool_create(&scratch->spool, &scratch->folder, !geteuid()) ||
	    (!geteuid() && fchmod(scratch->lock, 0711))) {
		spool_exit(&scratch->spool);
		scratch->spool = SPOOL_NONE;
	}
}

void scratch_remove(struct scratch *scratch)
{
	if (scratch->folder.fd >= 0)
		remove_tree(AT_FDCWD, scratch->folder.path);
	spool_exit(&scratch->spool);
	folder_close(&scratch->ledger);
	lock_release(&scratch->lock);
	folder_close(&scratch->folder);
	*scratch = SCRATCH_NONE;
}

/* Another user's ledger could name any file, so only this user's ledgers are followed. */
static void clear_if_abandoned(int parent, const char *name)
{
	int flags = O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
	auto_folder dir = { openat(parent, name, flags) };
	auto_folder ledger = { openat(dir.fd, LEDGER_NAME, flags) };
	struct stat st;
	int lock;

	if (ledger.fd < 0 || fstat(dir.fd, &st) || st.st_uid != geteuid() ||
	    st.st_mode & (S_IWGRP | S_IWOTH))
		return;
	lock = lock_take(dir.fd, ".", O_RDONLY);
	if (lock >= 0 && ledger_remove_ended(ledger.fd))
		remove_tree(parent, name);
	lock_release(&lock);
}

void scratch_clear_abandoned(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(parents); i++) {
		auto_folder parent = FOLDER_NONE;
		g_autoptr(GPtrArray) names = NULL;

		folder_open(&parent, parents[i]);
		names = folder_list(parent.fd);
		for (guint n = 0; n < names->len; n++) {
			if (g_str_has_prefix(names->pdata[n], PREFIX))
				clear_if_abandoned(parent.fd, names->pdata[n]);
		}
	}
}
