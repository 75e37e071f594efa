// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <linux/magic.h>
#include <linux/perf_event.h>
#include <mntent.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/error.h"
#include "base/search.h"
#include "source/cgroups.h"

struct cgroups {
	char *dir;
	/* By id: whether the cgroup is @dir or below @dir */
	GHashTable *inside;
};

static bool is_cgroup(const char *path)
{
	struct statfs fs;

	return g_file_test(path, G_FILE_TEST_IS_DIR) && !statfs(path, &fs) &&
	       fs.f_type == CGROUP2_SUPER_MAGIC;
}

/* @name may be a directory, or a path as /proc/PID/cgroup has it. */
char *cgroup_find(const char *name)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	char *dir = is_cgroup(name) ? g_strdup(name) : NULL;
	const struct mntent *mount;

	while (!dir && *name && mounts && (mount = getmntent(mounts))) {
		if (strcmp(mount->mnt_type, "cgroup2") != 0)
			continue;
		dir = g_build_filename(mount->mnt_dir, name, NULL);
		if (!is_cgroup(dir))
			g_clear_pointer(&dir, g_free);
	}
	if (mounts)
		endmntent(mounts);
	if (!dir)
		failure_set(
			"'%s' is no cgroup of a mounted cgroup2 hierarchy; give -G the path that follows '0::' in /proc/PID/cgroup",
			name);
	return dir;
}

/* A lack of rights is for the source to report. */
int cgroup_check_perf(const char *dir)
{
	struct perf_event_attr attr = { PERF_TYPE_SOFTWARE, sizeof(attr),
					PERF_COUNT_SW_DUMMY, .disabled = 1 };
	int cgroup = open(dir, O_RDONLY | O_CLOEXEC);
	int fd = (int)syscall(SYS_perf_event_open, &attr, cgroup, 0, -1,
			      PERF_FLAG_PID_CGROUP);
	bool lacking = fd < 0 && errno != EACCES && errno != EPERM;

	if (fd >= 0)
		close(fd);
	close(cgroup);
	if (lacking)
		return fail(
			"perf's controller is not active in %s; use the module or, unless a version 1 hierarchy has that controller, write '+pids' to the root's cgroup.subtree_control",
			dir);
	return 0;
}

/* Calls @visit for the cgroup at @top and its descendants. A cgroup's id is its directory's inode. */
static void for_each_cgroup(const char *top,
			    void (*visit)(void *context, const char *dir,
					  u64 id),
			    void *context)
{
	GQueue paths = G_QUEUE_INIT;

	for (char *path = g_strdup(top); path;
	     g_free(path), path = g_queue_pop_head(&paths)) {
		g_autoptr(GDir) dir = g_dir_open(path, 0, NULL);
		const char *name;
		struct stat st;

		if (!dir || stat(path, &st))
			continue;
		visit(context, path, st.st_ino);
		while (st.st_nlink > 2 && (name = g_dir_read_name(dir)))
			g_queue_push_tail(&paths,
					  g_build_filename(path, name, NULL));
	}
}

/* A process of another pid namespace is listed as 0. */
static void add_processes(void *pids, const char *dir, u64 id)
{
	g_autofree char *path = g_build_filename(dir, "cgroup.procs", NULL);
	g_autofree char *text = NULL;
	g_auto(GStrv) lines = NULL;

	if (!g_file_get_contents(path, &text, NULL, NULL))
		return;
	lines = g_strsplit(text, "\n", 0);
	for (char **line = lines; *line; line++) {
		pid_t pid = (pid_t)strtol(*line, NULL, 10);

		if (pid)
			g_array_append_val((GArray *)pids, pid);
	}
}

void cgroup_list_processes(const char *dir, GArray *pids)
{
	for_each_cgroup(dir, add_processes, pids);
}

static void add_id(void *inside, const char *dir, u64 id)
{
	g_hash_table_insert(inside, hash_key(id), GINT_TO_POINTER(true));
}

static void add_tree(struct cgroups *cgroups)
{
	for_each_cgroup(cgroups->dir, add_id, cgroups->inside);
}

struct cgroups *cgroups_create(const char *dir)
{
	struct cgroups *cgroups = g_new(struct cgroups, 1);

	*cgroups =
		(struct cgroups){ g_strdup(dir), g_hash_table_new(NULL, NULL) };
	add_tree(cgroups);
	return cgroups;
}

void cgroups_destroy(struct cgroups *cgroups)
{
	if (!cgroups)
		return;
	g_hash_table_unref(cgroups->inside);
	g_free(cgroups->dir);
	g_free(cgroups);
}

/* An unknown id may be that of a cgroup which was created after the last scan. */
bool cgroups_has(struct cgroups *cgroups, u64 id)
{
	if (!g_hash_table_contains(cgroups->inside, hash_key(id))) {
		g_hash_table_insert(cgroups->inside, hash_key(id), NULL);
		add_tree(cgroups);
	}
	return g_hash_table_lookup(cgroups->inside, hash_key(id));
}
