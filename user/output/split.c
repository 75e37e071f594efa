// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/outfile.h"
#include "base/search.h"
#include "base/text.h"
#include "output/locations.h"
#include "output/split.h"

/* Pyroscope's default limits, which are tighter than those of OpenTelemetry's collector. */
#define PART_TRACES_MAX 16000
#define PART_DEPTH_MAX 1000
#define PART_LABEL_MAX 2048
/*
 * Pyroscope allows a profile 4 MiB, but its rate limiter never lets more than 2 MiB pass at once.
 * It makes two profiles of a part in OTLP, one for the weights and one for the counts.
 */
#define PART_BYTES_MAX 1000000

/* The most bytes that each of these takes in pprof, apart from its strings. */
#define PROCESS_BYTES 512
#define TRACE_BYTES 80
#define STEP_BYTES 3 /* a reference from a stack to a location */
#define LOCATION_BYTES 16
#define LINE_BYTES 12
#define FUNCTION_BYTES 24
#define STRING_BYTES \
	28 /* with a mapping, in case the string is a module's name */

struct splitting {
	const struct output *output;
	struct folder dir;
	GString *index;
	u32 parts_written;
	const struct event *last_event; /* of the last of those */
	u64 wall_time; /* of each event's first part */
	u64 too_deep; /* the samples whose stacks were shortened */

	/* The part that is being filled, and a bound on its size */
	struct part part;
	size_t size;
	/* What that size includes already */
	GHashTable *counted; /* functions and strings */
	GHashTable *counted_locations;
};

static int compare_processes(const struct thread *a, const struct thread *b)
{
	if (a->pid != b->pid)
		return COMPARE(a->pid, b->pid);
	return strcmp(a->process_name, b->process_name) ?:
		       strcmp(a->process_title, b->process_title);
}

/* The event that the profile shows by default comes first. */
static int compare_traces(const void *a, const void *b, void *first_event)
{
	const struct trace *x = *(const struct trace *const *)a;
	const struct trace *y = *(const struct trace *const *)b;

	if (x->event == y->event)
		return compare_processes(x->thread, y->thread);
	if (x->event == first_event || y->event == first_event)
		return x->event == first_event ? -1 : 1;
	return COMPARE(x->event->id, y->event->id);
}

static size_t size_of_string(struct splitting *splitting, const char *text)
{
	if (!text || !g_hash_table_add(splitting->counted, (void *)text))
		return 0;
	return STRING_BYTES + strlen(text);
}

static size_t size_of_location(struct splitting *splitting,
			       struct location location)
{
	size_t size = LOCATION_BYTES + location.count * LINE_BYTES;

	if (!g_hash_table_add(splitting->counted_locations,
			      location_key(location)))
		return 0;
	for (u32 i = 0; i < location.count; i++) {
		const struct function *function = location.frames[i]->function;

		if (g_hash_table_add(splitting->counted, (void *)function))
			size += FUNCTION_BYTES +
				size_of_string(splitting, function->label) +
				size_of_string(splitting, function->file) +
				size_of_string(splitting, function->module);
	}
	return size;
}

/*
 * Returns how much the part grows by a trace of @thread, at most. Pyroscope makes a profile of each
 * process in OTLP, with all the names that it needs, so every process pays for its names again.
 */
static size_t size_of_trace(struct splitting *splitting,
			    const struct thread *thread,
			    const GArray *locations)
{
	const GPtrArray *traces = splitting->part.traces;
	const struct trace *last =
		traces->len ? traces->pdata[traces->len - 1] : NULL;
	size_t size = TRACE_BYTES + locations->len * STEP_BYTES;

	if (!last || compare_processes(last->thread, thread)) {
		g_hash_table_remove_all(splitting->counted);
		g_hash_table_remove_all(splitting->counted_locations);
		size += PROCESS_BYTES;
	}
	for (guint i = 0; i < locations->len; i++)
		size += size_of_location(splitting,
					 g_array_index(locations,
						       struct location, i));
	return size + size_of_string(splitting, thread->name) +
	       size_of_string(splitting, thread->process_name) +
	       size_of_string(splitting, thread->process_title) +
	       size_of_string(splitting, thread->service_name);
}

/* Writes the part that has been filled, and begins the next. */
static int write_part(struct splitting *splitting)
{
	g_autofree char *name =
		g_strdup_printf("%04u%s", ++splitting->parts_written,
				splitting->output->extensions[0]);
	struct part *part = &splitting->part;
	struct outfile out;
	u64 samples = 0;

	if (outfile_open_in(&out, &splitting->dir, name))
		return -1;
	/* Of the profiles with the same type, labels and millisecond, Pyroscope keeps only one. */
	part->wall_time = part_event(part) == splitting->last_event ?
				  part->wall_time + NSEC_PER_MSEC :
				  splitting->wall_time;
	splitting->last_event = part_event(part);
	splitting->output->write_part(out.stream, part);
	for (guint i = 0; i < part->traces->len; i++)
		samples +=
			((const struct trace *)part->traces->pdata[i])->count;
	g_string_append_printf(splitting->index, "%s %llu %s\n", name, samples,
			       part_event(part)->name);

	g_ptr_array_set_size(part->traces, 0);
	splitting->size = 0;
	part->follows = true;
	return outfile_close(&out);
}

/* A trace that is too large for any part gets one to itself. */
static int write_parts(struct splitting *splitting, const GPtrArray *traces)
{
	g_autoptr(GArray) locations = locations_create();
	struct part *part = &splitting->part;

	for (guint i = 0; i < traces->len; i++) {
		const struct trace *trace = traces->pdata[i];
		size_t size;

		if (locations_of(trace->stack, part->depth_max, locations))
			splitting->too_deep += trace->count;
		size = size_of_trace(splitting, trace->thread, locations);
		if (part->traces->len &&
		    (trace->event != part_event(part) ||
		     part->traces->len == PART_TRACES_MAX ||
		     splitting->size + size > PART_BYTES_MAX)) {
			if (write_part(splitting))
				return -1;
			size = size_of_trace(splitting, trace->thread,
					     locations);
		}
		splitting->size += size;
		g_ptr_array_add(part->traces, (void *)trace);
	}
	return part->traces->len ? write_part(splitting) : 0;
}

static int write_index(const struct splitting *splitting)
{
	struct outfile out;

	if (outfile_open_in(&out, &splitting->dir, "index"))
		return -1;
	fputs(splitting->index->str, out.stream);
	return outfile_close(&out);
}

static int write_directory(struct splitting *splitting, const char *path)
{
	struct part *part = &splitting->part;
	g_autoptr(GPtrArray) traces = part->traces;

	g_ptr_array_sort_with_data(traces, compare_traces,
				   (void *)part->profile->event);
	part->traces = g_ptr_array_new();
	part->depth_max = PART_DEPTH_MAX;
	part->label_max = PART_LABEL_MAX;
	/* Without a time of its own, a part would get a new one each time that it is sent. */
	splitting->wall_time = part->wall_time ?:
				       g_get_real_time() * NSEC_PER_USEC;

	if (!folder_make(&splitting->dir, NULL, path))
		return write_parts(splitting, traces) ?: write_index(splitting);
	if (errno == EEXIST)
		return fail(
			"%s exists already, and --split makes a new directory; name another with -o",
			path);
	return fail_write(path, errno);
}

int split_write(const struct output *output, const struct profile *profile,
		const char *path)
{
	g_autoptr(GHashTable) counted = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) counted_locations = location_table_create();
	g_autoptr(GString) index = g_string_new(NULL);
	struct splitting splitting = { .output = output,
				       .dir = FOLDER_NONE,
				       .index = index,
				       .counted = counted,
				       .counted_locations = counted_locations };
	int ret;

	part_init(&splitting.part, profile);
	ret = write_directory(&splitting, path);
	part_exit(&splitting.part);
	folder_close(&splitting.dir);
	if (!ret && splitting.too_deep)
		warning_print(
			"a store keeps %s frames of a stack, so the outermost frames of %s sample%s were replaced with " NAME_CUT
			"; leave out --split to keep them",
			COUNT(PART_DEPTH_MAX), COUNT(splitting.too_deep),
			PLURAL(splitting.too_deep));
	return ret;
}
