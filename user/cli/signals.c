// SPDX-License-Identifier: GPL-2.0-only
/* Requests to stop a recording, which also end its waits early. */

#include <errno.h>
#include <signal.h>

#include "cli/signals.h"
#include "common/types.h"

static volatile sig_atomic_t stop_requests;
static volatile sig_atomic_t command_pid;

static void on_stop(int number, siginfo_t *info, void *context)
{
	int saved = errno;

	stop_requests++;
	/* A terminal's signal has reached the command already. */
	if (command_pid && info->si_code != SI_KERNEL)
		kill(command_pid, number);
	errno = saved;
}

static void on_child(int number)
{
}

void signals_catch(void)
{
	static const int stops[] = { SIGINT, SIGTERM, SIGHUP };
	struct sigaction stop = { .sa_sigaction = on_stop,
				  .sa_flags = SA_SIGINFO | SA_RESTART };
	struct sigaction child = { .sa_handler = on_child,
				   .sa_flags = SA_RESTART };
	struct sigaction hangup;

	/* nohup has asked us to outlive the terminal. */
	sigaction(SIGHUP, NULL, &hangup);
	for (size_t i = 0; i < ARRAY_SIZE(stops); i++) {
		if (stops[i] != SIGHUP || hangup.sa_handler != SIG_IGN)
			sigaction(stops[i], &stop, NULL);
	}
	sigaction(SIGCHLD, &child, NULL);

	/* These writes fail instead, and are reported. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
}

/* From now on, pass requests on to @command; to nobody if it is 0. */
void signals_pass_to(pid_t command)
{
	command_pid = command;
}

int signals_stop_requests(void)
{
	return stop_requests;
}
