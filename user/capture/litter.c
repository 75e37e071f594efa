// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <unistd.h>

#include "capture/litter.h"
#include "common/jvm.h"
#include "common/v8.h"
#include "launch/node.h"
#include "launch/preload.h"
#include "launch/runtimes.h"
#include "source/proc.h"

#define V8_DUMP "jit-PID.dump"

/* A script between us and the process may have asked, too. */
static void note_runtime(struct process *process, const struct runtime *runtime,
			 char **command)
{
	g_auto(GStrv) arguments = proc_strings((pid_t)process->pid, "cmdline");
	g_auto(GStrv) env = proc_strings((pid_t)process->pid, "environ");

	process->runtime = runtime;
	process->borrows_runtime = false;
	process->litters = !runtime_is_set_by_user(runtime, command, environ) &&
			   !runtime_is_set_by_user(runtime, arguments, env);
	process->litters_v8 =
		runtime == runtime_node &&
		!v8_dump_is_wanted(command, getenv("NODE_OPTIONS")) &&
		!v8_dump_is_wanted(arguments,
				   g_environ_getenv(env, "NODE_OPTIONS"));
}

/* @process descends from @command, and has mapped the file at @path. */
void litter_note_image(struct process *process, const char *path,
		       char **command)
{
	const struct runtime *runtime = runtime_of_image(path);

	process->preloaded |= g_str_has_suffix(path, "/" PRELOAD_LIBRARY);
	if (runtime && runtime->program)
		note_runtime(process, runtime, command);
}

/* Node may go by any name. Its dump is known by the header, if that is out. */
void litter_note_dump(struct process *process, int fd, char **command)
{
	if ((!process->runtime || process->borrows_runtime) && fd >= 0 &&
	    node_wrote_dump(fd))
		note_runtime(process, runtime_node, command);
}

/* Free it with g_free(). */
static char *name_of(const struct process *process, const char *pattern)
{
	g_autofree char *pid = g_strdup_printf("%u", process->view.inner_pid);
	GString *name = g_string_new(pattern);

	g_string_replace(name, "PID", pid, 1);
	return g_string_free(name, FALSE);
}

static bool is_named(const struct process *process, const char *path,
		     const char *pattern)
{
	g_autofree char *name = name_of(process, pattern);

	return !strcmp(strrchr(path, '/') + 1, name);
}

/* Whether @process writes the file at @path only because of us. @spool may be NULL. */
bool litter_includes(const struct process *process, const char *path,
		     const char *spool)
{
	g_autofree char *dir = g_path_get_dirname(path);

	if (!g_strcmp0(dir, spool) ||
	    is_named(process, dir, JVM_DIR_PREFIX "PID") ||
	    (process->litters_v8 && is_named(process, path, V8_DUMP)))
		return true;
	for (size_t i = 0; process->litters && process->runtime->files[i];
	     i++) {
		if (is_named(process, path, process->runtime->files[i]))
			return true;
	}
	return false;
}

static void remove_file(const struct process *process, int dir,
			const char *pattern)
{
	g_autofree char *name = name_of(process, pattern);
	struct stat st;

	if (!fstatat(dir, name, &st, AT_SYMLINK_NOFOLLOW) &&
	    S_ISREG(st.st_mode) && process_may_own(process, &st))
		unlinkat(dir, name, 0);
}

static void remove_from(const struct process *process, const char *path)
{
	const char *const *files = process->runtime->files;
	int dir = path ? view_find(&process->view, path, O_DIRECTORY) : -1;

	if (dir < 0)
		return;
	for (; process->litters && *files; files++)
		remove_file(process, dir, *files);
	if (process->litters_v8 && path == process->dump_dir) {
		remove_file(process, dir, V8_DUMP);
		node_remove_logs(dir, process->view.inner_pid);
	}
	close(dir);
}

void litter_remove(const struct process *process)
{
	/* There, the library has kept away what was not asked for. */
	if (!process->runtime ||
	    (process->runtime == runtime_node && process->preloaded &&
	     process->view.uid == geteuid()))
		return;
	remove_from(process, "/tmp");
	remove_from(process, getenv("TMPDIR"));
	remove_from(process, process->dump_dir);
}
