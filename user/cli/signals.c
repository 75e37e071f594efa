// SPDX-License-Identifier: GPL-2.0-only
/*
 * Requests to stop a recording, and passing signals on to the command. A thread does both, so
 * they work whatever the reader is busy with.
 *
 * The command must get each signal once. One for our whole process group, from
 * a terminal or from timeout(1), has reached it already; one for us alone has
 * not; and nothing in a signal says which it was. So a witness sits in the
 * group, and reports the signals that it gets.
 */

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/error.h"
#include "base/interrupt.h"
#include "base/thread.h"
#include "cli/signals.h"
#include "common/clock.h"

/* Requests this close together are one, and the witness has had time. */
#define SETTLE (100 * NSEC_PER_MSEC)
#define WAITING_MAX 64

struct arrival {
	u64 time;
	siginfo_t info;
	bool is_overruled; /* by a SIGCONT since */
};

/* The thread's own, once it has started. */
static struct {
	GThread *thread;
	pthread_t reader;
	pid_t command;
	int command_fd; /* unlike its pid, this can never be another process's */
	int signals;
	int witness;
	u64 witnessed[NSIG]; /* when it last reported each */
	u64 last_request;
	struct arrival waiting[WAITING_MAX];
	size_t count;
} relay = { .command_fd = -1, .witness = -1 };

/* Shared between the threads. */
static int requests;
static int interrupting_request = INT_MAX;
static u64 closing_start;

static bool is_job_control(int number)
{
	return number == SIGTSTP || number == SIGTTIN || number == SIGTTOU;
}

/* All but those that tell of the reader's own faults, children and limits. */
static void list_passed_on(sigset_t *set)
{
	static const int ours[] = { SIGCHLD, SIGPIPE, SIGXFSZ, SIGXCPU, SIGSEGV,
				    SIGBUS,  SIGILL,  SIGFPE,  SIGTRAP, SIGSYS };

	sigfillset(set);
	for (size_t i = 0; i < ARRAY_SIZE(ours); i++)
		sigdelset(set, ours[i]);
}

/* Without a command, these end the recording in order. nohup asks us to outlive the terminal. */
static void list_stops(sigset_t *set)
{
	static const int stops[] = { SIGINT,  SIGTERM, SIGHUP, SIGQUIT,
				     SIGUSR1, SIGUSR2, SIGALRM };
	struct sigaction hangup;

	sigemptyset(set);
	for (size_t i = 0; i < ARRAY_SIZE(stops); i++)
		sigaddset(set, stops[i]);
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler == SIG_IGN)
		sigdelset(set, SIGHUP);
}

static void be_witness(int report, pid_t reader, const sigset_t *set)
{
	prctl(PR_SET_NAME, "signal-witness");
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

/* Without one, every signal is passed on. */
void signals_post_witness(void)
{
	pid_t reader = getpid();
	sigset_t set, before;
	int ends[2];

	if (pipe2(ends, O_CLOEXEC | O_NONBLOCK))
		return;
	list_passed_on(&set);
	sigprocmask(SIG_BLOCK, &set, &before);
	if (!fork())
		be_witness(ends[1], reader, &set);
	sigprocmask(SIG_SETMASK, &before, NULL);
	close(ends[1]);
	relay.witness = ends[0];
}

/*
 * A first request that comes as closing begins is what has ended the target. A terminal that goes
 * away sends several hangups. Neither asks for the closing to stop.
 */
static bool interrupts(int number, int count, u64 now)
{
	/* SIGNALS-1: the start is set by then. Partner: signals_begin_closing(). */
	if (count < __atomic_load_n(&interrupting_request, __ATOMIC_ACQUIRE))
		return false;
	return number != SIGHUP &&
	       (count > 1 || now > closing_start + 3 * SETTLE);
}

static void count_request(int number, u64 now)
{
	bool is_plain = number == SIGINT || number == SIGTERM;
	int count;

	if ((relay.command && !is_plain) || now < relay.last_request + SETTLE)
		return;
	relay.last_request = now;
	count = __atomic_add_fetch(&requests, 1, __ATOMIC_RELAXED);
	if (interrupts(number, count, now))
		interrupt();
	/* This ends the reader's wait. */
	pthread_kill(relay.reader, SIGCHLD);
}

/* As if we had never caught it, so the shell sees its job stop in the usual way. */
static void stop_with_job(int number)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, number);
	raise(number);
	pthread_sigmask(SIG_UNBLOCK, &set, NULL);
	pthread_sigmask(SIG_BLOCK, &set, NULL);
}

static void forget_job_control(void)
{
	for (size_t i = 0; i < relay.count; i++) {
		if (is_job_control(relay.waiting[i].info.si_signo))
			relay.waiting[i].is_overruled = true;
	}
}

static void receive(u64 now)
{
	struct signalfd_siginfo got;

	while (relay.count < WAITING_MAX &&
	       read(relay.signals, &got, sizeof(got)) == sizeof(got)) {
		struct arrival *arrival = &relay.waiting[relay.count];
		int number = (int)got.ssi_signo;

		count_request(number, now);
		if (number == SIGCONT)
			forget_job_control();
		*arrival = (struct arrival){
			now, { .si_signo = number, .si_code = got.ssi_code }
		};
		arrival->info.si_pid = (pid_t)got.ssi_pid;
		arrival->info.si_uid = got.ssi_uid;
		arrival->info.si_ptr = GSIZE_TO_POINTER(got.ssi_ptr);
		if (is_job_control(number) && got.ssi_code == SI_KERNEL)
			stop_with_job(number);
		else if (relay.command)
			relay.count++;
	}
}

static void hear_witness(u64 now)
{
	u8 number;
	ssize_t size;

	while ((size = read(relay.witness, &number, 1)) > 0)
		relay.witnessed[number % NSIG] = now;
	if (!size) {
		close(relay.witness);
		relay.witness = -1;
	}
}

/* Services take job control's signals as orders, so only those for the whole group stop us. */
static void pass_on(struct arrival *arrival)
{
	int number = arrival->info.si_signo;
	bool was_for_group = relay.witnessed[number] &&
			     relay.witnessed[number] + SETTLE >= arrival->time;

	if (!was_for_group || getpgid(relay.command) != getpgrp())
		syscall(SYS_pidfd_send_signal, relay.command_fd, number,
			arrival->info.si_code == SI_QUEUE ? &arrival->info :
							    NULL,
			0);
	if (was_for_group && is_job_control(number) && !arrival->is_overruled)
		stop_with_job(number);
}

/* The reader forks meanwhile, so this takes no lock and allocates nothing. */
static void *run_relay(void *unused)
{
	for (;;) {
		struct pollfd fds[] = {
			{ relay.count < WAITING_MAX ? relay.signals : -1,
			  POLLIN },
			{ relay.witness, POLLIN },
		};
		u64 now = monotonic_ns(), due = relay.waiting[0].time + SETTLE;

		poll(fds, ARRAY_SIZE(fds),
		     relay.count ?
			     (int)((MAX(due, now) - now) / NSEC_PER_MSEC) + 1 :
			     -1);
		receive(monotonic_ns());
		now = monotonic_ns();
		hear_witness(now);
		while (relay.count && now >= relay.waiting[0].time + SETTLE) {
			pass_on(&relay.waiting[0]);
			memmove(relay.waiting, relay.waiting + 1,
				--relay.count * sizeof(*relay.waiting));
		}
	}
	return NULL;
}

static void on_child(int number)
{
}

int signals_catch(pid_t command)
{
	sigset_t set;

	/* This one ends waits early. The next two make writes fail instead, which is reported. */
	sigaction(SIGCHLD,
		  &(struct sigaction){ .sa_handler = on_child,
				       .sa_flags = SA_RESTART },
		  NULL);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);

	(command ? list_passed_on : list_stops)(&set);
	pthread_sigmask(SIG_BLOCK, &set, NULL);
	relay.reader = pthread_self();
	relay.command = command;
	relay.signals = signalfd(-1, &set, SFD_NONBLOCK | SFD_CLOEXEC);
	if (command)
		relay.command_fd = (int)syscall(SYS_pidfd_open, command, 0);
	if (relay.signals < 0 || (command && relay.command_fd < 0))
		return fail("cannot watch for signals: %s; raise 'ulimit -n'",
			    strerror(errno));
	relay.thread = thread_start("signals", run_relay, NULL);
	return relay.thread ?
		       0 :
		       fail("cannot start a thread; raise 'ulimit -u' or 'ulimit -v'");
}

int signals_stop_requests(void)
{
	return __atomic_load_n(&requests, __ATOMIC_RELAXED);
}

void signals_begin_closing(bool command_runs)
{
	closing_start = monotonic_ns();
	/* SIGNALS-1: publishes the start. Partner: interrupts(). */
	__atomic_store_n(&interrupting_request,
			 MAX(signals_stop_requests(), command_runs) + 1,
			 __ATOMIC_RELEASE);
}
