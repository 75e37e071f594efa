// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <fnmatch.h>
#include <glib.h>
#include <stdio.h>
#include <unistd.h>

#include "base/folder.h"
#include "format/jitdump/format.h"
#include "runtime/v8/files.h"
#include "runtime/v8/flags.h"

/* Whether a log has only the lines that V8 writes when asked for no others. */
static bool log_is_litter(int dir, const char *name)
{
	static const char *const kinds[] = {
		"v8-version",	 "v8-platform",	   "new", "delete",
		"heap-capacity", "heap-available", NULL
	};
	int fd = openat(dir, name,
			O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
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

GPtrArray *node_list_logs(int dir, u32 pid)
{
	g_autofree char *pattern = g_strdup_printf(V8_LOG_PATTERN, (int)pid);
	GPtrArray *names = folder_list(dir);

	for (guint i = names->len; i--;) {
		if (fnmatch(pattern, names->pdata[i], 0) ||
		    !log_is_litter(dir, names->pdata[i]))
			g_ptr_array_remove_index_fast(names, i);
	}
	return names;
}

bool node_wrote_dump(int fd)
{
	struct jitdump_header header;

	return pread(fd, &header, sizeof(header), 0) == sizeof(header) &&
	       header.padding == JITDUMP_PADDING_DEADBEEF;
}
