// SPDX-License-Identifier: GPL-2.0-only

#include "source/event-names.h"

/*
 * Default periods. They are primes, and give about 1,000 samples a second at each event's usual
 * rate.
 */
#define EVERY_CYCLE 2000003
#define EVERY_BRANCH 400009
#define EVERY_MISS 10007

#define SOFTWARE(config) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##config
#define HARDWARE(config) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##config

static const struct named_event {
	const char *names[2];
	u32 type;
	u64 config;
	u64 period;
} events[] = {
	{ { "cpu-clock", "cpu" }, SOFTWARE(CPU_CLOCK) },
	{ { "task-clock" }, SOFTWARE(TASK_CLOCK) },
	{ { "page-faults", "faults" }, SOFTWARE(PAGE_FAULTS), 1 },
	{ { "minor-faults" }, SOFTWARE(PAGE_FAULTS_MIN), 1 },
	{ { "major-faults" }, SOFTWARE(PAGE_FAULTS_MAJ), 1 },
	{ { "context-switches", "cs" }, SOFTWARE(CONTEXT_SWITCHES), 1 },
	{ { "cpu-migrations", "migrations" }, SOFTWARE(CPU_MIGRATIONS), 1 },
	{ { "alignment-faults" }, SOFTWARE(ALIGNMENT_FAULTS), 1 },
	{ { "emulation-faults" }, SOFTWARE(EMULATION_FAULTS), 1 },
	{ { "cgroup-switches" }, SOFTWARE(CGROUP_SWITCHES), 1 },
	{ { "cycles", "cpu-cycles" }, HARDWARE(CPU_CYCLES), EVERY_CYCLE },
	{ { "instructions" }, HARDWARE(INSTRUCTIONS), EVERY_CYCLE },
	{ { "ref-cycles" }, HARDWARE(REF_CPU_CYCLES), EVERY_CYCLE },
	{ { "bus-cycles" }, HARDWARE(BUS_CYCLES), EVERY_BRANCH },
	{ { "branches", "branch-instructions" },
	  HARDWARE(BRANCH_INSTRUCTIONS),
	  EVERY_BRANCH },
	{ { "branch-misses" }, HARDWARE(BRANCH_MISSES), EVERY_MISS },
	{ { "cache-references" }, HARDWARE(CACHE_REFERENCES), EVERY_MISS },
	{ { "cache-misses" }, HARDWARE(CACHE_MISSES), EVERY_MISS },
	{ { "stalled-cycles-frontend", "idle-cycles-frontend" },
	  HARDWARE(STALLED_CYCLES_FRONTEND),
	  EVERY_CYCLE },
	{ { "stalled-cycles-backend", "idle-cycles-backend" },
	  HARDWARE(STALLED_CYCLES_BACKEND),
	  EVERY_CYCLE },
};

/* A cache event's config is its cache, operation and result, a byte each. */
static const char *const caches[] = { "L1-dcache", "L1-icache", "LLC", "dTLB",
				      "iTLB",	   "branch",	"node" };
static const char *const accesses[][2] = {
	{ "loads", "load-misses" },
	{ "stores", "store-misses" },
	{ "prefetches", "prefetch-misses" },
};

char *event_name_of(u32 type, u64 config)
{
	u8 cache = config, operation = config >> 8;

	for (size_t i = 0; i < ARRAY_SIZE(events); i++) {
		if (events[i].type == type && events[i].config == config)
			return g_strdup(events[i].names[0]);
	}
	if (type == PERF_TYPE_HW_CACHE && cache < ARRAY_SIZE(caches) &&
	    operation < ARRAY_SIZE(accesses) && config >> 16 < 2)
		return g_strdup_printf("%s-%s", caches[cache],
				       accesses[operation][config >> 16]);
	return g_strdup_printf("event-%u-%llx", type, config);
}

static bool parse_cache_event(const char *name, struct counter *ret)
{
	for (u64 i = 0; i < ARRAY_SIZE(caches) * ARRAY_SIZE(accesses) * 2;
	     i++) {
		u64 access = i / ARRAY_SIZE(caches), miss = access % 2;
		u64 config = i % ARRAY_SIZE(caches) | access / 2 << 8 |
			     miss << 16;
		g_autofree char *known =
			event_name_of(PERF_TYPE_HW_CACHE, config);

		if (!g_ascii_strcasecmp(known, name)) {
			ret->type = PERF_TYPE_HW_CACHE;
			ret->config = config;
			ret->period = miss ? EVERY_MISS : EVERY_BRANCH;
			return true;
		}
	}
	return false;
}

bool event_name_parse(const char *name, struct counter *ret)
{
	for (const struct named_event *event = events;
	     event < events + ARRAY_SIZE(events); event++) {
		if (strcmp(event->names[0], name) != 0 &&
		    g_strcmp0(event->names[1], name))
			continue;
		ret->type = event->type;
		ret->config = event->config;
		ret->period = event->period;
		return true;
	}
	return parse_cache_event(name, ret);
}
