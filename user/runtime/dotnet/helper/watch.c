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
#define LAST_TURNS_MAX 256

void watch_init(struct watch *watch, struct outbox *outbox, u32 samples)
{
	*watch = (struct watch){ outbox, .of_pauses = SESSION_NONE,
				 .of_compiler = SESSION_NONE,
				 .of_samples = SESSION_NONE, .file = -1 };
	dotnet_samples_init(&watch->samples, outbox, samples);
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
	session_close(&watch->of_samples);
	dotnet_samples_exit(&watch->samples);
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

/* A @session of NULL stands for the file. */
static void give_up(struct watch *watch, struct session *session)
{
	g_autofree char *why = failure_take();

	if (session == &watch->of_pauses)
		refuse(watch, PAUSE_TOPICS, why);
	if (session ? session == &watch->of_compiler : watch->file_has_compiler)
		refuse(watch, COMPILER_TOPICS, why);
	if (session ? session == &watch->of_samples : watch->file_has_samples)
		dotnet_samples_refuse(&watch->samples, why);
	if (!session) {
		close_file(watch);
		return;
	}
	if (session_stop(session, watch->outbox->target))
		g_free(failure_take());
	session_close(session);
}

static void begin_file(void *context, u64 time)
{
	struct watch *watch = context;

	if (watch->file_has_compiler)
		dotnet_compiler_ops.begin(&watch->compiler, time);
	if (watch->file_has_samples)
		dotnet_samples_ops.begin(&watch->samples, time);
}

static void take_from_file(void *context, const struct nettrace_event *event)
{
	struct watch *watch = context;

	if (watch->file_has_compiler)
		dotnet_compiler_ops.event(&watch->compiler, event);
	if (watch->file_has_samples)
		dotnet_samples_ops.event(&watch->samples, event);
}

/* Neither of the two has to wait for other threads' events. */
static void complete_file(void *context, u64 time)
{
}

static void lose_from_file(void *context, u64 since, u64 until)
{
	struct watch *watch = context;

	watch->compiler.has_lost |= watch->file_has_compiler;
	watch->samples.has_lost |= watch->file_has_samples;
}

void watch_open_file(struct watch *watch)
{
	static const struct nettrace_ops ops = { begin_file, take_from_file,
						 complete_file, lose_from_file,
						 .wants_stacks = true };
	const struct diagnostics *target = watch->outbox->target;
	g_auto(GStrv) env = proc_strings(target->pid, "environ");
	u64 keywords,
		for_samples = dotnet_samples_keywords(watch->samples.events, 0);
	g_autofree char *path =
		startup_trace_path(env, target->view.inner_pid, &keywords);
	struct stat st;

	watch->file = path ? MAX(as_user_open(&target->view, path, &st), -1) :
			     -1;
	if (path && startup_trace_was_asked_for(env))
		outbox_note(
			watch->outbox,
			".NET %u's own EventPipe trace WAS REPLACED by jitprof's; set its variables before jitprof-read starts",
			target->pid);
	if (watch->file < 0)
		return;
	watch->file_has_compiler = keywords & COMPILER_KEYWORDS;
	watch->file_has_samples = for_samples &&
				  (keywords & for_samples) == for_samples;
	watch->file_trace = nettrace_create(&ops, watch);
}

static void begin_samples(struct watch *watch, u32 version)
{
	struct session_options options = {
		version, RUNTIME_PROVIDER,
		dotnet_samples_keywords(watch->samples.events, version),
		BUFFER_MB, .has_stacks = true
	};

	watch->samples.version = version;
	if (session_begin(&watch->of_samples, watch->outbox->target, &options,
			  &dotnet_samples_ops, &watch->samples))
		give_up(watch, &watch->of_samples);
}

void watch_begin(struct watch *watch, u32 version, bool with_compiler)
{
	const struct diagnostics *target = watch->outbox->target;
	struct session_options options = { version, RUNTIME_PROVIDER,
					   KEYWORD_COLLECTOR, BUFFER_MB,
					   .is_brief = true };

	if (watch->samples.events && !watch->file_has_samples)
		begin_samples(watch, version);
	if (session_begin(&watch->of_pauses, target, &options,
			  &dotnet_pauses_ops, &watch->pauses))
		give_up(watch, &watch->of_pauses);

	options.keywords = COMPILER_KEYWORDS;
	options.is_brief = false;
	if (with_compiler && !watch->file_has_compiler &&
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
	if (watch->samples.has_lost)
		outbox_note(
			watch->outbox,
			".NET %u DROPPED EVENTS, so its allocations are too low, and a wait for a lock may be missing or far too long",
			watch->outbox->target->pid);
	watch->samples.has_lost = false;
	watch->pauses.has_lost = false;
	watch->compiler.has_lost = false;
}

void watch_read(struct watch *watch)
{
	u64 now = their_time(watch);

	if (read_session(watch, &watch->of_pauses))
		dotnet_pauses_advance(&watch->pauses, now - HELPER_EVENT_DELAY);
	read_session(watch, &watch->of_compiler);
	read_session(watch, &watch->of_samples);
	watch->is_file_ahead = !read_file(watch);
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
	bool have_ended = stop_session(watch, &watch->of_samples);

	have_ended &= stop_session(watch, &watch->of_pauses);
	return stop_session(watch, &watch->of_compiler) && have_ended;
}

void watch_end(struct watch *watch, const char *why_not)
{
	for (int i = 0; i < LAST_TURNS_MAX && !read_file(watch); i++)
		;
	dotnet_pauses_advance(&watch->pauses, TIME_NEVER);
	if (why_not)
		refuse(watch,
		       PAUSE_TOPICS |
			       (watch->file_has_compiler ? 0 : COMPILER_TOPICS),
		       why_not);
	if (why_not && !watch->file_has_samples)
		dotnet_samples_refuse(&watch->samples, why_not);
	note_loss(watch);
}
