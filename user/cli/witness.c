// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/clock.h"
#include "cli/witness.h"

/*
 * The reader asks whether the witness is up to date by sending the signal that the kernel delivers
 * last. The answer therefore follows the reports of all earlier signals.
 */
#define QUESTION SIGRTMAX
#define ANSWER 0
#define PATIENCE_MS 2000

static pid_t witness;
static int reports = -1;
static u32 unanswered;
static u64 last_report[NSIG];
/* Real-time signals queue and never merge, so each report is matched with one signal. */
static u32 unmatched[NSIG];

/*
 * Renames the witness. Otherwise a signal for all processes that match the reader's name or
 * options, as from pkill, would look like a signal for the group. The command's words stay in the
 * witness's arguments, because a signal that matches them has reached the command too.
 */
static void take_own_name(char *const *command)
{
	prctl(PR_SET_NAME, "signal-witness");
	strncpy(program_invocation_name, "witness",
		*command - program_invocation_name - 1);
}

static void be_witness(int report, pid_t reader, const sigset_t *set)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	dup2(report, STDIN_FILENO);
	closefrom(STDIN_FILENO + 1);
	while (getppid() == reader) {
		siginfo_t info;

		if (sigwaitinfo(set, &info) > 0)
			(void)!write(STDIN_FILENO,
				     &(u8){ info.si_pid == reader ?
						    ANSWER :
						    info.si_signo },
				     1);
	}
	_exit(0);
}

void witness_post(const sigset_t *set, char *const *command)
{
	pid_t reader = getpid();
	int ends[2];

	if (pipe2(ends, O_CLOEXEC | O_NONBLOCK))
		return;
	witness = fork();
	if (!witness) {
		take_own_name(command);
		be_witness(ends[1], reader, set);
	}
	close(ends[1]);
	reports = ends[0];
}

int witness_fd(void)
{
	return reports;
}

void witness_hear(void)
{
	u8 number;
	ssize_t size;

	while ((size = read(reports, &number, 1)) > 0) {
		if (number == ANSWER) {
			unanswered -= !!unanswered;
			continue;
		}
		last_report[number % NSIG] = monotonic_ns();
		unmatched[number % NSIG]++;
	}
	if (!size) {
		close(reports);
		reports = -1;
	}
}

/* On a busy machine, the witness may not have run since the signal came. */
static void catch_up(void)
{
	if (witness <= 0 || reports < 0 || kill(witness, QUESTION))
		return;
	unanswered++;
	while (unanswered && reports >= 0 &&
	       poll(&(struct pollfd){ reports, POLLIN }, 1, PATIENCE_MS) > 0)
		witness_hear();
}

static bool take_report(int number, u64 time)
{
	if (number >= SIGRTMIN)
		return unmatched[number] && unmatched[number]--;
	return last_report[number] && last_report[number] >= time;
}

bool witness_saw(int number, u64 time)
{
	if (take_report(number, time))
		return true;
	catch_up();
	return take_report(number, time);
}
