// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <glib.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "common/v8.h"
#include "jitdump/format.h"
#include "launch/node.h"
#include "source/proc.h"

/* Whether @path is Node, or a script for it such as npm. */
bool node_runs(const char *path)
{
	g_autofree char *target = realpath(path, NULL);
	FILE *file = target ? fopen(target, "re") : NULL;
	char line[256] = "";

	if (!file)
		return false;
	if (!fgets(line, sizeof(line), file) || !g_str_has_prefix(line, "#!"))
		g_strlcpy(line, strrchr(target, '/'), sizeof(line));
	fclose(file);
	return g_regex_match_simple("[/ ]node(js)?(\\s|$)", line, G_REGEX_RAW,
				    0);
}

/* V8 prints its log if it cannot create it, and must map its dump executable. */
static bool v8_can_work_here(void)
{
	struct statvfs fs;
	struct stat st;

	return !access(".", W_OK) && !stat(".", &st) && st.st_nlink &&
	       !statvfs(".", &fs) && !(fs.f_flag & ST_NOEXEC);
}

/*
 * Goes through the environment, and so reaches any Node that the command may
 * start. The user's own options come last, and win. Returns false if it would
 * do harm.
 */
bool node_switch_on(bool preloaded, char ***env)
{
	g_autofree char *options =
		g_strjoin(" ", V8_FLAGS, g_environ_getenv(*env, "NODE_OPTIONS"),
			  NULL);

	if (!preloaded && !v8_can_work_here())
		return false;
	*env = g_environ_setenv(*env, "NODE_OPTIONS", options, TRUE);
	return true;
}

bool node_process_wants_dump(pid_t pid)
{
	g_auto(GStrv) arguments = proc_strings(pid, "cmdline");
	g_auto(GStrv) env = proc_strings(pid, "environ");

	return v8_dump_is_wanted(arguments,
				 g_environ_getenv(env, "NODE_OPTIONS"));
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

/*
 * Removes "isolate-ADDRESS-PID-v8.log" from beside "jit-PID.dump". Only the
 * whole of a log shows whether it was wanted, so call it when Node is done.
 */
void node_remove_logs(const char *dump_path)
{
	const char *pid = strrchr(dump_path, '-') + 1;
	g_autofree char *pattern = g_strdup_printf(V8_LOG_PATTERN, atoi(pid));
	g_autofree char *parent = g_path_get_dirname(dump_path);
	g_autoptr(GDir) dir = g_dir_open(parent, 0, NULL);
	const char *name;

	while (dir && (name = g_dir_read_name(dir))) {
		g_autofree char *path = g_build_filename(parent, name, NULL);

		if (g_pattern_match_simple(pattern, name) &&
		    log_is_litter(path))
			unlink(path);
	}
}

/* Returns whether the dump that is open as @fd is V8's, and so has logs. */
bool node_remove_dump(const char *path, int fd)
{
	struct jitdump_header header;
	struct stat named, opened;

	if (pread(fd, &header, sizeof(header), 0) != sizeof(header) ||
	    header.padding != JITDUMP_PADDING_V8 || lstat(path, &named) ||
	    fstat(fd, &opened) || named.st_ino != opened.st_ino ||
	    named.st_dev != opened.st_dev)
		return false;

	unlink(path);
	return true;
}
