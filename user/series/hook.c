// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "base/folder.h"
#include "process/priority.h"
#include "series/hook.h"

/* The path is passed as an argument of the shell, so it is never parsed as a command. */
void hook_init(struct hook *hook, const char *command)
{
	g_autofree char *copy = g_strdup(command);

	*hook = (struct hook){ g_strconcat(g_strchomp(copy), " \"$1\"", NULL) };
}

void hook_exit(struct hook *hook)
{
	while (hook->paths.length)
		hook_give_up(hook, hook->paths.head->data,
			     "jitprof-read ended");
	g_queue_clear(&hook->killed);
	g_free(hook->script);
}

void hook_add(struct hook *hook, const char *path)
{
	g_queue_push_tail(&hook->paths, g_strdup(path));
}

bool hook_has(const struct hook *hook, const char *path)
{
	return g_list_find_custom(hook->paths.head, path, (GCompareFunc)strcmp);
}

/* libperf's descriptors stay open across exec, and would keep the sampling alive. */
static void spare_counters(posix_spawn_file_actions_t *files)
{
	g_autoptr(GPtrArray) numbers = NULL;
	auto_folder fds = FOLDER_NONE;

	folder_open(&fds, "/proc/self/fd");
	numbers = folder_list(fds.fd);
	for (guint i = 0; i < numbers->len; i++) {
		g_autofree char *link = folder_path_of(&fds, numbers->pdata[i]);
		g_autofree char *file = g_file_read_link(link, NULL);

		if (!g_strcmp0(file, "anon_inode:[perf_event]"))
			posix_spawn_file_actions_addclose(
				files,
				(int)strtol(numbers->pdata[i], NULL, 10));
	}
}

/* The command gets its own process group, which Ctrl-C spares and which we can kill whole. */
static int start(struct hook *hook, char *path)
{
	char *argv[] = { "sh", "-c", hook->script, "on-rotate", path, NULL };
	posix_spawn_file_actions_t files;
	posix_spawnattr_t attributes;
	sigset_t all, none;
	int err;

	sigfillset(&all);
	sigemptyset(&none);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigdefault(&attributes, &all);
	posix_spawnattr_setsigmask(&attributes, &none);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP |
						      POSIX_SPAWN_SETSIGDEF |
						      POSIX_SPAWN_SETSIGMASK);
	/* The reader's standard input and output belong to the profiled command. */
	posix_spawn_file_actions_init(&files);
	posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null",
					 O_RDONLY, 0);
	posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO);
	spare_counters(&files);

	err = priority_spawn(&hook->pid, "/bin/sh", &files, &attributes, argv);
	posix_spawn_file_actions_destroy(&files);
	posix_spawnattr_destroy(&attributes);
	return err;
}

static void drop_first(struct hook *hook)
{
	hook->pid = 0;
	g_free(g_queue_pop_head(&hook->paths));
}

static void collect(struct hook *hook)
{
	const char *path = hook->paths.head->data;
	int status = 0;

	if (!waitpid(hook->pid, &status, WNOHANG))
		return;
	if (WIFSIGNALED(status))
		warning_print("the --on-rotate command died of signal %d on %s",
			      WTERMSIG(status), path);
	else if (status)
		warning_print(
			"the --on-rotate command failed with status %d on %s",
			WEXITSTATUS(status), path);
	drop_first(hook);
}

/* A killed command may take any time to die, for example on a disk that hangs. */
static void reap_killed(struct hook *hook)
{
	for (GList *link = hook->killed.head, *next; link; link = next) {
		next = link->next;
		if (waitpid(GPOINTER_TO_INT(link->data), NULL, WNOHANG))
			g_queue_delete_link(&hook->killed, link);
	}
}

bool hook_step(struct hook *hook)
{
	reap_killed(hook);
	if (hook->pid)
		collect(hook);
	while (!hook->pid && hook->paths.length) {
		int err = start(hook, hook->paths.head->data);

		if (!err)
			break;
		warning_print("cannot run the --on-rotate command on %s: %s",
			      (char *)hook->paths.head->data, strerror(err));
		drop_first(hook);
	}
	return hook->paths.length;
}

/* Recordings are removed oldest first, so only the first in the queue can be @path. */
void hook_give_up(struct hook *hook, const char *path, const char *why)
{
	if (g_strcmp0(g_queue_peek_head(&hook->paths), path))
		return;
	warning_print("the --on-rotate command %s %s when %s",
		      hook->pid ? "was killed, as it was still working on" :
				  "had not yet started on",
		      path, why);
	if (hook->pid) {
		kill(-hook->pid, SIGKILL);
		g_queue_push_tail(&hook->killed, GINT_TO_POINTER(hook->pid));
	}
	drop_first(hook);
}
