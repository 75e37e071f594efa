// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/clock.h"
#include "input/perf/features.h"
#include "input/perf/find.h"
#include "process/mapped-file.h"
#include "process/view.h"
#include "symbols/debug-files.h"
#include "symbols/elf-file.h"
#include "symbols/kallsyms.h"
#include "symbols/kernel.h"

static int open_regular(const char *path, struct stat *ret)
{
	return view_open_found(open(path, O_PATH | O_CLOEXEC), ret);
}

/* Returns a path in the build id cache, which 'perf record' and 'perf archive' fill. */
static char *cached_path(const struct journal_build_id *id, const char *suffix)
{
	const char *chosen = g_getenv("PERF_BUILDID_DIR");
	g_autofree char *usual = g_strconcat(g_get_home_dir(), "/.debug", NULL);

	return build_id_path(id, chosen && *chosen ? chosen : usual, suffix);
}

/* A build may write over its last output, which keeps the inode. */
static bool may_be_recorded(const struct perf_file *file, const struct stat *st,
			    u64 inode)
{
	return (!inode || inode == st->st_ino) &&
	       timespec_ns(&st->st_mtim) <=
		       perf_wall_time(file) + file->end_time - file->start_time;
}

int find_binary(const struct perf_file *file, const char *path,
		const struct journal_build_id *id, u64 inode)
{
	struct journal_build_id found = { 0 };
	g_autofree char *name = path_before_deletion(path);
	g_autofree char *cached = NULL;
	struct stat st;
	int fd = open_regular(id ? name : path, &st);

	if (fd >= 0 && id)
		elf_build_id(fd, &found);
	if (fd >= 0 && (id ? build_ids_match(id, &found) :
			     may_be_recorded(file, &st, inode)))
		return fd;
	if (fd >= 0)
		close(fd);
	if (!id)
		return -1;
	cached = cached_path(id, "/elf");
	fd = view_open_regular(cached);
	if (fd < 0)
		fd = debug_files_find_binary(
			&(struct wanted_file){ *id, name });
	return fd < 0 ? debug_files_fetch_binary(
				&(struct wanted_file){ *id, name }) :
			fd;
}

/* Anyone can leave a perf map in /tmp, under any pid. */
int find_code_file(const struct perf_file *file, const char *path,
		   bool check_owner)
{
	g_autofree char *dir = g_path_get_dirname(file->name);
	g_autofree char *name = g_path_get_basename(path);
	g_autofree char *beside = g_build_filename(dir, name, NULL);
	struct stat st;
	int fd = open_regular(path, &st);

	if (fd >= 0 && check_owner && geteuid() && st.st_uid &&
	    st.st_uid != geteuid()) {
		close(fd);
		fd = -1;
	}
	return fd < 0 ? view_open_regular(beside) : fd;
}

/* The pipe format has no build ids, so the kernel's release decides then. */
bool is_from_this_kernel(const struct perf_file *file)
{
	const struct journal_build_id *id =
		g_hash_table_lookup(file->build_ids, PERF_KERNEL_NAME);
	g_autofree char *release =
		perf_feature_string(file, PERF_FEATURE_RELEASE);
	struct journal_build_id ours;
	struct utsname names;

	kernel_build_id(&ours);
	uname(&names);
	return id && ours.size ? build_ids_match(id, &ours) :
				 !g_strcmp0(release, names.release);
}

char *find_kallsyms(const struct perf_file *file)
{
	const struct journal_build_id *id =
		g_hash_table_lookup(file->build_ids, PERF_KERNEL_NAME);
	g_autofree char *cached = id ? cached_path(id, "/kallsyms") : NULL;
	g_autofree char *dir = g_path_get_dirname(file->name);
	g_autofree char *copied =
		g_build_filename(dir, "kcore_dir/kallsyms", NULL);

	/* 'perf record --kcore' makes a directory that has the symbols. */
	if (g_str_has_suffix(file->name, "/data") && !access(copied, R_OK))
		return g_steal_pointer(&copied);
	if (is_from_this_kernel(file) && kallsyms_are_shown())
		return g_strdup("/proc/kallsyms");
	return cached && !access(cached, R_OK) ? g_steal_pointer(&cached) :
						 NULL;
}
