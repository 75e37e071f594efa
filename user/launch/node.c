// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <fnmatch.h>
#include <glib.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "common/v8.h"
#include "jitdump/format.h"
#include "launch/node.h"

/* V8 prints its log if it cannot create it, and must map its dump executable. */
bool node_can_write_here(void)
{
	struct statvfs fs;
	struct stat st;

	return !access(".", W_OK) && !stat(".", &st) && st.st_nlink &&
	       !statvfs(".", &fs) && !(fs.f_flag & ST_NOEXEC);
}

/* Whether a log has only the lines that V8 writes when asked for no others. */
static bool log_is_litter(const char *path)
{
	static const char *const kinds[] = {
		"v8-version",	 "v8-platform",	   "new", "delete",
		"heap-capacity", "heap-available", NULL
	};
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
	FILE *file = fd < 0 ? NULL : fdopen(fd, "r");
	bool litter = file;
	char line[256];

	/* The last line may be unfinished. */
	while (litter && fgets(line, sizeof(line), file) && !feof(file))
		litter = g_strv_contains(kinds, strsep(&(char *){ line }, ","));
	if (file)
		fclose(file);
	return litter;
}

/* Only the whole of a log shows whether it was wanted, so Node must be done. */
void node_remove_logs(int dir, u32 pid)
{
	g_autofree char *pattern = g_strdup_printf(V8_LOG_PATTERN, (int)pid);
	g_autofree char *parent = g_strdup_printf("/proc/self/fd/%d", dir);
	g_autoptr(GDir) entries = g_dir_open(parent, 0, NULL);
	const char *name;

	while (entries && (name = g_dir_read_name(entries))) {
		g_autofree char *path = g_build_filename(parent, name, NULL);

		if (!fnmatch(pattern, name, 0) && log_is_litter(path))
			unlink(path);
	}
}

bool node_wrote_dump(int fd)
{
	struct jitdump_header header;

	return pread(fd, &header, sizeof(header), 0) == sizeof(header) &&
	       header.padding == JITDUMP_PADDING_V8;
}
