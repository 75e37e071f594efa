// SPDX-License-Identifier: GPL-2.0-only

#include <perf/cpumap.h>
#include <unistd.h>

#include "base/clock.h"
#include "capture/hotplug.h"
#include "journal/record.h"
#include "process/timens.h"

#define LOOK_INTERVAL (40 * NSEC_PER_MSEC)
/* A CPU is listed as online some time before it takes events. */
#define SETTLING_TIME (5 * NSEC_PER_SEC)

struct cpu {
	struct canary canary;
	u64 gap_start; /* or 0 */
};

static struct cpu *cpu_at(const struct hotplug *hotplug, guint number)
{
	return &g_array_index(hotplug->cpus, struct cpu, number);
}

static guint count_possible(void)
{
	g_autofree char *list = cpus_list("possible");
	const char *last = list ? list + strlen(list) : NULL;

	while (last > list && g_ascii_isdigit(last[-1]))
		last--;
	return last ? strtoul(last, NULL, 10) + 1 :
		      (guint)sysconf(_SC_NPROCESSORS_CONF);
}

/*
 * perf accepts events for a CPU that is coming up before the CPU is listed as online. Counters are
 * opened for the listed CPUs, so a canary that was opened so early would outlive their absence.
 */
static bool is_listed(const struct hotplug *hotplug, guint number)
{
	struct perf_cpu_map *online;
	bool has;

	if (!hotplug->online)
		return true;
	online = perf_cpu_map__new(hotplug->online);
	has = !online ||
	      perf_cpu_map__has(online, (struct perf_cpu){ (int)number });
	perf_cpu_map__put(online);
	return has;
}

void hotplug_init(struct hotplug *hotplug, bool by_cpu)
{
	u64 now = kernel_time_ns();

	*hotplug =
		(struct hotplug){ g_array_new(FALSE, TRUE, sizeof(struct cpu)),
				  cpus_list("online"), cpus_list("present"),
				  now, now };
	g_array_set_size(hotplug->cpus, by_cpu ? count_possible() : 0);
	for (guint i = 0; i < hotplug->cpus->len; i++) {
		cpu_at(hotplug, i)->canary.fd = -1;
		if (is_listed(hotplug, i))
			canary_open(&cpu_at(hotplug, i)->canary, (int)i);
	}
}

void hotplug_close_canaries(struct hotplug *hotplug)
{
	for (guint i = 0; i < hotplug->cpus->len; i++)
		canary_close(&cpu_at(hotplug, i)->canary);
}

void hotplug_exit(struct hotplug *hotplug)
{
	hotplug_close_canaries(hotplug);
	g_array_unref(hotplug->cpus);
	g_free(hotplug->online);
	g_free(hotplug->present);
}

/*
 * A CPU's canary is opened before its counters, so the counters cannot die while the canary lives.
 */
static void look_at(struct hotplug *hotplug, guint number, u64 now)
{
	struct cpu *cpu = cpu_at(hotplug, number);

	if (cpu->canary.fd >= 0 && !canary_is_alive(&cpu->canary)) {
		cpu->gap_start = cpu->gap_start ?: cpu->canary.seen_alive;
		canary_close(&cpu->canary);
		hotplug->last_change = now;
	}
	if (cpu->canary.fd < 0 && now - hotplug->last_change < SETTLING_TIME &&
	    is_listed(hotplug, number) &&
	    canary_open(&cpu->canary, (int)number)) {
		cpu->gap_start = cpu->gap_start ?: hotplug->last_look;
		hotplug->has_newcomers = true;
	}
}

bool hotplug_check(struct hotplug *hotplug, bool at_once)
{
	u64 now = kernel_time_ns();
	char *online;

	if (!hotplug->cpus->len ||
	    (!at_once && now < hotplug->last_look + LOOK_INTERVAL))
		return hotplug->has_newcomers;
	online = cpus_list("online");
	if (!online || g_strcmp0(online, hotplug->online))
		hotplug->last_change = now;
	g_free(hotplug->online);
	hotplug->online = online;

	for (guint i = 0; i < hotplug->cpus->len; i++)
		look_at(hotplug, i, now);
	hotplug->last_look = now;
	return hotplug->has_newcomers;
}

static bool is_in_gap(const struct hotplug *hotplug, guint number,
		      const struct journal_gap *gap)
{
	const struct cpu *cpu =
		number < hotplug->cpus->len ? cpu_at(hotplug, number) : NULL;

	return cpu && cpu->gap_start && cpu->gap_start < gap->record.time &&
	       (!gap->pause || cpu->canary.fd >= 0);
}

/* With a @pause, the gap lists only the CPUs that are online again. */
static void write_gap(const struct hotplug *hotplug,
		      struct journal_writer *journal, u64 start, u64 end,
		      u64 pause)
{
	struct journal_gap gap = { RECORD_HEAD(gap, JOURNAL_GAP, end), end,
				   pause };
	g_autoptr(GString) list = g_string_new(NULL);

	for (guint i = 0; i < hotplug->cpus->len; i++) {
		if (!is_in_gap(hotplug, i, &gap))
			continue;
		gap.since = MIN(gap.since,
				MAX(cpu_at(hotplug, i)->gap_start, start));
		if (!is_in_gap(hotplug, i - 1, &gap))
			g_string_append_printf(list, "%s%u",
					       list->len ? "," : "", i);
		else if (!is_in_gap(hotplug, i + 1, &gap))
			g_string_append_printf(list, "-%u", i);
	}
	if (list->len)
		journal_append_text(journal, &gap, sizeof(gap), list->str);
}

void hotplug_write_resumed(struct hotplug *hotplug,
			   struct journal_writer *journal, u64 start,
			   u64 paused)
{
	u64 now = kernel_time_ns();

	write_gap(hotplug, journal, start, now, MAX(now - paused, 1));
	for (guint i = 0; i < hotplug->cpus->len; i++) {
		if (cpu_at(hotplug, i)->canary.fd >= 0)
			cpu_at(hotplug, i)->gap_start = 0;
	}
	hotplug->has_newcomers = false;
}

void hotplug_write_end(const struct hotplug *hotplug,
		       struct journal_writer *journal, u64 start, u64 end)
{
	write_gap(hotplug, journal, start, end, 0);
}

bool hotplug_found_new_hardware(const struct hotplug *hotplug)
{
	g_autofree char *present = cpus_list("present");

	return g_strcmp0(present, hotplug->present);
}
