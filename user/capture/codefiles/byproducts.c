// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <unistd.h>

#include "capture/codefiles/byproducts.h"
#include "launch/preload.h"
#include "process/ledger.h"
#include "process/proc.h"
#include "protocol/agent-log.h"
#include "runtime/runtime.h"
#include "runtime/v8/files.h"
#include "runtime/v8/flags.h"

#define V8_DUMP "jit-PID.dump"
#define V8_STRAY_DUMP "jit-PID" V8_STRAY_DUMP_SUFFIX

/* A script between us and the process may have asked, too. */
static void note_runtime(struct process *process, const struct runtime *runtime,
			 char **command)
{
	g_auto(GStrv) arguments = proc_strings((pid_t)process->pid, "cmdline");
	g_auto(GStrv) env = proc_strings((pid_t)process->pid, "environ");
	const char *options = g_environ_getenv(env, "NODE_OPTIONS");
	bool is_on = !(process->signs & runtime->signs) &&
		     !runtime_is_set_by_user(runtime, command, environ);

	process->runtime = runtime;
	process->borrows_runtime = false;
	process->litters = is_on &&
			   !runtime_is_set_by_user(runtime, arguments, env);
	process->litters_v8 = runtime == runtime_node && is_on &&
			      (!*env || strstr(options ?: "", V8_FLAGS)) &&
			      !v8_dump_is_wanted(arguments, options);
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

void litter_note_python(struct process *process, char **command)
{
	note_runtime(process, runtime_python, command);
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

/* Whether @process writes the file at @path only because of us, outside the spools. */
bool byproducts_include(const struct process *process, const char *path)
{
	g_autofree char *dir = g_path_get_dirname(path);

	if (is_named(process, path, V8_STRAY_DUMP) ||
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

/* What is done with each file of a process's litter. */
struct visit {
	void (*handle)(const struct visit *visit, int dir, const char *name);
	const struct process *process;
	int ledger;
};

static void visit_file(const struct visit *visit, int dir, const char *pattern)
{
	g_autofree char *name = name_of(visit->process, pattern);
	struct stat st;

	if (!fstatat(dir, name, &st, AT_SYMLINK_NOFOLLOW) &&
	    S_ISREG(st.st_mode) && process_may_own(visit->process, &st))
		visit->handle(visit, dir, name);
}

static void visit_v8_files(const struct visit *visit, int dir)
{
	g_autoptr(GPtrArray) logs =
		node_list_logs(dir, visit->process->view.inner_pid);

	visit_file(visit, dir, V8_DUMP);
	for (guint i = 0; i < logs->len; i++)
		visit->handle(visit, dir, logs->pdata[i]);
}

static void visit_directory(const struct visit *visit, const char *path)
{
	const struct process *process = visit->process;
	const char *const *files = process->runtime->files;
	int dir = path ? view_find(&process->view, path, O_DIRECTORY) : -1;
	/* There, the library has kept away what was not asked for. */
	bool is_tidy = process->runtime == runtime_node && process->preloaded;

	if (dir < 0)
		return;
	if (is_tidy)
		visit_file(visit, dir, V8_STRAY_DUMP);
	for (; !is_tidy && process->litters && *files; files++)
		visit_file(visit, dir, *files);
	if (!is_tidy && process->litters_v8 && path == process->dump_dir)
		visit_v8_files(visit, dir);
	close(dir);
}

static void visit_all(const struct visit *visit)
{
	if (!visit->process->runtime)
		return;
	visit_directory(visit, "/tmp");
	visit_directory(visit, getenv("TMPDIR"));
	visit_directory(visit, visit->process->dump_dir);
}

static void list_file(const struct visit *visit, int dir, const char *name)
{
	ledger_add(visit->ledger, visit->process->pid, dir, name);
}

void byproducts_list(struct process *process, int ledger)
{
	process->is_in_ledger |= !!process->runtime;
	visit_all(&(struct visit){ list_file, process, ledger });
}

static void remove_file(const struct visit *visit, int dir, const char *name)
{
	unlinkat(dir, name, 0);
}

void byproducts_remove(const struct process *process, int ledger)
{
	visit_all(&(struct visit){ remove_file, process });
	if (process->is_in_ledger)
		ledger_strike(ledger, process->pid);
}
