// SPDX-License-Identifier: GPL-2.0-only

#include <sys/wait.h>

#include "base/clock.h"
#include "journal/record.h"
#include "process/timens.h"
#include "runtime/dotnet/channel.h"
#include "runtime/dotnet/helper/helper.h"
#include "runtime/dotnet/helper/samples.h"
#include "runtime/dotnet/live.h"
#include "runtime/dotnet/stubs.h"

#define LIBRARY "/libcoreclr.so"

/* How long the reader waits for all processes together: before sampling begins, and at the end */
#define ATTACH_PATIENCE NSEC_PER_SEC
#define FLUSH_PATIENCE (5 * NSEC_PER_SEC)
/* From a process's exit. Unless the recording ends, capture comes to the process that late anyway. */
#define EXIT_PATIENCE NSEC_PER_SEC
#define LEAST_PATIENCE (100 * NSEC_PER_MSEC)
/* Starting a helper takes a millisecond or so, which capture can spare only so often. */
#define STARTS_MAX 8
#define STARTS_INTERVAL (40 * NSEC_PER_MSEC)
#define LAUNCHED_AGE_MIN (200 * NSEC_PER_MSEC)
#define COMPLETION_POLL_US 20000

struct dotnet {
	struct live_process live;
	struct channel channel;
	u32 samples; /* the SAMPLED_* that the process is asked for */
	bool is_sampled;
	bool needs_only_lines; /* it has a jitdump, or the user has overruled that */
	bool has_begun; /* a helper has been started, or could not be */
	bool is_listening; /* the helper has said that it has a session */
	bool is_process_gone;
	u64 rotated; /* when the last journal ended, or 0 */
	u64 batch_since; /* the time of the first sample since the last JOURNAL_UNWOUND, or 0 */
	u64 whole_until; /* the time of the last JOURNAL_REPORTS_WHOLE */
	u64 deadline; /* for the helper to end, once it has been told to; or 0 */
	/* The latest note, and whether the current journal has it */
	char *note;
	bool is_noted;
	struct stubs *stubs; /* or NULL, before the first sample that needs it */
};

static struct dotnet *dotnet_of(struct live_process *live)
{
	return (struct dotnet *)live;
}

/* Takes over @note. */
static void set_note(struct dotnet *dotnet, char *note)
{
	g_free(dotnet->note);
	dotnet->note = note;
	dotnet->is_noted = false;
}

static void note_failure(struct dotnet *dotnet, const char *cause)
{
	set_note(dotnet,
		 g_strdup_printf(dotnet->needs_only_lines ? NOTE_NO_LINES :
				 dotnet->whole_until	  ? NOTE_REPORTS_END :
							    NOTE_NO_REPORTS,
				 dotnet->live.pid, cause));
}

static void write_note(struct dotnet *dotnet)
{
	if (dotnet->note && !dotnet->is_noted)
		journal_remark(dotnet->live.all->journal, kernel_time_ns(),
			       "%s", dotnet->note);
	dotnet->is_noted = true;
}

static void begin(struct dotnet *dotnet)
{
	g_autofree char *argument = g_strdup_printf(
		"%u%s%s%s%s", dotnet->live.pid,
		dotnet->live.all->options.runtime_events ?
			HELPER_WITH_COMPILER :
			"",
		dotnet->samples & SAMPLED_ALLOC ? HELPER_WITH_ALLOCATIONS : "",
		dotnet->samples & SAMPLED_LOCK ? HELPER_WITH_LOCKS : "",
		dotnet->needs_only_lines ? HELPER_FOR_LINES : "");
	int error = channel_open(&dotnet->channel, argument);
	g_autofree char *cause = NULL;

	dotnet->has_begun = true;
	if (!error)
		return;
	cause = g_strdup_printf(
		"jitprof could not start a helper: %s; raise 'ulimit -n' and 'ulimit -u'",
		strerror(error));
	note_failure(dotnet, cause);
}

static bool attach(struct live_process *live)
{
	g_autofree char *library = proc_find_mapping((pid_t)live->pid, LIBRARY);
	struct dotnet *dotnet = dotnet_of(live);
	static u64 deadline;

	if (!library)
		return false;

	dotnet->samples = live->all->options.samples & DOTNET_SAMPLES;
	begin(dotnet);
	deadline = deadline ?: monotonic_ns() + ATTACH_PATIENCE;
	dotnet->is_listening = channel_await(&dotnet->channel, deadline) > 0;
	return true;
}

static bool watches(const char *path)
{
	return strstr(path, LIBRARY);
}

/* Unless the runtime is to take samples itself, nothing is done before the process has one. */
static void add_mapping(struct live_process *live,
			const struct process *process,
			const struct live_mapping *mapping)
{
	const struct live_options *options = &live->all->options;
	struct dotnet *dotnet = dotnet_of(live);

	if (dotnet->has_begun ||
	    (options->is_whole_machine && !process->launched))
		return;
	dotnet->samples = options->samples & DOTNET_SAMPLES;
	dotnet->is_sampled |= !!dotnet->samples;
}

static bool is_wanted(const struct dotnet *dotnet)
{
	return !dotnet->has_begun && dotnet->is_sampled &&
	       dotnet->live.all->options.may_attach;
}

/* Unless it is asked for events, a launched process gains only its lines, which are not worth a short program's time. */
static bool is_too_young(const struct dotnet *dotnet,
			 const struct process *process)
{
	return process->launched && !dotnet->live.all->options.runtime_events &&
	       !dotnet->samples &&
	       kernel_time_ns() < process->since + LAUNCHED_AGE_MIN;
}

static bool may_start_now(void)
{
	static u64 since;
	static int starts;
	u64 now = monotonic_ns();

	if (now > since + STARTS_INTERVAL) {
		since = now;
		starts = 0;
	}
	return starts++ < STARTS_MAX;
}

static void begin_if_wanted(struct dotnet *dotnet,
			    const struct process *process)
{
	dotnet->needs_only_lines = process->launched || process->dump_dir;
	if (is_wanted(dotnet) && !process_has_exited(process) &&
	    !is_too_young(dotnet, process) && may_start_now())
		begin(dotnet);
}

/* Capture may take long over its first samples, so this function does not wait for a poll. */
static void add_sample(struct live_process *live, const struct process *process,
		       u64 addr, u64 time)
{
	struct dotnet *dotnet = dotnet_of(live);

	dotnet->batch_since = dotnet->batch_since ?: time;
	dotnet->is_sampled = true;
	begin_if_wanted(dotnet, process);
	if (!dotnet->is_listening)
		dotnet->is_listening = channel_await(&dotnet->channel, 0) > 0;

	/* A process without a session may have an unknown version, and a jitdump has the stubs. */
	if (!dotnet->is_listening || dotnet->needs_only_lines)
		return;
	dotnet->stubs = dotnet->stubs ?: g_new0(struct stubs, 1);
	stubs_look_at(dotnet->stubs, process, addr, live->all->journal);
}

static void end_batch(struct dotnet *dotnet)
{
	struct journal_reports batch = {
		RECORD_HEAD(batch, JOURNAL_UNWOUND, kernel_time_ns()),
		dotnet->live.pid, .since = dotnet->batch_since
	};

	if (!dotnet->batch_since || !dotnet->channel.is_open ||
	    dotnet->needs_only_lines)
		return;
	journal_append(dotnet->live.all->journal, &batch.record);
	dotnet->batch_since = 0;
}

static void copy_record(void *context, struct jitprof_record *record)
{
	struct dotnet *dotnet = context;

	if (record->type == JOURNAL_REPORTS_WHOLE)
		dotnet->whole_until = record->time;
	if (record->type != JOURNAL_REMARK) {
		journal_append(dotnet->live.all->journal, record);
		return;
	}
	set_note(dotnet, g_strdup(((struct journal_text *)record)->text));
	write_note(dotnet);
}

/* Only a helper that still runs can keep this going. */
static void copy_all_records(struct dotnet *dotnet, u64 deadline)
{
	while (channel_take(&dotnet->channel, copy_record, dotnet) &&
	       (!dotnet->channel.helper || monotonic_ns() < deadline))
		;
}

static void reap_helper(struct dotnet *dotnet, int options)
{
	if (channel_reap(&dotnet->channel, options))
		note_failure(
			dotnet,
			"jitprof's helper was killed, or had no room for the reports; see the limits on memory and on the size of files");
}

static void poll_dotnet(struct live_process *live,
			const struct process *process)
{
	struct dotnet *dotnet = dotnet_of(live);

	begin_if_wanted(dotnet, process);
	end_batch(dotnet);
	reap_helper(dotnet, WNOHANG);
	channel_take(&dotnet->channel, copy_record, dotnet);
	channel_trim(&dotnet->channel);
}

/* The note of a helper that has ended holds for every later journal too. */
static void end_journal(struct live_process *live,
			const struct process *process)
{
	struct dotnet *dotnet = dotnet_of(live);

	dotnet->rotated = kernel_time_ns();
	write_note(dotnet);
	if (dotnet->channel.helper)
		set_note(dotnet, NULL);
	dotnet->is_noted = false;
}

/* The next journal gets the same records again, which does no harm. */
static void complete_journal(struct live_process *live, u64 deadline)
{
	struct dotnet *dotnet = dotnet_of(live);

	for (;; g_usleep(COMPLETION_POLL_US)) {
		bool has_ended = channel_has_hung_up(&dotnet->channel);

		copy_all_records(dotnet, deadline);
		if (has_ended ||
		    (dotnet->whole_until >= dotnet->rotated &&
		     kernel_time_ns() >
			     dotnet->rotated + 2 * HELPER_EVENT_DELAY))
			return;
		if (monotonic_ns() >= deadline)
			break;
	}
	if (!dotnet->whole_until && !dotnet->needs_only_lines)
		journal_remark(live->all->journal, dotnet->rotated,
			       NOTE_NO_REPORTS, live->pid,
			       "it had not answered yet; see a later recording");
}

static void dismiss(struct dotnet *dotnet, u64 deadline)
{
	end_batch(dotnet);
	if (!dotnet->channel.helper || dotnet->deadline)
		return;
	channel_dismiss(&dotnet->channel);
	dotnet->deadline = deadline;
}

/* Each helper takes a while to stop its sessions, so all are told at once. */
static void dismiss_all(const struct live_runtimes *all)
{
	u64 deadline = monotonic_ns() + FLUSH_PATIENCE;
	struct live_process *live;
	GHashTableIter iter;

	g_hash_table_iter_init(&iter, all->by_pid);
	while (g_hash_table_iter_next(&iter, NULL, (void **)&live)) {
		for (; live; live = live->next) {
			if (live->ops == &dotnet_live_ops)
				dismiss(dotnet_of(live), deadline);
		}
	}
}

/* Only the end of the recording flushes a process that lives. */
static void flush(struct live_process *live, const struct process *process)
{
	struct dotnet *dotnet = dotnet_of(live);

	if (!process_has_exited(process) && dotnet->channel.helper &&
	    !dotnet->deadline)
		dismiss_all(live->all);
}

static void finish(struct live_process *live, const struct process *process)
{
	u64 since_exit = kernel_time_ns() - process->exit_time;
	struct dotnet *dotnet = dotnet_of(live);
	int got;

	dotnet->is_process_gone = !dotnet->deadline;
	dismiss(dotnet, monotonic_ns() + LEAST_PATIENCE + EXIT_PATIENCE -
				MIN(EXIT_PATIENCE, since_exit));
	do {
		got = channel_await(&dotnet->channel, dotnet->deadline);
	} while (got > 0);
	reap_helper(dotnet, got ? WNOHANG : 0);
	copy_all_records(dotnet, monotonic_ns() + LEAST_PATIENCE);

	if (is_wanted(dotnet) && !process->launched && !process->dump_dir)
		note_failure(
			dotnet,
			"it or the recording ended too soon; start it under jitprof-read");
	else if (dotnet->channel.helper)
		note_failure(dotnet,
			     "it did not answer in time; record for longer");
	write_note(dotnet);
}

static void close_dotnet(struct live_process *live)
{
	struct dotnet *dotnet = dotnet_of(live);

	channel_close(&dotnet->channel, dotnet->is_process_gone);
	g_free(dotnet->note);
	g_free(dotnet->stubs);
}

const struct live_ops dotnet_live_ops = {
	.size = sizeof(struct dotnet),
	.watches = watches,
	.attach = attach,
	.add_mapping = add_mapping,
	.add_sample = add_sample,
	.poll = poll_dotnet,
	.end_journal = end_journal,
	.complete_journal = complete_journal,
	.flush = flush,
	.finish = finish,
	.close = close_dotnet,
};
