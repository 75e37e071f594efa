// SPDX-License-Identifier: GPL-2.0-only

#include <dirent.h>
#include <fcntl.h>
#include <glib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "jitdump/format.h"
#include "launch/node.h"
#include "source/proc.h"

/* The second gives each interpreted function a frame, and so a name. */
#define NODE_FLAGS "--perf-prof --interpreted-frames-native-stack"

/* Whether the user has asked V8 for a jitdump or a log, and so wants them. */
static bool asks_for_files(char *const *words)
{
	for (; *words; words++) {
		g_autofree char *word =
			g_strdelimit(g_strdup(*words), "_", '-');

		if (!strcmp(word, "--perf-prof") || !strcmp(word, "--prof"))
			return true;
	}
	return false;
}

/*
 * Goes through the environment, and so reaches any Node that the command may
 * start. The user's own options come last, and win. Returns whether the files
 * that Node will write are ours to remove.
 */
bool node_switch_on(char *const *argv, char ***env)
{
	const char *theirs = g_environ_getenv(*env, "NODE_OPTIONS");
	g_auto(GStrv) words = g_strsplit(theirs ?: "", " ", -1);
	g_autofree char *options = g_strjoin(" ", NODE_FLAGS, theirs, NULL);

	*env = g_environ_setenv(*env, "NODE_OPTIONS", options, TRUE);
	return !asks_for_files(argv) && !asks_for_files(words);
}

bool node_process_logs_itself(pid_t pid)
{
	g_auto(GStrv) arguments = proc_arguments(pid);

	return asks_for_files(arguments);
}

/* Removes "isolate-ADDRESS-PID-v8.log" from beside "jit-PID.dump". */
void node_remove_logs(const char *dump_path)
{
	const char *pid = strrchr(dump_path, '-') + 1;
	g_autofree char *pattern = g_strdup_printf("isolate-0x*-%lu-v8.log",
						   strtoul(pid, NULL, 10));
	g_autofree char *parent = g_path_get_dirname(dump_path);
	DIR *dir = opendir(parent);
	struct dirent *entry;

	if (!dir)
		return;
	while ((entry = readdir(dir))) {
		if (g_pattern_match_simple(pattern, entry->d_name))
			unlinkat(dirfd(dir), entry->d_name, 0);
	}
	closedir(dir);
}

/* Removes the name of the dump that is open as @fd, if it is V8's. */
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
	node_remove_logs(path);
	return true;
}
