// SPDX-License-Identifier: GPL-2.0-only
/* input/perf/file.c and input/perf/features.c read the same layout. */

#include <time.h>
#include <unistd.h>

#include "output/perf/header.h"
#include "profile/sample.h"

/* The feature with the numbers of CPUs, which we write and never read. */
#define PERF_FEATURE_NR_CPUS 7
/* perf refuses a file that claims more. */
#define PERF_CPUS_MAX 4096

/* Older perf refuses a longer perf_event_attr than it knows. */
#define ATTR_SIZE 128

/* An event that perf does not have is written as a clock, under its own name. */
static void put_attr(GString *out, const struct event *event)
{
	bool is_unknown_to_perf = event->has_waits || event->is_allocation ||
				  event->is_contention;
	struct perf_event_attr attr = {
		.type = is_unknown_to_perf ? PERF_TYPE_SOFTWARE : event->type,
		.size = ATTR_SIZE,
		.config = is_unknown_to_perf ? PERF_COUNT_SW_CPU_CLOCK :
					       event->config,
		.sample_period = event->period,
		.sample_type = PERF_STREAM_FIELDS |
			       (*event->format ? PERF_SAMPLE_RAW : 0),
		.exclude_user = event->excludes_user,
		.exclude_kernel = event->excludes_kernel,
		.mmap = 1,
		.comm = 1,
		.task = 1,
		.sample_id_all = 1,
		.exclude_guest = 1,
		.mmap2 = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
	};

	/* perf refuses a tracepoint whose format it is not given. */
	if (attr.type == PERF_TYPE_TRACEPOINT && !*event->format)
		attr.type = PERF_TYPE_RAW;
	perf_put(out, &attr, ATTR_SIZE);
}

void perf_write_head(FILE *file, const struct profile *profile,
		     struct perf_file_header *ret)
{
	g_autoptr(GString) out = g_string_new(NULL);
	const GPtrArray *events = profile->events;

	*ret = (struct perf_file_header){ PERF_MAGIC, sizeof(*ret),
					  ATTR_SIZE +
						  sizeof(struct perf_section) };
	perf_put(out, ret, sizeof(*ret));
	for (guint i = 0; i < events->len; i++)
		perf_put_u64(out, i + 1);

	ret->attrs =
		(struct perf_section){ out->len, events->len * ret->attr_size };
	for (guint i = 0; i < events->len; i++) {
		struct perf_section ids = { sizeof(*ret) + i * sizeof(u64),
					    sizeof(u64) };

		put_attr(out, events->pdata[i]);
		perf_put(out, &ids, sizeof(ids));
	}
	ret->data.offset = out->len;
	fwrite(out->str, out->len, 1, file);
}

static void put_string(GString *out, const char *text)
{
	g_autoptr(GString) padded = g_string_new(NULL);

	perf_put_text(padded, text);
	perf_put_u32(out, padded->len);
	perf_put(out, padded->str, padded->len);
}

static void put_file(GString *out, const char *text)
{
	perf_put_u64(out, strlen(text));
	g_string_append(out, text);
}

#define PUT_WORD(out, word) perf_put(out, word, sizeof(word))

/* Each tracepoint is written as a system of its own, which perf accepts. */
static void put_tracing_data(GString *out, const struct profile *profile)
{
	const u8 machine[] = { G_BYTE_ORDER == G_BIG_ENDIAN, sizeof(long) };
	g_autoptr(GString) systems = g_string_new(NULL);
	u32 count = 0;

	for (guint i = 0; i < profile->events->len; i++) {
		const struct event *event = profile->events->pdata[i];

		if (!*event->format)
			continue;
		perf_put(systems, event->name, strcspn(event->name, ":"));
		g_string_append_c(systems, 0);
		perf_put_u32(systems, 1);
		put_file(systems, event->format);
		count++;
	}
	if (!count || !profile->trace_page)
		return;

	PUT_WORD(out, PERF_TRACING_MAGIC "0.6");
	PUT_WORD(out, machine);
	perf_put_u32(out, getpagesize());
	PUT_WORD(out, "header_page");
	put_file(out, profile->trace_page);
	PUT_WORD(out, "header_event");
	put_file(out, "");
	perf_put_u32(out, 0); /* ftrace's own events */
	perf_put_u32(out, count);
	perf_put(out, systems->str, systems->len);
	perf_put_u32(out, 0); /* kallsyms */
	perf_put_u32(out, 0); /* printk formats */
	perf_put_u64(out, 0); /* command lines */
}

/*
 * Without the kernel's build id, perf would silently use the symbols of the kernel that it runs on.
 */
static void put_kernel_id(GString *out, const struct profile *profile)
{
	const struct kernel_layout *kernel = &profile->addresses->kernel;
	const struct build_id *id = &kernel->build_id;
	struct perf_event_header header = { 0, PERF_RECORD_MISC_KERNEL |
						       PERF_BUILD_ID_HAS_SIZE };

	if (!kernel->has_build_id)
		return;
	perf_put(out, &header, sizeof(header));
	perf_put_u32(out, UINT32_MAX);
	perf_put(out, id->bytes, sizeof(id->bytes));
	perf_put_u32(out, id->size);
	perf_put_text(out, PERF_KERNEL_NAME);
	((struct perf_event_header *)out->str)->size = out->len;
}

/* perf annotate needs the architecture. */
static void put_arch(GString *out, const struct profile *profile)
{
	put_string(out, profile->is_arm64 ? "aarch64" : "x86_64");
}

/*
 * perf moves a sample to CPU 0 if the sample's CPU is beyond this count. A recording does not say
 * how many CPUs the machine had, so the count ends at the highest CPU that was sampled.
 */
static void put_cpus(GString *out, const struct profile *profile)
{
	u32 highest = 0;

	profile_for_each_sample(profile, sample) {
		u32 cpu = sample->cpu;

		if (cpu < PERF_CPUS_MAX)
			highest = MAX(highest, cpu);
	}
	perf_put_u32(out, highest + 1); /* available */
	perf_put_u32(out, highest + 1); /* online */
}

static void put_event_names(GString *out, const struct profile *profile)
{
	perf_put_u32(out, profile->events->len);
	perf_put_u32(out, ATTR_SIZE);
	for (guint i = 0; i < profile->events->len; i++) {
		const struct event *event = profile->events->pdata[i];

		put_attr(out, event);
		perf_put_u32(out, 1);
		/* To perf, "cpu" is a PMU. */
		put_string(out, strcmp(event->name, "cpu") ? event->name :
							     "cpu-clock");
		perf_put_u64(out, i + 1);
	}
}

static void put_clock(GString *out, const struct profile *profile)
{
	struct perf_clock_data clock = { 1, CLOCK_MONOTONIC, profile->wall_time,
					 profile->start_time };

	perf_put(out, &clock, sizeof(clock));
}

void perf_write_features(FILE *file, const struct profile *profile,
			 struct perf_file_header *header)
{
	static void (*const writers[PERF_FEATURES])(GString *,
						    const struct profile *) = {
		[PERF_FEATURE_TRACING_DATA] = put_tracing_data,
		[PERF_FEATURE_BUILD_ID] = put_kernel_id,
		[PERF_FEATURE_ARCH] = put_arch,
		[PERF_FEATURE_NR_CPUS] = put_cpus,
		[PERF_FEATURE_EVENT_DESC] = put_event_names,
		[PERF_FEATURE_CLOCK_DATA] = put_clock,
	};
	g_autoptr(GString) contents = g_string_new(NULL);
	struct perf_section sections[PERF_FEATURES];
	size_t count = 0;

	for (int bit = 0; bit < PERF_FEATURES; bit++) {
		g_autoptr(GString) out = g_string_new(NULL);

		if (writers[bit])
			writers[bit](out, profile);
		if (!out->len)
			continue;
		header->features[0] |= 1ULL << bit;
		sections[count++] =
			(struct perf_section){ contents->len, out->len };
		perf_put(contents, out->str, out->len);
	}
	for (size_t i = 0; i < count; i++)
		sections[i].offset += header->data.offset + header->data.size +
				      count * sizeof(*sections);
	fwrite(sections, sizeof(*sections), count, file);
	fwrite(contents->str, contents->len, 1, file);
}
