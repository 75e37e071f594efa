// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "cli/witness.h"

static int reports = -1;
static u64 last_report[NSIG];
/* Real-time signals queue and never merge, so each report answers for one. */
static u32 unmatched[NSIG];

static void be_witness(int report, pid_t reader, const sigset_t *set)
{
	/* A signal for all that go by the reader's name must not look like one for the group. */
	prctl(PR_SET_NAME, "signal-witness");
	strncpy(program_invocation_name, "witness",
		strlen(program_invocation_name));
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	dup2(report, STDIN_FILENO);
	closefrom(STDIN_FILENO + 1);
	while (getppid() == reader) {
		int number = sigwaitinfo(set, NULL);

		if (number > 0)
			(void)!write(STDIN_FILENO, &(u8){ number }, 1);
	}
	_exit(0);
}

void witness_post(const sigset_t *set)
{
	pid_t reader = getpid();
	int ends[2];

	if (pipe2(ends, O_CLOEXEC | O_NONBLOCK))
		return;
	if (!fork())
		be_witness(ends[1], reader, set);
	close(ends[1]);
	reports = ends[0];
}

int witness_fd(void)
{
	return reports;
}

void witness_hear(u64 now)
{
	u8 number;
	ssize_t size;

	while ((size = read(reports, &number, 1)) > 0) {
		last_report[number % NSIG] = now;
		unmatched[number % NSIG]++;
	}
	if (!size) {
		close(reports);
		reports = -1;
	}
}

bool witness_saw(int number, u64 time)
{
	if (number >= SIGRTMIN)
		return unmatched[number] && unmatched[number]--;
	return last_report[number] && last_report[number] >= time;
}
