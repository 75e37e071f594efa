// SPDX-License-Identifier: GPL-2.0-only
/*
 * A process that outlives the recording may still load the copies, also as root. So the copies are
 * never removed, and are in a directory where no other user could create a file of the same name.
 */

#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/library.h"
#include "launch/spare-libraries.h"
#include "process/exec/settings.h"
#include "runtime/runtime.h"

#define CACHE "/var/cache/jitprof"

static bool everyone_may_read(const char *name)
{
	g_autofree char *file = library_path(name);
	g_autofree char *path = realpath(file, NULL);
	mode_t needed = S_IROTH;
	struct stat st;

	for (; path && *path; *strrchr(path, '/') = '\0', needed = S_IXOTH) {
		if (stat(path, &st) || !(st.st_mode & needed))
			return false;
	}
	return true;
}

static GBytes *read_library(const char *name)
{
	g_autofree char *path = library_path(name);
	char *contents = NULL;
	size_t size = 0;

	g_file_get_contents(path, &contents, &size, NULL);
	return g_bytes_new_take(contents, size);
}

/* If the library were on a noexec mount, the loader would complain in every program. */
static bool make_public_directory(const char *path)
{
	struct statvfs fs;
	struct stat st;

	if (!mkdir(path, 0700))
		chmod(path, 0755);
	return !stat(path, &st) && !st.st_uid &&
	       !(st.st_mode & (S_IWGRP | S_IWOTH)) && !statvfs(path, &fs) &&
	       !(fs.f_flag & ST_NOEXEC);
}

static bool copy(const char *dir, const char *name, GBytes *bytes)
{
	g_autofree char *path = g_build_filename(dir, name, NULL);
	size_t size;
	const char *data = g_bytes_get_data(bytes, &size);

	return !size ||
	       ((!access(path, F_OK) ||
		 g_file_set_contents_full(path, data, (gssize)size,
					  G_FILE_SET_CONTENTS_CONSISTENT |
						  G_FILE_SET_CONTENTS_DURABLE,
					  0644, NULL)) &&
		!chmod(path, 0644));
}

char *spare_libraries_offer(void)
{
	const char *const names[] = { PRELOAD_LIBRARY,
				      runtime_with_agent()->agent.library };
	g_autoptr(GPtrArray) contents = NULL;
	g_autoptr(GChecksum) sum = NULL;
	g_autofree char *dir = NULL;
	bool done;

	if (geteuid() ||
	    (everyone_may_read(names[0]) && everyone_may_read(names[1])))
		return NULL;
	contents =
		g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
	sum = g_checksum_new(G_CHECKSUM_SHA1);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		GBytes *bytes = read_library(names[i]);

		g_checksum_update(sum, g_bytes_get_data(bytes, NULL),
				  (gssize)g_bytes_get_size(bytes));
		g_ptr_array_add(contents, bytes);
	}

	dir = g_strdup_printf(CACHE "/%.16s", g_checksum_get_string(sum));
	done = make_public_directory(CACHE) && make_public_directory(dir);
	for (size_t i = 0; done && i < ARRAY_SIZE(names); i++)
		done = copy(dir, names[i], contents->pdata[i]);
	return done ? g_steal_pointer(&dir) : NULL;
}
