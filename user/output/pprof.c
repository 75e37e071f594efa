// SPDX-License-Identifier: GPL-2.0-only
/*
 * Writes pprof's format, which is one gzipped protocol buffer. Repeated fields may come in any
 * order, so each string, function and location is written when it is first needed. A location is a
 * frame together with the frames that were inlined into it.
 */

#include "base/pack.h"
#include "format/protobuf/encode.h"
#include "output/output.h"

/* The fields of the outermost message. */
enum {
	PROFILE_SAMPLE_TYPE = 1,
	PROFILE_SAMPLE,
	PROFILE_MAPPING,
	PROFILE_LOCATION,
	PROFILE_FUNCTION,
	PROFILE_STRING,
	PROFILE_TIME = 9,
	PROFILE_DURATION,
	PROFILE_PERIOD_TYPE,
	PROFILE_PERIOD,
	PROFILE_COMMENT,
	PROFILE_DEFAULT_TYPE,
};

/* Each table numbers its keys, from 1. */
struct pprof {
	GString *out;
	GHashTable *strings;
	GHashTable *mappings; /* by module */
	GHashTable *functions;
	GHashTable *locations; /* by the GBytes of their frames */
};

/* Returns whether @key is new to @table. */
static bool number(GHashTable *table, const void *key, u64 *ret)
{
	*ret = GPOINTER_TO_SIZE(g_hash_table_lookup(table, key));
	if (*ret)
		return false;
	*ret = g_hash_table_size(table) + 1;
	return g_hash_table_insert(table, (void *)key, GSIZE_TO_POINTER(*ret));
}

static u64 string_index(struct pprof *pprof, const char *text)
{
	u64 id;

	if (number(pprof->strings, text, &id))
		protobuf_put_bytes(pprof->out, PROFILE_STRING, text,
				   strlen(text));
	return id - 1;
}

/* The mapping's four flags keep pprof from looking for symbols by itself. */
static u64 mapping_id(struct pprof *pprof, const char *module)
{
	u64 id;

	if (number(pprof->mappings, module, &id))
		PROTOBUF_PUT_MESSAGE(pprof->out, PROFILE_MAPPING, id, 0, 0, 0,
				     string_index(pprof, module), 0, true, true,
				     true, true);
	return id;
}

/* Given a system name as well, pprof would shorten the name as if it were C++. */
static u64 function_id(struct pprof *pprof, const struct function *function)
{
	u64 id;

	if (number(pprof->functions, function, &id))
		PROTOBUF_PUT_MESSAGE(pprof->out, PROFILE_FUNCTION, id,
				     string_index(pprof, function->label), 0,
				     string_index(pprof, function->file),
				     function->line);
	return id;
}

static void put_location(struct pprof *pprof, u64 id,
			 const struct frame *const *frames, u32 count)
{
	g_autoptr(GString) message = g_string_new(NULL);
	enum {
		ID = 1,
		MAPPING = 2,
		LINE = 4
	};

	protobuf_put_number(message, ID, id);
	protobuf_put_number(message, MAPPING,
			    mapping_id(pprof,
				       frames[count - 1]->function->module));
	for (u32 i = 0; i < count; i++)
		PROTOBUF_PUT_MESSAGE(message, LINE,
				     function_id(pprof, frames[i]->function),
				     frames[i]->line);
	protobuf_put_bytes(pprof->out, PROFILE_LOCATION, message->str,
			   message->len);
}

/* @frames must outlive @pprof. */
static u64 location_id(struct pprof *pprof, const struct frame *const *frames,
		       u32 count)
{
	GBytes *key =
		g_bytes_new_static(frames, count * sizeof(struct frame *));
	u64 id;

	if (number(pprof->locations, key, &id))
		put_location(pprof, id, frames, count);
	else
		g_bytes_unref(key);
	return id;
}

static void put_locations(struct pprof *pprof, GString *ids,
			  const struct stack *stack)
{
	static const struct function cut_function = { NAME_CUT, "", "",
						      .label = NAME_CUT };
	static const struct frame cut_frame = { &cut_function };
	static const struct frame *const cut = &cut_frame;

	for (u32 first = 0, i = 0; i < stack->depth; i++) {
		if (stack->frames[i]->type == FRAME_INLINED &&
		    i + 1 < stack->depth)
			continue;
		protobuf_put_packed(ids,
				    location_id(pprof, stack->frames + first,
						i + 1 - first));
		first = i + 1;
	}
	if (stack->cut)
		protobuf_put_packed(ids, location_id(pprof, &cut, 1));
}

static void put_labels(struct pprof *pprof, GString *message, u32 field,
		       const struct trace *trace)
{
	const struct thread *thread = trace->thread;

	PROTOBUF_PUT_MESSAGE(message, field, string_index(pprof, "thread"),
			     string_index(pprof, thread->name));
	PROTOBUF_PUT_MESSAGE(message, field, string_index(pprof, "tid"), 0,
			     thread->tid);
	PROTOBUF_PUT_MESSAGE(message, field, string_index(pprof, "process"),
			     string_index(pprof, thread->process_name));
	PROTOBUF_PUT_MESSAGE(message, field, string_index(pprof, "pid"), 0,
			     thread->pid);
	if (trace->event->has_waits)
		PROTOBUF_PUT_MESSAGE(
			message, field, string_index(pprof, "state"),
			string_index(pprof, thread_state_names[trace->state]));
}

/*
 * A sample's values are its count, and then a weight for each event. Only its own event's weight is
 * not 0.
 */
static void put_sample(struct pprof *pprof, const struct profile *profile,
		       const struct trace *trace)
{
	g_autoptr(GString) message = g_string_new(NULL);
	g_autoptr(GString) packed = g_string_new(NULL);
	enum {
		LOCATIONS = 1,
		VALUES,
		LABEL
	};

	put_locations(pprof, packed, trace->stack);
	protobuf_put_bytes(message, LOCATIONS, packed->str, packed->len);

	g_string_truncate(packed, 0);
	protobuf_put_packed(packed, trace->count);
	for (guint i = 0; profile->period && i < profile->events->len; i++)
		protobuf_put_packed(packed,
				    i == trace->event->id ? trace->weight : 0);
	protobuf_put_bytes(message, VALUES, packed->str, packed->len);

	if (profile->period)
		put_labels(pprof, message, LABEL, trace);
	if (stack_is_approximate(trace->stack))
		PROTOBUF_PUT_MESSAGE(message, LABEL,
				     string_index(pprof, "lines"),
				     string_index(pprof, "approximate"));
	protobuf_put_bytes(pprof->out, PROFILE_SAMPLE, message->str,
			   message->len);
}

static void put_value_type(struct pprof *pprof, u32 field, const char *type,
			   const char *unit)
{
	PROTOBUF_PUT_MESSAGE(pprof->out, field, string_index(pprof, type),
			     string_index(pprof, unit));
}

static void put_event(struct pprof *pprof, u32 field, const struct event *event)
{
	put_value_type(pprof, field, event->name,
		       event->is_time	    ? "nanoseconds" :
		       event->is_allocation ? "bytes" :
					      "count");
}

static void put_profile(struct pprof *pprof, const struct profile *profile)
{
	const GPtrArray *traces = profile->traces.by_id;

	string_index(pprof, "");
	put_value_type(pprof, PROFILE_SAMPLE_TYPE, "samples", "count");
	if (profile->period) {
		for (guint i = 0; i < profile->events->len; i++)
			put_event(pprof, PROFILE_SAMPLE_TYPE,
				  profile->events->pdata[i]);
		put_event(pprof, PROFILE_PERIOD_TYPE, profile->event);
		protobuf_put_number(pprof->out, PROFILE_PERIOD,
				    profile->event->period);
		protobuf_put_number(pprof->out, PROFILE_DEFAULT_TYPE,
				    string_index(pprof, profile->event->name));
		protobuf_put_number(pprof->out, PROFILE_TIME,
				    profile->wall_time);
		protobuf_put_number(pprof->out, PROFILE_DURATION,
				    profile->end_time - profile->start_time);
	}
	if (profile_approximate_samples(profile))
		protobuf_put_number(
			pprof->out, PROFILE_COMMENT,
			string_index(
				pprof,
				"Samples with the label lines=approximate: " APPROXIMATE_TEXT));
	/* pprof takes the first mapping for the program. */
	mapping_id(pprof, profile_name(profile));
	for (guint i = 0; i < traces->len; i++)
		put_sample(pprof, profile, traces->pdata[i]);
}

static void write_pprof(FILE *file, const struct profile *profile,
			const struct output_options *options)
{
	g_autoptr(GHashTable) strings =
		g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) mappings =
		g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) functions = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) locations =
		g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
				      (GDestroyNotify)g_bytes_unref, NULL);
	g_autoptr(GString) out = g_string_new(NULL);
	g_autoptr(GString) packed = NULL;

	put_profile(&(struct pprof){ out, strings, mappings, functions,
				     locations },
		    profile);
	packed = pack_gzip(out);
	fwrite(packed->str, packed->len, 1, file);
}

const struct output output_pprof = {
	.name = "pprof",
	.extensions = { ".pprof", ".pprof.gz", ".pb.gz" },
	.recorded_as = "profile.pprof",
	.binary = true,
	.write = write_pprof,
};
