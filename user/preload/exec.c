// SPDX-License-Identifier: MIT
/* Interposes on libc's functions that start a program; see launch/handover.h. */

#include <alloca.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "launch/handover.h"
#include "preload/hook.h"
#include "process/exec/environment.h"
#include "process/exec/settings.h"
#include "runtime/report.h"

typedef int exec_fn(const char *file, char *const *argv, char *const *envp);
typedef int exec_at_fn(int dir, const char *file, char *const *argv,
		       char *const *envp, int flags);
typedef int exec_fd_fn(int fd, char *const *argv, char *const *envp);
typedef int spawn_fn(pid_t *pid, const char *file,
		     const posix_spawn_file_actions_t *actions,
		     const posix_spawnattr_t *attributes, char *const *argv,
		     char *const *envp);

/* A call to make: one of the four functions, and its arguments except the environment. */
struct call {
	exec_fn *exec;
	exec_at_fn *exec_at;
	exec_fd_fn *exec_fd;
	spawn_fn *spawn;
	const char *file;
	char *const *argv;
	int fd;
	int flags;
	pid_t *pid;
	const posix_spawn_file_actions_t *actions;
	const posix_spawnattr_t *attributes;
};

/* A shell's own getenv() may not work yet. The loader ignores the library in a set-id program. */
__attribute__((constructor(101))) static void begin(void)
{
	int saved = errno;

	handover_init(environ ? environment_get(environ, SETTINGS_VARIABLE) :
				NULL);
	errno = saved;
}

static int make_call(void *context, char *const *envp)
{
	const struct call *call = context;

	if (call->exec)
		return call->exec(call->file, call->argv, envp);
	if (call->exec_at)
		return call->exec_at(call->fd, call->file, call->argv, envp,
				     call->flags);
	if (call->exec_fd)
		return call->exec_fd(call->fd, call->argv, envp);
	return call->spawn(call->pid, call->file, call->actions,
			   call->attributes, call->argv, envp);
}

static int start(struct call *call, const char *path, char *const *envp)
{
	/* File actions may change the directory, and a descriptor needs no /proc. */
	bool may_be_hidden = call->actions || call->exec_at || call->exec_fd;
	struct handover plan;
	int saved = errno;

	handover_plan(&plan, path, call->argv, envp,
		      may_be_hidden ? HANDOVER_MAY_BE_HIDDEN : 0);
	report_send(&(struct report){ plan.hazards });
	errno = saved;
	return handover_run(&plan, make_call, call);
}

static int search_and_start(struct call *call, char *const *envp)
{
	size_t size = program_room(call->file);
	int saved = errno;
	const char *path = program_find(call->file, alloca(size), size);

	errno = saved;
	return start(call, path, envp);
}

static int start_at(struct call *call, char *const *envp)
{
	size_t size = sizeof("/proc/self/fd/-2147483648/") +
		      strnlen(call->file, PATH_MAX);
	char *path = alloca(size);

	if (call->fd == AT_FDCWD || *call->file == '/')
		return start(call, call->file, envp);
	snprintf(path, size, "/proc/self/fd/%d%s%s", call->fd,
		 *call->file ? "/" : "", call->file);
	return start(call, path, envp);
}

HOOK(int, execve, const char *path, char *const *argv, char *const *envp)
{
	return start(&(struct call){ NEXT(execve), .file = path, argv }, path,
		     envp);
}

HOOK(int, execvpe, const char *file, char *const *argv, char *const *envp)
{
	return search_and_start(&(struct call){ NEXT(execvpe), .file = file,
						argv },
				envp);
}

HOOK(int, execveat, int dir, const char *path, char *const *argv,
     char *const *envp, int flags)
{
	return start_at(&(struct call){ .exec_at = NEXT(execveat),
					.file = path ?: "",
					argv,
					dir,
					flags },
			envp);
}

HOOK(int, fexecve, int fd, char *const *argv, char *const *envp)
{
	return start_at(&(struct call){ .exec_fd = NEXT(fexecve),
					.file = "",
					argv,
					fd },
			envp);
}

HOOK(int, posix_spawn, pid_t *pid, const char *path,
     const posix_spawn_file_actions_t *actions,
     const posix_spawnattr_t *attributes, char *const *argv, char *const *envp)
{
	return start(&(struct call){ .spawn = NEXT(posix_spawn),
				     path,
				     argv,
				     .pid = pid,
				     actions,
				     attributes },
		     path, envp);
}

HOOK(int, posix_spawnp, pid_t *pid, const char *file,
     const posix_spawn_file_actions_t *actions,
     const posix_spawnattr_t *attributes, char *const *argv, char *const *envp)
{
	return search_and_start(&(struct call){ .spawn = NEXT(posix_spawnp),
						file,
						argv,
						.pid = pid,
						actions,
						attributes },
				envp);
}

/*
 * In libc, the following functions call libc's own execve(), which no hook sees. So they are
 * replaced.
 */

/*
 * These aliases call our hooks directly. A call by the exported name could reach another library's
 * hook first.
 */
static exec_fn execute __attribute__((alias("execve")));
static exec_fn search_and_execute __attribute__((alias("execvpe")));

REPLACEMENT(int, execv, const char *path, char *const *argv)
{
	return execute(path, argv, environ);
}

REPLACEMENT(int, execvp, const char *file, char *const *argv)
{
	return search_and_execute(file, argv, environ);
}

/* @rest has the arguments after @first up to a NULL, and then the environment, if @has_envp. */
static int start_list(exec_fn *hook, const char *file, const char *first,
		      va_list rest, bool has_envp)
{
	size_t count = 1;
	va_list copy;
	char **argv;

	va_copy(copy, rest);
	for (const char *word = first; word; word = va_arg(copy, char *))
		count++;
	va_end(copy);

	argv = alloca(count * sizeof(*argv));
	argv[0] = (char *)first;
	for (size_t i = 1; i < count; i++)
		argv[i] = va_arg(rest, char *);
	return hook(file, argv, has_envp ? va_arg(rest, char **) : environ);
}

#define LIST_HOOK(name, hook, has_envp)                                  \
	REPLACEMENT(int, name, const char *file, const char *first, ...) \
	{                                                                \
		va_list rest;                                            \
		int ret;                                                 \
                                                                         \
		va_start(rest, first);                                   \
		ret = start_list(hook, file, first, rest, has_envp);     \
		va_end(rest);                                            \
		return ret;                                              \
	}

LIST_HOOK(execl, execute, false)
LIST_HOOK(execle, execute, true)
LIST_HOOK(execlp, search_and_execute, false)

static int take_library_setting(void *unused, char *const *envp)
{
	const char *value = environment_get(envp, "LD_PRELOAD");

	return value ? setenv("LD_PRELOAD", value, 1) : unsetenv("LD_PRELOAD");
}

static bool is_unloadable(const struct handover *plan, const char *setting)
{
	return setting && environment_has(plan->start.envp, setting) &&
	       (plan->start.program.kind != PROGRAM_NATIVE ||
		access(strchr(setting, '=') + 1, R_OK));
}

/*
 * libc starts a shell with the process's own environment. So that environment is changed in the
 * rare process whose shell could not load the library, as after a change of root or of user.
 */
static void prepare_for_shell(void)
{
	struct handover plan;
	int saved = errno;

	handover_plan(&plan, "/bin/sh", NULL, environ, 0);
	if (is_unloadable(&plan, settings_find("LD_PRELOAD")) ||
	    is_unloadable(&plan, settings_spare_library()))
		handover_run(&plan, take_library_setting, NULL);
	errno = saved;
}

HOOK(int, system, const char *command)
{
	prepare_for_shell();
	return NEXT(system)(command);
}

HOOK(FILE *, popen, const char *command, const char *mode)
{
	prepare_for_shell();
	return NEXT(popen)(command, mode);
}
