// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/lock.h"
#include "base/outfile.h"
#include "base/remove.h"
#include "common/jvm.h"
#include "launch/ledger.h"
#include "launch/preload.h"
#include "launch/scratch.h"

#define PREFIX ".jitprof-run-"
#define LEDGER_NAME "ledger"

static const char *const places[] = { "/tmp", "/var/tmp", "/dev/shm" };

/* Libraries and jitdumps must be mapped executable. */
static bool make_in(struct scratch *scratch, const char *place)
{
	g_autofree char *path = g_strdup_printf("%s/" PREFIX "XXXXXX", place);
	struct statvfs fs;

	return !statvfs(place, &fs) && !(fs.f_flag & ST_NOEXEC) &&
	       g_mkdtemp(path) && !folder_open(&scratch->folder, path);
}

/* The ledger comes after the lock, so a directory with a ledger and no lock is abandoned. */
void scratch_create(struct scratch *scratch, bool for_command)
{
	for (size_t i = 0;
	     i < ARRAY_SIZE(places) && !make_in(scratch, places[i]); i++)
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

static bool everyone_may_read(const char *file)
{
	g_autofree char *path = realpath(file, NULL);
	mode_t needed = S_IROTH;
	struct stat st;

	for (; path && *path; *strrchr(path, '/') = '\0', needed = S_IXOTH) {
		if (stat(path, &st) || !(st.st_mode & needed))
			return false;
	}
	return true;
}

static bool copy_library(const struct scratch *scratch, const char *name)
{
	g_autofree char *path = library_path(name);
	int from = open(path, O_RDONLY | O_CLOEXEC);
	int to = from < 0 ?
			 -1 :
			 openat(scratch->folder.fd, name,
				O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	bool done = to >= 0 && !outfile_copy_all(to, from) && !fchmod(to, 0644);

	if (from >= 0)
		close(from);
	if (to >= 0)
		close(to);
	return done;
}

void scratch_offer_libraries(struct scratch *scratch)
{
	g_autofree char *preload = library_path(PRELOAD_LIBRARY);
	g_autofree char *agent = library_path(JVM_AGENT_LIBRARY);

	if (geteuid() || !scratch->spool.path ||
	    (everyone_may_read(preload) && everyone_may_read(agent)))
		return;
	scratch->has_libraries = copy_library(scratch, PRELOAD_LIBRARY);
	copy_library(scratch, JVM_AGENT_LIBRARY);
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

/* Another user's ledger could name any file, so only our own counts. */
static void clear_if_abandoned(int place, const char *name)
{
	int flags = O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
	auto_folder dir = { openat(place, name, flags) };
	auto_folder ledger = { openat(dir.fd, LEDGER_NAME, flags) };
	struct stat st;
	int lock;

	if (ledger.fd < 0 || fstat(dir.fd, &st) || st.st_uid != geteuid() ||
	    st.st_mode & (S_IWGRP | S_IWOTH))
		return;
	lock = lock_take(dir.fd, ".", O_RDONLY);
	if (lock >= 0 && ledger_settle(ledger.fd))
		remove_tree(place, name);
	lock_release(&lock);
}

void scratch_clear_abandoned(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		auto_folder place = FOLDER_NONE;
		g_autoptr(GPtrArray) names = NULL;

		folder_open(&place, places[i]);
		names = folder_list(place.fd);
		for (guint n = 0; n < names->len; n++) {
			if (g_str_has_prefix(names->pdata[n], PREFIX))
				clear_if_abandoned(place.fd, names->pdata[n]);
		}
	}
}
