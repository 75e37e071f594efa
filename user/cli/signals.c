// SPDX-License-Identifier: GPL-2.0-only
/*
 * Requests to stop a recording, and passing them on to the command.
 *
 * The command must get each signal once. One for our whole process group, from
 * a terminal or from timeout(1), has reached it already; one for us alone has
 * not; and nothing in a signal says which it was. So a witness sits in the
 * group, and reports the signals that it gets.
 */

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "cli/signals.h"
#include "common/clock.h"

/* Signals this close together are one request, and the witness has had time. */
#define SETTLE (100 * NSEC_PER_MSEC)

static const int stops[] = { SIGINT, SIGTERM, SIGHUP };

static volatile sig_atomic_t caught;
static u64 caught_time;
static int requests;
static int witness = -1;

static void on_stop(int number)
{
	caught = number;
}

static void on_child(int number)
{
}

static void be_witness(int report, pid_t reader)
{
	sigset_t set;

	sigemptyset(&set);
	for (size_t i = 0; i < ARRAY_SIZE(stops); i++)
		sigaddset(&set, stops[i]);
	sigprocmask(SIG_BLOCK, &set, NULL);

	prctl(PR_SET_NAME, "signal-witness");
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	dup2(report, STDIN_FILENO);
	closefrom(STDIN_FILENO + 1);
	while (getppid() == reader) {
		if (sigwaitinfo(&set, NULL) > 0 &&
		    write(STDIN_FILENO, "", 1) < 0)
			break;
	}
	_exit(0);
}

/* Without one, every signal is passed on. Call it before mapping any ring. */
void signals_post_witness(void)
{
	pid_t reader = getpid();
	int ends[2];

	if (pipe2(ends, O_CLOEXEC | O_NONBLOCK))
		return;
	if (!fork())
		be_witness(ends[1], reader);
	close(ends[1]);
	witness = ends[0];
}

/* The signals also end waits early. */
void signals_catch(void)
{
	struct sigaction action = { .sa_handler = on_stop,
				    .sa_flags = SA_RESTART };
	struct sigaction hangup;

	/* nohup has asked us to outlive the terminal. */
	sigaction(SIGHUP, NULL, &hangup);
	for (size_t i = 0; i < ARRAY_SIZE(stops); i++) {
		if (stops[i] != SIGHUP || hangup.sa_handler != SIG_IGN)
			sigaction(stops[i], &action, NULL);
	}
	action.sa_handler = on_child;
	sigaction(SIGCHLD, &action, NULL);

	/* These writes fail instead, and are reported. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
}

/* Returns the count of requests so far. Call it often; @command may be 0. */
int signals_relay(pid_t command)
{
	char reports[64];

	if (caught && !caught_time) {
		caught_time = monotonic_ns();
		requests++;
	}
	if (caught && monotonic_ns() >= caught_time + SETTLE) {
		if (read(witness, reports, sizeof(reports)) <= 0 && command)
			kill(command, caught);
		caught = 0;
		caught_time = 0;
	}
	return requests;
}
