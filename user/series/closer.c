// SPDX-License-Identifier: GPL-2.0-only

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/draft.h"
#include "base/error.h"
#include "base/fatal.h"
#include "base/interrupt.h"
#include "base/lock.h"
#include "base/progress.h"
#include "base/text.h"
#include "base/remove.h"
#include "series/closer.h"

#define POLL_US 10000
/* A killed child may take any time to die, for example on a disk that hangs. */
#define POLLS_AFTER_KILL 500

/* Free it with g_free(). */
static char *say_journal_is_safe(const struct folder *recording)
{
	g_autofree char *word = text_for_shell(recording->path);

	return g_strdup_printf(
		"the journal is safe, and 'jitprof-read convert %s' writes the other files",
		word);
}

void closer_enter(const struct folder *recording, int last_signal)
{
	g_autofree char *safe = NULL;

	prctl(PR_SET_PDEATHSIG, last_signal);
	safe = say_journal_is_safe(recording);
	fatal_explain_memory(
		" while closing the recording; %s on a machine with more memory",
		safe);
}

static void remove_drafts(const struct folder *recording)
{
	g_autoptr(GPtrArray) names = folder_list(recording->fd);

	for (guint i = 0; i < names->len; i++) {
		if (draft_is_temporary(names->pdata[i]))
			remove_tree(recording->fd, names->pdata[i]);
	}
}

static int fail_unfinished(const struct folder *recording, const char *what)
{
	g_autofree char *safe = say_journal_is_safe(recording);

	remove_drafts(recording);
	return fail("%s; %s", what, safe);
}

static int fail_interrupted(const struct folder *recording)
{
	return fail_unfinished(recording, "closing was stopped");
}

int closer_poll(struct closer *closer)
{
	g_autofree char *what = NULL;
	int status = 0;

	if (!closer->pid)
		return 0;
	if (!TEMP_FAILURE_RETRY(
		    waitpid(closer->pid, &status, WNOHANG | WUNTRACED)))
		return 1;
	if (WIFSTOPPED(status)) {
		warning_print(
			"the process that closes %s was stopped, and has been told to go on",
			closer->recording->path);
		kill(closer->pid, SIGCONT);
		return 1;
	}
	closer->pid = 0;
	if (!WIFSIGNALED(status))
		return status ? -1 : 0;
	what = g_strdup_printf(
		"the process that was closing %s died of signal %d%s",
		closer->recording->path, WTERMSIG(status),
		WTERMSIG(status) == SIGKILL ? ", as when memory runs out" : "");
	return fail_unfinished(closer->recording, what);
}

int closer_wait(struct closer *closer)
{
	int ret;

	while ((ret = closer_poll(closer)) > 0 && !interrupted())
		usleep(POLL_US);
	if (ret <= 0)
		return ret;
	kill(closer->pid, SIGKILL);
	for (int i = 0;
	     i < POLLS_AFTER_KILL && !waitpid(closer->pid, NULL, WNOHANG); i++)
		usleep(POLL_US);
	closer->pid = 0;
	progress_erase();
	return fail_interrupted(closer->recording);
}

int closer_run(const struct folder *recording, int (*work)(void *context),
	       void *context)
{
	struct closer closer = { .recording = recording };
	int ret;

	if (interrupted())
		return fail_interrupted(recording);
	closer.pid = fork();
	if (closer.pid)
		return closer.pid < 0 ? work(context) : closer_wait(&closer);

	closer_enter(recording, SIGKILL);
	locks_close_in_child();
	ret = work(context);
	failure_print();
	_exit(ret ? EXIT_FAILURE : EXIT_SUCCESS);
}
