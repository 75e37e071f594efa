// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"
#include "process/proc.h"
#include "process/timens.h"
#include "runtime/dotnet/diagnostics/session.h"
#include "runtime/dotnet/helper/helper.h"
#include "runtime/dotnet/helper/history.h"
#include "runtime/dotnet/helper/watch.h"

#define OLDEST_VERSION 6
#define NEWEST_VERSION 10
#define FRAMEWORK_FOLDER "/Microsoft.NETCore.App/"

#define TICK_MS 100
#define STARTING_TICK_MS 20
#define STARTING_MAX (5 * NSEC_PER_SEC)
/* The runtime sends each event within 100 ms. After this long without any, none is on its way. */
#define SILENCE (500 * NSEC_PER_MSEC)
/* Once the reader has finished: how long to wait for a first answer, and for the last events */
#define ANSWER_PATIENCE NSEC_PER_SEC
#define END_PATIENCE (30 * NSEC_PER_SEC)
/* The sessions begin anew after a loss, this often at most. */
#define ATTEMPTS_MAX 8
#define BUFFER_MB 256
/* The most that the spool may hold for a reader that does not empty it */
#define BACKLOG_MAX (512L << 20)

struct helper {
	struct diagnostics target;
	u32 version;
	u64 dismissed; /* when the reader finished, or 0 */
	struct outbox outbox;
	bool with_compiler;
	bool needs_only_lines;
	bool is_spool_full;
	bool has_reported;
	bool has_told_of_bytes;

	struct session changes;
	struct session list;
	struct code_history history;
	u64 last_activity;
	struct watch watch;
	bool is_watching;
};

/* Returns false if the spool has failed, after which it may end in half a record. */
static bool write_out(struct helper *helper)
{
	GByteArray *out = helper->outbox.records;

	if (out->len && !helper->is_spool_full)
		helper->is_spool_full =
			write(HELPER_SPOOL_FD, out->data, out->len) != out->len;
	/* The list is large, and its room is not needed again. */
	g_free(g_byte_array_steal(out, NULL));
	return !helper->is_spool_full;
}

static int check_spool(struct helper *helper)
{
	struct stat st;

	if (!write_out(helper))
		return fail("jitprof had no room for the reports");
	if (!fstat(HELPER_SPOOL_FD, &st) && st.st_blocks > BACKLOG_MAX / 512)
		return fail(
			"the reader fell too far behind on the reports; do not stop the reader");
	return 0;
}

/*
 * Waits a while for one of two descriptors, either of which may be -1, or for the reader to end. The
 * runtime events are read meanwhile.
 */
static void await(struct helper *helper, int first, int second, int timeout_ms)
{
	struct pollfd fds[] = {
		{ helper->dismissed ? -1 : HELPER_CONTROL_FD, POLLIN },
		{ first, POLLIN },
		{ second, POLLIN },
		{ helper->watch.of_pauses.start.fd, POLLIN },
		{ helper->watch.of_compiler.start.fd, POLLIN },
		{ helper->watch.of_samples.start.fd, POLLIN },
	};

	if (helper->watch.is_file_ahead)
		timeout_ms = 0;
	if (poll(fds, ARRAY_SIZE(fds), timeout_ms) > 0 && fds[0].revents)
		helper->dismissed = kernel_time_ns();
	watch_read(&helper->watch);
}

static int check_patience(const struct helper *helper, u64 patience)
{
	if (!helper->dismissed ||
	    kernel_time_ns() < helper->dismissed + patience)
		return 0;
	return fail(proc_is_stopped(helper->target.pid) ?
			    "it is stopped; let it go on" :
			    "it did not answer in time; record for longer");
}

/*
 * The socket appears while the runtime is still setting itself up, as does any jitdump. A program
 * loads System.Runtime before it runs, unless the program has been trimmed.
 */
static int await_start(struct helper *helper)
{
	pid_t pid = helper->target.pid;

	while (kernel_time_ns() < helper->target.view.born + STARTING_MAX) {
		g_autofree char *path =
			proc_find_mapping(pid, "/System.Runtime.dll");

		if (path)
			break;
		if (helper->dismissed || !proc_is_running(pid))
			return fail("it was still starting");
		await(helper, -1, -1, STARTING_TICK_MS);
	}
	return 0;
}

static bool writes_jitdump(const struct diagnostics *target)
{
	g_autofree char *name =
		g_strdup_printf("/jit-%u.dump", target->view.inner_pid);
	g_autofree char *path = proc_find_mapping(target->pid, name);

	/* The path of a file that has been removed ends otherwise. */
	return path && g_str_has_suffix(path, name);
}

/* A runtime cannot tell its version if its command line is longer than a reply may be. */
static u32 version_by_folder(pid_t pid)
{
	g_autofree char *path = proc_find_mapping(pid, "/libcoreclr.so");
	const char *folder = strstr(path ?: "", FRAMEWORK_FOLDER);

	return folder ? strtoul(folder + strlen(FRAMEWORK_FOLDER), NULL, 10) :
			0;
}

static int ask_version(struct helper *helper)
{
	struct request request;
	int ret = request_send(&request, &helper->target,
			       COMMAND_PROCESS_INFO_2, NULL, 0);

	while (!ret && !request.is_answered) {
		await(helper, request.fd, -1, TICK_MS);
		ret = request_read(&request) ?:
			      check_patience(helper, ANSWER_PATIENCE);
	}
	helper->version = ret			    ? 0 :
			  request_version(&request) ?:
				version_by_folder(helper->target.pid);
	request_close(&request);
	if (!ret && (helper->version < OLDEST_VERSION ||
		     helper->version > NEWEST_VERSION))
		return fail(
			"its version is not among %d to %d, which jitprof knows",
			OLDEST_VERSION, NEWEST_VERSION);
	return ret;
}

/* The runtime lists its code only when a session stops, so a second session exists just for that. */
static int begin_list(struct helper *helper)
{
	struct session_options options = {
		helper->version, DOTNET_HELPER, 0, BUFFER_MB,
		LINE_KEYWORDS | KEYWORD_LIST |
			(helper->needs_only_lines ? 0 :
						    KEYWORD_LIST_PRECOMPILED)
	};

	helper->history.listening =
		MIN(helper->history.listening, kernel_time_ns());
	send(HELPER_CONTROL_FD, "", 1, MSG_NOSIGNAL | MSG_DONTWAIT);
	return session_begin(&helper->list, &helper->target, &options,
			     &code_history_list, &helper->history);
}

static int read_sessions(struct helper *helper)
{
	struct code_history *history = &helper->history;
	u64 now = kernel_time_ns();
	int got = session_read(&helper->changes);

	if (got < 0 || session_read(&helper->list) < 0)
		return -1;
	if (history->fault)
		return fail("%s", history->fault);

	history->has_list = session_has_ended(&helper->list);
	if (got || !helper->changes.has_started || helper->changes.stop.reply ||
	    proc_is_stopped(helper->target.pid))
		helper->last_activity = kernel_time_ns();
	else if (now > helper->last_activity + SILENCE)
		history->complete = MAX(history->complete, now - SILENCE);
	return 0;
}

static int step(struct helper *helper)
{
	struct code_history *history = &helper->history;

	await(helper, helper->changes.start.fd, helper->list.start.fd, TICK_MS);
	if (read_sessions(helper))
		return -1;
	if (session_has_ended(&helper->changes))
		return 0;
	if (helper->changes.has_started && !helper->list.trace &&
	    begin_list(helper))
		return -1;
	if (session_stop(&helper->list, &helper->target))
		return -1;
	if (helper->dismissed)
		watch_stop(&helper->watch);
	if (history->has_list &&
	    (helper->dismissed || history->lost_since != TIME_NEVER) &&
	    session_stop(&helper->changes, &helper->target))
		return -1;

	if (history->lost_since == TIME_NEVER)
		code_history_advance(history);
	return check_spool(helper) ?: check_patience(helper, END_PATIENCE);
}

/* After a failure, the runtime is still told to stop the session, whatever it goes on to send. */
static void abandon(struct helper *helper, struct session *session)
{
	u64 deadline = kernel_time_ns() + ANSWER_PATIENCE;
	u8 bytes[1 << 16];

	session_stop(session, &helper->target);
	while (session->stop.fd >= 0 && session->start.fd >= 0 &&
	       kernel_time_ns() < deadline) {
		await(helper, session->start.fd, -1, TICK_MS);
		if (!read(session->start.fd, bytes, sizeof(bytes)))
			break;
	}
	session_close(session);
}

static void note_flaws(struct helper *helper)
{
	const struct code_history *history = &helper->history;
	u32 pid = helper->target.pid;
	bool has_lost = history->lost_since != TIME_NEVER ||
			history->list_has_gaps;

	if (has_lost && helper->needs_only_lines)
		outbox_note(&helper->outbox, NOTE_NO_LINES, pid,
			    "it dropped some events or sent them too late");
	else if (has_lost)
		outbox_note(
			&helper->outbox,
			".NET %u dropped some events or sent them too late, so some of its code is unknown; start it under jitprof-read",
			pid);
	if (history->is_unreadable && !helper->has_told_of_bytes)
		outbox_note(
			&helper->outbox,
			".NET %u's memory may not be read, so the outputs lack its machine code; use sudo",
			pid);
	helper->has_told_of_bytes |= history->is_unreadable;
}

/* Returns 1 if events were lost, so that the sessions have to begin anew. */
static int hold_sessions(struct helper *helper)
{
	struct session_options options = { helper->version, RUNTIME_PROVIDER,
					   helper->needs_only_lines ?
						   LINE_KEYWORDS :
						   CODE_KEYWORDS,
					   BUFFER_MB };
	struct code_history *history = &helper->history;
	int ret;

	code_history_init(history, &helper->outbox, helper->needs_only_lines);
	helper->list = SESSION_NONE;
	ret = session_begin(&helper->changes, &helper->target, &options,
			    &code_history_changes, history);
	while (!ret && !session_has_ended(&helper->changes))
		ret = step(helper);

	if (!ret &&
	    !(history->has_list && nettrace_has_ended(helper->list.trace)))
		ret = fail("it hung up before it had listed its code");
	else if (!ret && !helper->changes.stop.reply &&
		 !nettrace_has_ended(helper->changes.trace))
		ret = fail("it hung up");
	helper->has_reported |= history->has_list && history->listed_by;

	code_history_end(history);
	note_flaws(helper);
	abandon(helper, &helper->list);
	abandon(helper, &helper->changes);
	code_history_exit(history);
	return ret ?: history->lost_since != TIME_NEVER;
}

static int follow(struct helper *helper, pid_t pid)
{
	if (diagnostics_init(&helper->target, pid) || await_start(helper))
		return -1;
	helper->needs_only_lines |= writes_jitdump(&helper->target);
	if (helper->with_compiler || helper->watch.samples.events)
		watch_open_file(&helper->watch);
	if (diagnostics_find_socket(&helper->target) || ask_version(helper))
		return -1;

	if (helper->needs_only_lines && helper->watch.samples.events &&
	    !helper->watch.file_has_samples &&
	    kernel_time_ns() < helper->target.view.born + STARTING_MAX)
		outbox_note(
			&helper->outbox,
			".NET %u's allocations and locks are MISSING for its first %.2f s; start it after --, without -d, --rotate and an EventPipe trace of its own",
			pid,
			(double)(kernel_time_ns() - helper->target.view.born) /
				NSEC_PER_SEC);
	watch_begin(&helper->watch, helper->version, helper->with_compiler);
	helper->is_watching = true;
	for (int i = 0; i < ATTEMPTS_MAX; i++) {
		int ret = hold_sessions(helper);

		if (ret <= 0 || helper->dismissed)
			return MIN(ret, 0);
	}
	return fail("it kept dropping events");
}

/* A process that is killed closes its sockets just before it is seen to have ended. */
static void explain(struct helper *helper, const char *failure)
{
	/* Launching is the cure for whatever has no other. */
	g_autofree char *cause =
		g_strconcat(failure,
			    strchr(failure, ';') ?
				    NULL :
				    "; start it under jitprof-read",
			    NULL);
	u32 pid = helper->target.pid;

	if (!helper->dismissed)
		await(helper, -1, -1, STARTING_TICK_MS);
	if (helper->needs_only_lines) {
		if (proc_is_running((pid_t)pid))
			outbox_note(&helper->outbox, NOTE_NO_LINES, pid,
				    failure);
		return;
	}
	if (helper->has_reported && !proc_is_running((pid_t)pid))
		outbox_note(
			&helper->outbox,
			".NET %u ended abruptly, so its latest code may be unknown",
			pid);
	else if (helper->has_reported)
		outbox_note(&helper->outbox, NOTE_REPORTS_END, pid, cause);
	else
		outbox_note(
			&helper->outbox, NOTE_NO_REPORTS, pid,
			proc_is_running((pid_t)pid) ?
				cause :
				"it ended too soon; start it under jitprof-read");
}

/* Signals for the reader's group or service must not end the helper before its sessions. */
static void leave_reader(void)
{
	static const int ignored[] = { SIGHUP, SIGINT, SIGTERM, SIGXFSZ };

	prctl(PR_SET_NAME, DOTNET_HELPER);
	setsid();
	for (size_t i = 0; i < ARRAY_SIZE(ignored); i++)
		signal(ignored[i], SIG_IGN);
	closefrom(STDERR_FILENO);
	if (open("/dev/null", O_WRONLY) < 0)
		dup2(HELPER_CONTROL_FD, STDERR_FILENO);
}

/* The runtime events go on if only the code's sessions have failed. */
static void end_watch(struct helper *helper, const char *failure)
{
	struct watch *watch = &helper->watch;

	while (!helper->dismissed && write_out(helper) &&
	       (watch->of_pauses.start.fd >= 0 ||
		watch->of_samples.start.fd >= 0 ||
		(watch->file >= 0 && proc_is_running(helper->target.pid))))
		await(helper, -1, -1, TICK_MS);
	while (!watch_stop(watch) && !check_patience(helper, END_PATIENCE) &&
	       write_out(helper))
		await(helper, -1, -1, TICK_MS);
	watch_end(watch, helper->is_watching ? NULL : failure);
	watch_exit(watch);
}

int dotnet_helper_main(const char *argument)
{
	struct helper helper = {
		.outbox = { &helper.target, g_byte_array_new() },
		.with_compiler = strstr(argument, HELPER_WITH_COMPILER),
		.needs_only_lines = strstr(argument, HELPER_FOR_LINES),
	};
	g_autofree char *failure = NULL;

	leave_reader();
	watch_init(&helper.watch, &helper.outbox,
		   (strstr(argument, HELPER_WITH_ALLOCATIONS) ? SAMPLED_ALLOC :
								0) |
			   (strstr(argument, HELPER_WITH_LOCKS) ? SAMPLED_LOCK :
								  0));
	if (follow(&helper, (pid_t)strtol(argument, NULL, 10))) {
		failure = failure_take();
		explain(&helper, failure);
	}
	end_watch(&helper, failure);
	diagnostics_exit(&helper.target);
	_exit(!write_out(&helper));
}
