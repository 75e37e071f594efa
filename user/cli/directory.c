// SPDX-License-Identifier: GPL-2.0-only
/* Nothing is ever removed here that a recording did not put there. */

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "attach/agent.h"
#include "base/error.h"
#include "base/remove.h"
#include "cli/directory.h"
#include "journal/reader.h"
#include "output/output.h"
#include "rotate/series.h"

#define SPOOL_NAME "spool"

void directory_init(struct directory *dir, const char *path, bool is_series)
{
	size_t length = strlen(path);
	g_autofree char *cwd = g_get_current_dir();

	while (length > 1 && path[length - 1] == '/')
		length--;
	*dir = (struct directory){ .path = g_strndup(path, length),
				   .is_series = is_series,
				   .series_lock = -1,
				   .agents_lock = -1 };
	dir->spool = g_build_filename(g_path_is_absolute(path) ? "/" : cwd,
				      dir->path, SPOOL_NAME, NULL);
}

void directory_exit(struct directory *dir)
{
	if (dir->series_lock >= 0)
		close(dir->series_lock);
	g_free(dir->doomed);
	g_free(dir->path);
	g_free(dir->spool);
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
	       !strcmp(name, SPOOL_NAME) || output_is_ours(name);
}

/* Returns the name of some entry that @expected rejects, if it is not NULL. */
static char *find_entry(GDir *dir, bool (*expected)(const char *name))
{
	const char *name;

	while (dir && (name = g_dir_read_name(dir))) {
		if (!expected || !expected(name))
			return g_strdup(name);
	}
	return NULL;
}

/* It goes for good only once the new recording has begun. */
static int set_aside(struct directory *dir, const char *old)
{
	g_autoptr(GDir) entries = g_dir_open(old, 0, NULL);
	g_autofree char *stranger = find_entry(entries, is_recordings_file);
	struct stat st;

	if (lstat(old, &st))
		return 0;
	if (probe(old, O_NOFOLLOW) != JOURNAL_IDLE)
		return fail(
			"%s is in the way of keeping the earlier recording; move it, or choose another directory with -o",
			old);
	if (stranger)
		return fail(
			"%s would be replaced, but holds your file '%s'; move that, or choose another directory with -o",
			old, stranger);

	dir->doomed = g_strconcat(old, ".XXXXXX", NULL);
	if (g_mkdtemp(dir->doomed) && !rename(old, dir->doomed))
		return 0;
	failure_set_write(old, errno);
	rmdir(dir->doomed);
	g_clear_pointer(&dir->doomed, g_free);
	return -1;
}

static int fail_busy(const struct directory *dir)
{
	return fail(
		"another jitprof-read is recording into %s; choose another directory with -o",
		dir->path);
}

/* Returns 1 if the directory is there to be used, and 0 if the name is free. */
static int make_room(struct directory *dir)
{
	g_autofree char *old = g_strconcat(dir->path, ".old", NULL);
	g_autoptr(GDir) entries = g_dir_open(dir->path, 0, NULL);
	g_autofree char *entry = find_entry(entries, NULL);
	enum journal_state state = probe(dir->path, 0);
	struct stat st;

	if (lstat(dir->path, &st))
		return 0;
	if (entries && !entry)
		return 1;
	if (series_is_in(dir->path))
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

/* A spool that is there then is one that a killed reader left. */
static int lock_series(struct directory *dir)
{
	dir->series_lock = open(dir->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (flock(dir->series_lock, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK)
		return fail_busy(dir);
	remove_tree(dir->spool);
	return 0;
}

/* Private, since a recording holds the programs' code and addresses. */
int directory_create(struct directory *dir)
{
	int exists = make_room(dir), spool;

	if (exists < 0)
		return -1;
	if (!exists && mkdir(dir->path, 0700))
		return fail_write(dir->path, errno);
	dir->created = !exists;
	if (dir->is_series && lock_series(dir))
		return -1;
	dir->has_spool = !mkdir(dir->spool, 0700);
	spool = dir->has_spool ? open(dir->spool, O_PATH | O_CLOEXEC) : -1;
	if (spool < 0)
		return fail_write(dir->path, errno);
	dir->agents_lock = agent_lock(spool);
	close(spool);
	return 0;
}

void directory_dismiss_agents(struct directory *dir)
{
	if (dir->agents_lock >= 0)
		close(dir->agents_lock);
	dir->agents_lock = -1;
}

void directory_remove_spool(struct directory *dir)
{
	if (dir->has_spool)
		remove_tree(dir->spool);
	dir->has_spool = false;
}

void directory_commit(const struct directory *dir)
{
	if (dir->doomed)
		remove_tree(dir->doomed);
}

/* A runtime shows its jitdump by mapping it executable. */
bool directory_is_noexec(const struct directory *dir)
{
	struct statvfs fs;

	return !statvfs(dir->path, &fs) && fs.f_flag & ST_NOEXEC;
}

/* Takes back directory_create(), even a failed one, when nothing was recorded. */
void directory_abandon(struct directory *dir)
{
	g_autofree char *journal =
		g_build_filename(dir->path, JOURNAL_NAME, NULL);
	g_autofree char *old = g_strconcat(dir->path, ".old", NULL);

	if (dir->has_spool)
		unlink(journal);
	directory_remove_spool(dir);
	if (dir->created)
		rmdir(dir->path);
	if (dir->moved)
		rename(old, dir->path);
	if (dir->doomed)
		rename(dir->doomed, old);
}
