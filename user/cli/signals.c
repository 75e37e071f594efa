// SPDX-License-Identifier: GPL-2.0-only
/*
 * Requests to stop a recording, and passing signals on to the command. A thread does both, so
 * they work whatever the reader is busy with.
 */

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/interrupt.h"
#include "base/thread.h"
#include "cli/signals.h"
#include "cli/witness.h"

/*
 * Requests that are closer together than this count as one. A signal also waits this long before it
 * is passed on, so that the witness can report it.
 */
#define SETTLE (100 * NSEC_PER_MSEC)
#define WAITING_MAX 64

struct arrival {
	u64 time;
	siginfo_t info;
	bool is_overruled; /* a SIGCONT has arrived since */
};

/* Once the relay thread has started, no other thread uses this state. */
static struct {
	GThread *thread;
	pthread_t reader;
	pid_t command;
	/* A pidfd, which unlike a pid can never refer to another process */
	int command_fd;
	/* The terminal on which the reader is a shell's job, or -1 */
	int terminal;
	int signals;
	u64 last_request;
	struct arrival waiting[WAITING_MAX];
	size_t count;
} relay = { .command_fd = -1, .terminal = -1 };

/* Shared between the threads. */
static int requests;
static int interrupting_request = INT_MAX;
static u64 closing_start;

static bool is_job_control(int number)
{
	return number == SIGTSTP || number == SIGTTIN || number == SIGTTOU;
}

/* Lists all signals except those that report the reader's own faults, children and limits. */
static void list_passed_on(sigset_t *set)
{
	static const int ours[] = { SIGCHLD, SIGPIPE, SIGXFSZ, SIGXCPU, SIGSEGV,
				    SIGBUS,  SIGILL,  SIGFPE,  SIGTRAP, SIGSYS };

	sigfillset(set);
	for (size_t i = 0; i < ARRAY_SIZE(ours); i++)
		sigdelset(set, ours[i]);
}

/*
 * Without a command, these signals end the recording cleanly. An ignored SIGHUP, as under nohup,
 * stays ignored.
 */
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

/*
 * Whether a request to stop interrupts the closing of the recording. A first request that comes
 * just as closing begins does not, because it is the signal that ended the target. SIGHUP does not
 * either, because a terminal that goes away sends several.
 */
static bool interrupts(int number, int count, u64 now)
{
	/* SIGNALS-1: closing_start is set by then. Partner: signals_begin_closing(). */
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

/*
 * Stops the reader by the signal's default action, so that the shell sees its job stop in the usual
 * way.
 */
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

/* @field names a set of signals in /proc, such as "\nSigIgn:". */
static bool command_has_in(const char *field, int number)
{
	char path[32], status[4096] = "";
	const char *set;
	int fd;

	snprintf(path, sizeof(path), "/proc/%d/status", relay.command);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return false;
	(void)!read(fd, status, sizeof(status) - 1);
	close(fd);
	set = strstr(status, field);
	return set &&
	       strtoull(set + strlen(field), NULL, 16) >> (number - 1) & 1;
}

/* A command that ignores Ctrl-Z keeps the terminal, and so must its reader. */
static void stop_if_command_does(int number)
{
	if (!command_has_in("\nSigIgn:", number))
		stop_with_job(number);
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
			stop_if_command_does(number);
		else if (relay.command)
			relay.count++;
	}
}

/*
 * A command may signal its parent, for example to say that it is ready. Sending that signal back
 * must not kill the command.
 */
static bool would_backfire(const siginfo_t *info)
{
	return info->si_pid == relay.command && info->si_signo != SIGINT &&
	       info->si_signo != SIGTERM &&
	       !command_has_in("\nSigCgt:", info->si_signo);
}

/*
 * Services use the job control signals as commands, so the reader stops only for a signal to the
 * whole process group.
 */
static void pass_on(struct arrival *arrival)
{
	siginfo_t *info = &arrival->info;
	bool was_for_group =
		witness_saw(info->si_signo, arrival->time - SETTLE);
	int number = info->si_signo;

	if ((!was_for_group || getpgid(relay.command) != getpgrp()) &&
	    !would_backfire(info))
		syscall(SYS_pidfd_send_signal, relay.command_fd, number,
			info->si_code == SI_QUEUE ? info : NULL, 0);
	if (was_for_group && is_job_control(number) && !arrival->is_overruled)
		stop_if_command_does(number);
}

/*
 * A program that reads Ctrl-Z itself stops only itself, and the shell would go on waiting for the
 * reader. So the reader stops too. A command that is a shell has given the terminal to its own
 * process group, and must get the terminal back afterwards.
 */
static void follow_command_into_stop(void)
{
	siginfo_t info = { 0 };
	pid_t foreground;

	if (relay.terminal < 0 ||
	    waitid(P_PID, relay.command, &info, WSTOPPED | WNOHANG) ||
	    !info.si_pid)
		return;
	foreground = tcgetpgrp(relay.terminal);
	if (foreground != getpgrp() && foreground != getpgid(relay.command))
		return;
	stop_with_job(info.si_status);
	if (tcgetpgrp(relay.terminal) == getpgrp())
		tcsetpgrp(relay.terminal, foreground);
}

static int timeout_ms(void)
{
	u64 now = monotonic_ns(), due = relay.waiting[0].time + SETTLE;

	if (relay.count)
		return (int)((MAX(due, now) - now) / NSEC_PER_MSEC) + 1;
	return relay.terminal < 0 ? -1 : (int)(SETTLE / NSEC_PER_MSEC);
}

/*
 * The main thread forks while this thread runs, so this thread takes no lock and allocates nothing.
 */
static void *run_relay(void *unused)
{
	for (;;) {
		struct pollfd fds[] = {
			{ relay.count < WAITING_MAX ? relay.signals : -1,
			  POLLIN },
			{ witness_fd(), POLLIN },
		};
		u64 now;

		poll(fds, ARRAY_SIZE(fds), timeout_ms());
		follow_command_into_stop();
		receive(monotonic_ns());
		now = monotonic_ns();
		witness_hear();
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

int signals_catch(pid_t command, char *const *argv)
{
	sigset_t set;

	/*
	 * SIGCHLD ends the reader's waits early. Ignoring SIGPIPE and SIGXFSZ makes a write fail
	 * instead, and that failure is reported.
	 */
	sigaction(SIGCHLD,
		  &(struct sigaction){ .sa_handler = on_child,
				       .sa_flags = SA_RESTART },
		  NULL);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);

	(command ? list_passed_on : list_stops)(&set);
	pthread_sigmask(SIG_BLOCK, &set, NULL);
	if (command)
		witness_post(&set, argv);
	relay.reader = pthread_self();
	relay.command = command;
	relay.signals = signalfd(-1, &set, SFD_NONBLOCK | SFD_CLOEXEC);
	if (command)
		relay.command_fd = (int)syscall(SYS_pidfd_open, command, 0);
	/* A session's leader has no shell above it that could wake it. */
	if (command && getpgrp() == getpid() && getsid(0) != getpid())
		relay.terminal =
			open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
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
	/* SIGNALS-1: publishes closing_start. Partner: interrupts(). */
	__atomic_store_n(&interrupting_request,
			 MAX(signals_stop_requests(), command_runs) + 1,
			 __ATOMIC_RELEASE);
}
