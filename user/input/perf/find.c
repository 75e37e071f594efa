// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "input/perf/features.h"
#include "input/perf/find.h"
#include "process/view.h"
#include "symbols/binary.h"
#include "symbols/kallsyms.h"
#include "symbols/kernel.h"

static int open_regular(const char *path, struct stat *ret)
{
	return view_open_found(open(path, O_PATH | O_CLOEXEC), ret);
}

/* Old perf pads a short id with zeros. */
static bool same_id(const struct journal_build_id *a,
		    const struct journal_build_id *b)
{
	return a->size && b->size &&
	       !memcmp(a->id, b->id, MIN(a->size, b->size));
}

/* Returns a path in the build id cache, which 'perf record' and 'perf archive' fill. */
static char *cached_path(const struct journal_build_id *id, const char *name)
{
	GString *path = g_string_new(g_getenv("PERF_BUILDID_DIR"));

	if (!path->len)
		g_string_printf(path, "%s/.debug", g_get_home_dir());
	g_string_append(path, "/.build-id/");
	for (u32 i = 0; i < id->size; i++)
		g_string_append_printf(path, i ? "%02x" : "%02x/", id->id[i]);
	g_string_append_printf(path, "/%s", name);
	return g_string_free(path, FALSE);
}

int find_binary(const char *path, const struct journal_build_id *id, u64 inode)
{
	struct journal_build_id found = { 0 };
	g_autofree char *cached = NULL;
	struct stat st;
	int fd = open_regular(path, &st);

	if (fd >= 0 && id)
		elf_build_id(fd, &found);
	if (fd >= 0 &&
	    (id ? same_id(id, &found) : !inode || inode == st.st_ino))
		return fd;
	if (fd >= 0)
		close(fd);
	cached = id ? cached_path(id, "elf") : NULL;
	return cached ? open_regular(cached, &st) : -1;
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
	return fd < 0 ? open_regular(beside, &st) : fd;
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
	return id && ours.size ? same_id(id, &ours) :
				 !g_strcmp0(release, names.release);
}

char *find_kallsyms(const struct perf_file *file)
{
	const struct journal_build_id *id =
		g_hash_table_lookup(file->build_ids, PERF_KERNEL_NAME);
	g_autofree char *cached = id ? cached_path(id, "kallsyms") : NULL;

	if (is_from_this_kernel(file) && kallsyms_are_shown())
		return g_strdup("/proc/kallsyms");
	return cached && !access(cached, R_OK) ? g_steal_pointer(&cached) :
						 NULL;
}
