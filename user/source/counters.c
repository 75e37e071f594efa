// SPDX-License-Identifier: GPL-2.0-only
/* Turns the event names that -e takes into counters. */

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/error.h"
#include "journal/record.h"
#include "journal/runtime-sample.h"
#include "source/event-names.h"
#include "source/tracepoints.h"

#define ALLOC_INTERVAL (512 << 10)

static void clear_counter(void *data)
{
	struct counter *counter = data;

	g_free(counter->name);
	g_free(counter->format);
}

GArray *counters_create(void)
{
	GArray *counters = g_array_new(FALSE, FALSE, sizeof(struct counter));

	g_array_set_clear_func(counters, clear_counter);
	return counters;
}

/* Tries to open the counter on this thread. A lack of rights is for the source to report. */
static int check_hardware(const char *name, const struct counter *counter)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = counter->type,
		.config = counter->config,
		.sample_period = counter->period,
		.disabled = 1,
		.exclude_kernel = 1,
	};
	int fd;

	if (counter->period < JITPROF_PERIOD_MIN_HARDWARE)
		return fail("'%s' is too common for -c %llu; give at least %d",
			    name, counter->period, JITPROF_PERIOD_MIN_HARDWARE);
	fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
	if (fd >= 0)
		close(fd);
	else if (errno != EACCES && errno != EPERM)
		return fail(
			"this machine has no hardware counter that can sample '%s', as is usual in a virtual machine; use -e cpu",
			name);
	return 0;
}

static int add_named(GArray *counters, const char *name, const char *perfs_name,
		     struct periods periods)
{
	struct counter counter = { .kind = JOURNAL_EVENT_COUNT };

	if (!event_name_parse(perfs_name, &counter))
		return fail(
			"unknown event '%s'; use cpu, wall, off-cpu, alloc, live, lock, jit, a name from 'perf list sw hw cache', or SUBSYSTEM:TRACEPOINT",
			name);
	if (!counter.period) {
		counter.kind = JOURNAL_EVENT_CLOCK;
		counter.period = periods.clock;
	} else if (periods.count) {
		counter.period = periods.count;
	}
	if (counter.type != PERF_TYPE_SOFTWARE &&
	    check_hardware(name, &counter))
		return -1;
	counter.name = g_strdup(name);
	g_array_append_val(counters, counter);
	return 0;
}

static int add_off_cpu(GArray *counters, const char *name)
{
	struct counter counter = { g_strdup(name), JOURNAL_EVENT_LEAVE,
				   PERF_TYPE_SOFTWARE,
				   PERF_COUNT_SW_CONTEXT_SWITCHES, 1 };

	g_array_append_val(counters, counter);
	return 0;
}

/* Adds an event that runtimes sample. To a source, the event is a counter that never counts. */
static int add_runtime_event(GArray *counters, const char *name,
			     enum journal_event_kind kind, u64 period)
{
	struct counter counter = {
		.kind = kind, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY, period
	};

	if (period > INT_MAX)
		return fail(
			"allocations cannot be sampled as seldom as every %llu bytes; give -c at most %d",
			period, INT_MAX);
	counter.name = g_strdup(name);
	g_array_append_val(counters, counter);
	return 0;
}

static bool counter_happens_in_kernel(const struct counter *counter)
{
	if (counter->type == PERF_TYPE_TRACEPOINT)
		return true;
	return counter->type == PERF_TYPE_SOFTWARE &&
	       (counter->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
		counter->config == PERF_COUNT_SW_CPU_MIGRATIONS ||
		counter->config == PERF_COUNT_SW_CGROUP_SWITCHES);
}

/* Adds an event whose @name ends in @modifiers, which follow a colon. */
static int add_modified(GArray *counters, const char *name,
			const char *modifiers, struct periods periods)
{
	g_autofree char *bare = g_strndup(name, modifiers - 1 - name);
	bool in_user = strchr(modifiers, 'u'),
	     in_kernel = strchr(modifiers, 'k');
	struct counter counter;

	if (modifiers[strspn(modifiers, "uk")])
		return fail(
			"'%s' has a modifier of perf's that is not supported; use only :u and :k",
			name);
	if (!event_name_parse(bare, &counter))
		return fail(
			"'%s' takes no modifier; :u and :k are for cpu and the names from 'perf list sw hw cache'",
			bare);
	if (!in_kernel && counter_happens_in_kernel(&counter))
		return fail("'%s' happens only in the kernel; leave out :u",
			    bare);
	if (add_named(counters, name, bare, periods))
		return -1;
	if (in_user != in_kernel)
		g_array_index(counters, struct counter, counters->len - 1)
			.flags = in_user ? JOURNAL_EVENT_USER_ONLY :
					   JOURNAL_EVENT_KERNEL_ONLY;
	return 0;
}

static int add_event(GArray *counters, const char *name, struct periods periods)
{
	guint known = counters->len;

	if (!strcmp(name, "off-cpu"))
		return add_off_cpu(counters, name);
	if (!strcmp(name, "alloc"))
		return add_runtime_event(counters, name, JOURNAL_EVENT_ALLOC,
					 periods.count ?: ALLOC_INTERVAL);
	if (!strcmp(name, "live"))
		return add_runtime_event(counters, name, JOURNAL_EVENT_LIVE,
					 periods.count ?: ALLOC_INTERVAL);
	if (!strcmp(name, "lock"))
		return add_runtime_event(counters, name, JOURNAL_EVENT_LOCK, 1);
	if (!strcmp(name, "wall"))
		return add_named(counters, name, "cpu", periods) ?:
			       add_off_cpu(counters, name);
	if (g_regex_match_simple(":[ukhpPGHSDW]+$", name, G_REGEX_RAW, 0))
		return add_modified(counters, name, strrchr(name, ':') + 1,
				    periods);
	if (!strchr(name, ':'))
		return add_named(counters, name, name, periods);

	if (tracepoints_find(name, counters))
		return -1;
	for (guint i = known; i < counters->len; i++)
		g_array_index(counters, struct counter, i).period =
			periods.count ?: 1;
	return 0;
}

/* An event that is asked for twice would be counted twice. */
static void drop_repeats(GArray *counters, guint known)
{
	const struct counter *all = (const void *)counters->data;

	for (guint i = counters->len; i-- > known;) {
		guint j = 0;

		while (j < known && strcmp(all[j].name, all[i].name) != 0)
			j++;
		if (j < known)
			g_array_remove_index(counters, i);
	}
}

/*
 * Appends the counters for @names, a comma-separated list of events. "jit" has no counter, and
 * sets *@runtime_events.
 */
int counters_parse(GArray *counters, const char *names, struct periods periods,
		   bool *runtime_events)
{
	g_auto(GStrv) list = g_strsplit(*names ? names : " ", ",", 0);

	for (char **name = list; *name; name++) {
		guint known = counters->len;

		if (!strcmp(g_strstrip(*name), "jit"))
			*runtime_events = true;
		else if (add_event(counters, *name, periods))
			return -1;
		drop_repeats(counters, known);
		if (counters->len > COUNTERS_MAX)
			return fail(
				"'%s' makes %u events, and the limit is %d; name fewer",
				*name, counters->len, COUNTERS_MAX);
	}
	return 0;
}

bool counters_have(const GArray *counters, enum journal_event_kind kind)
{
	for (guint i = 0; i < counters->len; i++) {
		if (g_array_index(counters, struct counter, i).kind == kind)
			return true;
	}
	return false;
}

u32 counters_sampled_by_runtimes(const GArray *counters)
{
	u32 events = counters_have(counters, JOURNAL_EVENT_LEAVE) ?
			     SAMPLED_WAITS :
			     0;

	for (guint i = 0; i < counters->len; i++)
		events |= sampled_only_by_runtime(
			g_array_index(counters, struct counter, i).kind);
	return events;
}

bool counters_copy_stacks(const GArray *counters)
{
	for (guint i = 0; i < counters->len; i++) {
		if (g_array_index(counters, struct counter, i).copies_stack)
			return true;
	}
	return false;
}

bool counters_all_copy_stacks(const GArray *counters)
{
	for (guint i = 0; i < counters->len; i++) {
		if (!g_array_index(counters, struct counter, i).copies_stack)
			return false;
	}
	return true;
}

/* Whether the counter would give no samples to a user who may not sample the kernel. */
bool counter_is_in_kernel(const struct counter *counter)
{
	return counter->flags & JOURNAL_EVENT_KERNEL_ONLY ||
	       counter_happens_in_kernel(counter);
}

/* Whether the counter's modifier leaves @sample out. */
bool counter_excludes(const struct counter *counter,
		      const struct jitprof_sample_record *sample)
{
	return counter->flags & (sample->nr_kernel ? JOURNAL_EVENT_USER_ONLY :
						     JOURNAL_EVENT_KERNEL_ONLY);
}

/*
 * Describes the counters in @journal. If @trace_page is NULL, the running kernel's page format is
 * used.
 */
void counters_write(const GArray *counters, const char *trace_page, u64 time,
		    struct journal_writer *journal)
{
	struct journal_text page = { RECORD_HEAD(page, JOURNAL_TRACE_PAGE,
						 time) };
	g_autofree char *ours = NULL;

	for (guint i = 0; i < counters->len; i++) {
		const struct counter *counter =
			&g_array_index(counters, struct counter, i);
		g_autofree char *text =
			g_strconcat(counter->name, "\n", counter->format, NULL);
		struct journal_event event = {
			.record = RECORD_HEAD(event, JOURNAL_EVENT, time),
			.tag = i,
			.kind = counter->kind,
			.type = counter->type,
			.flags = counter->flags,
			.config = counter->config,
			.period = counter->period,
		};

		journal_append_text(journal, &event, sizeof(event), text);
		if (counter->format && !trace_page) {
			ours = tracepoints_page_format();
			trace_page = ours;
		}
	}
	if (trace_page)
		journal_append_text(journal, &page, sizeof(page), trace_page);
}

char *counters_agent_options(const GArray *counters, bool with_module,
			     bool runtime_events)
{
	GString *options = g_string_new(with_module ? "" : "perf,");

	if (runtime_events)
		g_string_append(options, "jit,");
	for (guint i = 0; i < counters->len; i++) {
		const struct counter *counter =
			&g_array_index(counters, struct counter, i);

		if (counter->kind == JOURNAL_EVENT_ALLOC ||
		    counter->kind == JOURNAL_EVENT_LIVE)
			g_string_append_printf(options, "%s=%llu,",
					       counter->name, counter->period);
		else if (counter->kind == JOURNAL_EVENT_LOCK)
			g_string_append(options, "lock,");
	}
	if (counters_have(counters, JOURNAL_EVENT_LEAVE))
		g_string_append(options, "waits,");
	return g_string_free(options, FALSE);
}
