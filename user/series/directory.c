// SPDX-License-Identifier: GPL-2.0-only
/* This file removes only what a recording has put in a directory. */

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/draft.h"
#include "base/error.h"
#include "base/lock.h"
#include "base/remove.h"
#include "journal/reader.h"
#include "output/recorded.h"
#include "series/directory.h"
#include "series/series.h"

void directory_init(struct directory *dir, const char *path, bool is_series)
{
	size_t length = strlen(path);

	while (length > 1 && path[length - 1] == '/')
		length--;
	*dir = (struct directory){ .path = g_strndup(path, length),
				   .folder = FOLDER_NONE,
				   .is_series = is_series,
				   .series_lock = -1 };
	spool_init(&dir->spool, dir->path);
}

void directory_exit(struct directory *dir)
{
	spool_exit(&dir->spool);
	lock_release(&dir->series_lock);
	folder_close(&dir->folder);
	g_free(dir->discarded);
	g_free(dir->path);
}

static enum journal_state probe(const char *path, int flags)
{
	int fd = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC | flags);
	enum journal_state state = fd < 0 ? JOURNAL_ABSENT : journal_probe(fd);

	if (fd >= 0)
		close(fd);
	return state;
}

static bool is_recordings_file(const char *name)
{
	return !strcmp(name, JOURNAL_NAME) ||
	       !strcmp(name, JOURNAL_PROLOGUE_NAME) ||
	       !strcmp(name, SPOOL_NAME) || recorded_has_file(name) ||
	       draft_is_temporary(name);
}

/*
 * Returns the name of an entry that @expected rejects, or of any entry if @expected is NULL.
 * Returns NULL if there is none.
 */
static char *find_entry(GDir *dir, bool (*expected)(const char *name))
{
	const char *name;

	while (dir && (name = g_dir_read_name(dir))) {
		if (!expected || !expected(name))
			return g_strdup(name);
	}
	return NULL;
}

/* Renames an existing DIR.old. directory_commit() removes it once the new recording has begun. */
static int set_aside(struct directory *dir, const char *old)
{
	g_autoptr(GDir) entries = g_dir_open(old, 0, NULL);
	g_autofree char *users_file = find_entry(entries, is_recordings_file);
	struct stat st;

	if (lstat(old, &st))
		return 0;
	if (probe(old, O_NOFOLLOW) != JOURNAL_IDLE)
		return fail(
			"%s is in the way of keeping the earlier recording; move it, or choose another directory with -o",
			old);
	if (users_file)
		return fail(
			"%s would be replaced, but holds your file '%s'; move that file, or choose another directory with -o",
			old, users_file);

	dir->discarded = g_strconcat(old, ".XXXXXX", NULL);
	if (g_mkdtemp(dir->discarded) && !rename(old, dir->discarded))
		return 0;
	failure_set_write(old, errno);
	rmdir(dir->discarded);
	g_clear_pointer(&dir->discarded, g_free);
	return -1;
}

static int fail_busy(const struct directory *dir)
{
	return fail(
		"another jitprof-read is recording into %s; choose another directory with -o",
		dir->path);
}

/* Returns 1 if the directory exists and can be used, 0 if its name is free, or -1 after fail(). */
static int make_room(struct directory *dir)
{
	g_autofree char *old = g_strconcat(dir->path, ".old", NULL);
	g_autoptr(GDir) entries = g_dir_open(dir->path, 0, NULL);
	g_autofree char *entry = find_entry(entries, NULL);
	enum journal_state state = probe(dir->path, 0);
	struct stat st;

	if (lstat(dir->path, &st))
		return 0;
	if (!folder_open(&dir->folder, dir->path) && entries && !entry)
		return 1;
	if (series_is_in(&dir->folder))
		return dir->is_series ?
			       1 :
			       fail("%s holds a series of recordings; go on with it by --rotate, or choose another directory with -o",
				    dir->path);
	if (state == JOURNAL_BUSY)
		return fail_busy(dir);
	if (!entries && S_ISDIR(st.st_mode))
		return fail_write(dir->path, EACCES);
	if (state == JOURNAL_ABSENT)
		return fail(
			"%s exists and is not a recording; choose another directory with -o",
			dir->path);

	if (set_aside(dir, old))
		return -1;
	if (rename(dir->path, old))
		return fail(
			"cannot keep the earlier recording as %s: %s; choose another directory with -o",
			old, strerror(errno));
	dir->moved = true;
	return 0;
}

static int lock_series(struct directory *dir)
{
	lock_release(&dir->series_lock);
	if (!dir->is_series)
		return 0;
	dir->series_lock = lock_take(dir->folder.fd, ".", O_RDONLY);
	return dir->series_lock < 0 && errno == EWOULDBLOCK ? fail_busy(dir) :
							      0;
}

int directory_create(struct directory *dir)
{
	int exists = make_room(dir);

	if (exists < 0)
		return -1;
	if (!exists) {
		folder_close(&dir->folder);
		if (folder_make(&dir->folder, NULL, dir->path))
			return fail_write(dir->path, errno);
	}
	dir->created = !exists;
	if (lock_series(dir))
		return -1;
	/* An existing spool was left by a reader that was killed. */
	if (dir->is_series)
		remove_tree(dir->folder.fd, SPOOL_NAME);
	if (spool_create(&dir->spool, &dir->folder, false))
		return fail_write(dir->path, errno);
	return 0;
}

void directory_commit(const struct directory *dir)
{
	if (dir->discarded)
		remove_tree(AT_FDCWD, dir->discarded);
}

/* A runtime announces its jitdump by mapping it executable, which a noexec mount forbids. */
bool directory_is_noexec(const struct directory *dir)
{
	struct statvfs fs;

	return !fstatvfs(dir->folder.fd, &fs) && fs.f_flag & ST_NOEXEC;
}

/* Undoes directory_create(), even a failed call, when nothing was recorded. */
void directory_abandon(struct directory *dir)
{
	g_autofree char *old = g_strconcat(dir->path, ".old", NULL);

	if (dir->spool.folder.fd >= 0)
		unlinkat(dir->folder.fd, JOURNAL_NAME, 0);
	spool_remove(&dir->spool, &dir->folder);
	if (dir->created)
		rmdir(dir->path);
	if (dir->moved)
		rename(old, dir->path);
	if (dir->discarded)
		rename(dir->discarded, old);
}

/*
 * Makes a removed directory again. Another recording may have its name by now, and its parent may
 * be gone too.
 */
static int make_again(struct directory *dir)
{
	g_autofree char *parent = g_path_get_dirname(dir->path);
	g_autofree char *other = g_strdup_printf("%s.%d", dir->path, getpid());
	struct folder folder;

	g_mkdir_with_parents(parent, 0700);
	if (folder_make(&folder, NULL, dir->path) && errno == EEXIST) {
		folder_close(&folder);
		folder_make(&folder, NULL, other);
	}
	if (folder.fd < 0) {
		failure_set(
			"%s was removed, and cannot be made again: %s; do not remove it during the next recording",
			dir->path, strerror(errno));
		folder_close(&folder);
		return -1;
	}
	warning_print(
		"%s was removed during the recording, which is saved in %s",
		dir->folder.path, folder.path);
	folder_close(&dir->folder);
	dir->folder = folder;
	return lock_series(dir);
}

int directory_find_again(struct directory *dir)
{
	if (folder_is_removed(&dir->folder))
		return make_again(dir);
	if (folder_follow_move(&dir->folder))
		warning_print("%s was moved during the recording, and is now %s",
			      dir->path, dir->folder.path);
	return 0;
}

int directory_secure(struct directory *dir, struct journal_writer *journal)
{
	if (directory_find_again(dir))
		return -1;
	return journal_writer_is_in(journal, &dir->folder) ?
		       0 :
		       journal_writer_restore(journal, &dir->folder);
}
