// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <fnmatch.h>
#include <unistd.h>

#include "base/clock.h"
#include "capture/codefiles/codefiles.h"
#include "capture/codefiles/tail.h"
#include "capture/switched/byproducts.h"
#include "journal/record.h"
#include "process/mapped-file.h"
#include "process/timens.h"

#define SEARCH_INTERVAL (NSEC_PER_SEC / 5)

struct codefiles {
	struct journal_writer *journal;
	struct processes *processes;
	GHashTable *tails; /* by device and inode */
	GHashTable *watched; /* the pids that generate code */
	struct spools spools;
	const struct switched *switched;
	u32 ids;
	u64 last_search;
};

struct codefiles *codefiles_create(struct journal_writer *journal,
				   struct processes *processes,
				   struct spools spools,
				   const struct switched *switched)
{
	struct codefiles *files = g_new(struct codefiles, 1);

	*files = (struct codefiles){
		.journal = journal,
		.processes = processes,
		.spools = spools,
		.switched = switched,
		.tails = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
					       (GDestroyNotify)tail_destroy),
		.watched = g_hash_table_new(NULL, NULL),
	};
	return files;
}

void codefiles_destroy(struct codefiles *files)
{
	if (!files)
		return;
	g_hash_table_unref(files->watched);
	g_hash_table_unref(files->tails);
	g_free(files);
}

static char *key_of(const struct stat *st)
{
	return g_strdup_printf("%lx:%lx", st->st_dev, st->st_ino);
}

/* Takes over @fd. Returns a descriptor of the same file, which the caller must not close. */
static int follow(struct codefiles *files, int fd, const char *path,
		  enum journal_format format, struct tail_user user)
{
	g_autofree char *key = NULL;
	struct tail *tail;
	struct stat st;

	fstat(fd, &st);
	key = key_of(&st);
	tail = g_hash_table_lookup(files->tails, key);
	if (tail) {
		close(fd);
	} else {
		tail = tail_create(fd, format);
		tail->path = g_strdup(path);
		tail->is_spooled = spools_find(files->spools,
					       strrchr(path, '/') + 1, fd) >= 0;
		g_hash_table_insert(files->tails, g_steal_pointer(&key), tail);
	}
	tail_add_user(tail, user);
	return tail->fd;
}

/*
 * Notes that @process generates code. The pids and times in its files are those of its own
 * namespaces, so the journal gets the process's view.
 */
void codefiles_watch(struct codefiles *files, struct process *process)
{
	struct journal_view view = {
		.record = RECORD_HEAD(view, JOURNAL_VIEW, process->since),
		.pid = process->pid,
	};

	view_read(&process->view, process->pid);
	view.inner_pid = process->view.inner_pid;
	view.born = process->view.born;
	view.clock_offset = process->view.clock_offset;
	journal_append(files->journal, &view.record);

	process->generates_code = true;
	g_hash_table_add(files->watched, GUINT_TO_POINTER(process->pid));
}

/* Returns a descriptor of the file that @map maps, which the caller must not close, or -1. */
int codefiles_follow(struct codefiles *files, struct process *process,
		     const struct journal_mmap *map)
{
	int fd;

	if (!process->view.identified)
		process->view.inner_pid =
			strtoul(strrchr(map->path, '/') + strlen("/jit-"), NULL,
				10);
	codefiles_watch(files, process);
	g_free(process->dump_dir);
	process->dump_dir = g_path_get_dirname(map->path);

	fd = mapped_file_open(&process->view, map);
	return fd < 0 ?
		       -1 :
		       follow(files, fd, map->path, code_file_format(map->path),
			      (struct tail_user){ map->pid, map->record.time });
}

static void try_name(struct codefiles *files, struct process *process,
		     const char *dir, enum journal_format format)
{
	u32 pid = process->view.inner_pid;
	g_autofree char *path =
		format == JOURNAL_JITDUMP ?
			g_strdup_printf("%s/jit-%u.dump", dir, pid) :
			g_strdup_printf("%s/perf-%u.map", dir, pid);
	struct stat st;
	int fd = view_open_found(view_find(&process->view, path, 0), &st);

	if (fd < 0)
		return;
	if (!process_may_own(process, &st)) {
		close(fd);
		return;
	}
	/* follow() returns the same descriptor only for a file that is new. */
	if (follow(files, fd, path, format,
		   (struct tail_user){ process->pid, process->since }) == fd)
		byproducts_list(files->switched, process);
}

void codefiles_search(struct codefiles *files, struct process *process)
{
	try_name(files, process, "/tmp", JOURNAL_PERF_MAP);
	if (!process->dump_dir)
		try_name(files, process, "/tmp", JOURNAL_JITDUMP);
	else if (strcmp(process->dump_dir, "/tmp") != 0)
		try_name(files, process, process->dump_dir, JOURNAL_PERF_MAP);
}

static gboolean search_or_drop(void *pid, void *unused, void *context)
{
	struct codefiles *files = context;
	struct process *process =
		processes_find(files->processes, GPOINTER_TO_UINT(pid));

	if (!process || !process->generates_code)
		return TRUE;
	codefiles_search(files, process);
	return FALSE;
}

static bool is_used_by(const struct tail *tail, u32 pid)
{
	for (guint i = 0; i < tail->users->len; i++) {
		if (g_array_index(tail->users, struct tail_user, i).pid == pid)
			return true;
	}
	return g_hash_table_contains(tail->heirs, GUINT_TO_POINTER(pid));
}

void codefiles_inherit(struct codefiles *files, u32 parent,
		       struct process *child)
{
	GHashTableIter iter;
	struct tail *tail;

	codefiles_watch(files, child);
	g_hash_table_iter_init(&iter, files->tails);
	while (g_hash_table_iter_next(&iter, NULL, (void **)&tail)) {
		if (is_used_by(tail, parent))
			g_hash_table_add(tail->heirs,
					 GUINT_TO_POINTER(child->pid));
	}
}

/* A process stops generating code when it executes another program. */
static gboolean is_no_heir(void *pid, void *unused, void *processes)
{
	const struct process *process =
		processes_find(processes, GPOINTER_TO_UINT(pid));

	return !process || !process->generates_code;
}

static gboolean copy_or_drop(void *key, void *value, void *context)
{
	struct codefiles *files = context;
	struct tail *tail = value;

	tail_copy(tail, files->journal, &files->ids);
	g_hash_table_foreach_remove(tail->heirs, is_no_heir, files->processes);
	if (g_hash_table_size(tail->heirs))
		return FALSE;

	for (guint i = 0; i < tail->users->len; i++) {
		if (processes_find(
			    files->processes,
			    g_array_index(tail->users, struct tail_user, i).pid))
			return FALSE;
	}
	return TRUE;
}

/* Copies what is new, and lets go of the files of processes that have gone. */
void codefiles_copy(struct codefiles *files)
{
	u64 now = kernel_time_ns();

	if (now - files->last_search >= SEARCH_INTERVAL) {
		g_hash_table_foreach_remove(files->watched, search_or_drop,
					    files);
		files->last_search = now;
	}
	g_hash_table_foreach_remove(files->tails, copy_or_drop, files);
}

static bool is_spent(const struct codefiles *files, const struct stat *st,
		     u64 wall_time)
{
	g_autofree char *key = key_of(st);

	return !g_hash_table_contains(files->tails, key) &&
	       st->st_ctime + 1 < (time_t)(wall_time / NSEC_PER_SEC);
}

/*
 * A runtime maps its file as soon as it has created the file. So an old file that is not being
 * followed belongs to a process that has ended.
 */
static void sweep(const struct codefiles *files, int spool, u64 wall_time)
{
	g_autoptr(GPtrArray) names = folder_list(spool);
	struct stat st;

	for (guint i = 0; i < names->len; i++) {
		const char *name = names->pdata[i];

		if (g_str_has_prefix(name, "jit-") &&
		    !fstatat(spool, name, &st, AT_SYMLINK_NOFOLLOW) &&
		    is_spent(files, &st, wall_time))
			unlinkat(spool, name, 0);
	}
}

static const char *name_of(const struct tail *tail)
{
	return strrchr(tail->path, '/') + 1;
}

static bool exists_only_for_us(const struct codefiles *files,
			       const struct tail *tail)
{
	const struct process *process = processes_find(
		files->processes,
		g_array_index(tail->users, struct tail_user, 0).pid);
	struct stat st;

	return process &&
	       (tail->is_spooled ||
		byproducts_include(files->switched, process, tail->path)) &&
	       !fstat(tail->fd, &st) && st.st_uid == process->view.uid;
}

/*
 * Frees the disk space of the files that exist only for us, as far as they have been copied. The
 * caller has seen all mappings until @wall_time.
 */
void codefiles_trim(struct codefiles *files, u64 wall_time)
{
	GHashTableIter iter;
	struct tail *tail;

	for (size_t i = 0; i < ARRAY_SIZE(files->spools.fds); i++)
		sweep(files, files->spools.fds[i], wall_time);
	g_hash_table_iter_init(&iter, files->tails);
	while (g_hash_table_iter_next(&iter, NULL, (void **)&tail)) {
		/* The next journal needs its own note on an abandoned file. */
		tail->is_abandoned = false;
		if (exists_only_for_us(files, tail))
			tail_trim(tail);
	}
}

void codefiles_abandon(struct codefiles *files, struct leftovers *leftovers)
{
	GHashTableIter iter;
	struct tail *tail;

	g_hash_table_iter_init(&iter, files->tails);
	while (g_hash_table_iter_next(&iter, NULL, (void **)&tail)) {
		int spool = spools_find(files->spools, name_of(tail), tail->fd);

		if (spool >= 0)
			unlinkat(spool, name_of(tail), 0);
		if (tail->is_spooled || exists_only_for_us(files, tail))
			leftovers_add(leftovers, tail->fd);
	}
}
