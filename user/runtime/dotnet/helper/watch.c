// SPDX-License-Identifier: GPL-2.0-only

#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"
#include "process/as-user.h"
#include "process/proc.h"
#include "process/timens.h"
#include "runtime/dotnet/helper/events.h"
#include "runtime/dotnet/helper/helper.h"
#include "runtime/dotnet/helper/watch.h"
#include "runtime/dotnet/helper/startup-trace.h"

#define BUFFER_MB 256
/* So much of a session is read at a time, so that the other sessions get their turns. */
#define READS_MAX 16

void watch_init(struct watch *watch, struct outbox *outbox)
{
	*watch = (struct watch){ outbox, .of_pauses = SESSION_NONE,
				 .of_compiler = SESSION_NONE, .file = -1 };
	dotnet_pauses_init(&watch->pauses, outbox_add_event, outbox);
	dotnet_compiler_init(&watch->compiler, outbox_add_event, outbox);
}

static void close_file(struct watch *watch)
{
	if (watch->file >= 0)
		close(watch->file);
	watch->file = -1;
}

void watch_exit(struct watch *watch)
{
	close_file(watch);
	g_clear_pointer(&watch->file_trace, nettrace_destroy);
	session_close(&watch->of_pauses);
	session_close(&watch->of_compiler);
	dotnet_pauses_exit(&watch->pauses);
	dotnet_compiler_exit(&watch->compiler);
}

static u64 their_time(const struct watch *watch)
{
	return kernel_time_ns() + watch->outbox->target->view.clock_offset;
}

static void refuse(struct watch *watch, u64 topics, const char *reason)
{
	struct runtime_event_record head = { .record.time = their_time(watch),
					     .kind = RUNTIME_REFUSAL,
					     .numbers.topics = topics };

	outbox_add_event(watch->outbox, &head,
			 (struct runtime_texts){ .reason = reason });
}

static void give_up(struct watch *watch, struct session *session)
{
	g_autofree char *why = failure_take();

	refuse(watch,
	       session == &watch->of_pauses ? PAUSE_TOPICS : COMPILER_TOPICS,
	       why);
	if (!session) {
		close_file(watch);
		return;
	}
	if (session_stop(session, watch->outbox->target))
		g_free(failure_take());
	session_close(session);
}

void watch_open_file(struct watch *watch)
{
	const struct diagnostics *target = watch->outbox->target;
	g_auto(GStrv) env = proc_strings(target->pid, "environ");
	g_autofree char *path = startup_trace_path(env, target->view.inner_pid);
	struct stat st;

	watch->file = path ? MAX(as_user_open(&target->view, path, &st), -1) :
			     -1;
	if (path && startup_trace_was_asked_for(env))
		outbox_note(
			watch->outbox,
			".NET %u's own EventPipe trace WAS REPLACED by that of -e jit; set its variables before jitprof-read starts",
			target->pid);
	if (watch->file >= 0)
		watch->file_trace =
			nettrace_create(&dotnet_compiler_ops, &watch->compiler);
}

void watch_begin(struct watch *watch, u32 version, bool with_compiler)
{
	const struct diagnostics *target = watch->outbox->target;
	struct session_options options = { version, RUNTIME_PROVIDER,
					   KEYWORD_COLLECTOR, BUFFER_MB,
					   .is_brief = true };

	if (session_begin(&watch->of_pauses, target, &options,
			  &dotnet_pauses_ops, &watch->pauses))
		give_up(watch, &watch->of_pauses);

	options.keywords = COMPILER_KEYWORDS;
	options.is_brief = false;
	if (with_compiler && !watch->file_trace &&
	    session_begin(&watch->of_compiler, target, &options,
			  &dotnet_compiler_ops, &watch->compiler))
		give_up(watch, &watch->of_compiler);
}

/* Returns whether all that has arrived has been read. */
static bool read_session(struct watch *watch, struct session *session)
{
	int got = 1;

	for (int i = 0; i < READS_MAX && got > 0; i++)
		got = session_read(session);
	if (got < 0)
		give_up(watch, session);
	return got <= 0;
}

static bool read_file(struct watch *watch)
{
	u8 bytes[1 << 16];

	for (int i = 0; i < READS_MAX; i++) {
		ssize_t got = watch->file < 0 ?
				      0 :
				      read(watch->file, bytes, sizeof(bytes));

		if (got <= 0)
			return true;
		if (nettrace_feed(watch->file_trace, bytes, got))
			give_up(watch, NULL);
	}
	return false;
}

static void note_loss(struct watch *watch)
{
	if (watch->pauses.has_lost || watch->compiler.has_lost)
		outbox_note(
			watch->outbox,
			".NET %u DROPPED EVENTS, so the counts of its collections or its inlining decisions are too low",
			watch->outbox->target->pid);
	watch->pauses.has_lost = false;
	watch->compiler.has_lost = false;
}

void watch_read(struct watch *watch)
{
	u64 now = their_time(watch);

	if (read_session(watch, &watch->of_pauses))
		dotnet_pauses_advance(&watch->pauses, now - HELPER_EVENT_DELAY);
	read_session(watch, &watch->of_compiler);
	read_file(watch);
	note_loss(watch);
}

static bool stop_session(struct watch *watch, struct session *session)
{
	if (session_stop(session, watch->outbox->target))
		give_up(watch, session);
	return session->start.fd < 0;
}

bool watch_stop(struct watch *watch)
{
	bool has_first_ended = stop_session(watch, &watch->of_pauses);

	return stop_session(watch, &watch->of_compiler) && has_first_ended;
}

void watch_end(struct watch *watch, const char *why_not)
{
	for (int i = 0; i < READS_MAX && !read_file(watch); i++)
		;
	dotnet_pauses_advance(&watch->pauses, TIME_NEVER);
	if (why_not)
		refuse(watch,
		       PAUSE_TOPICS | (watch->file_trace ? 0 : COMPILER_TOPICS),
		       why_not);
	note_loss(watch);
}
