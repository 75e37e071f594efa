// SPDX-License-Identifier: GPL-2.0-only
/*
 * Writes pprof's format, which is one gzipped protocol buffer. Repeated fields may come in any
 * order, so each string, function and location is written when it is first needed.
 */

#include "base/pack.h"
#include "format/pprof/fields.h"
#include "format/protobuf/encode.h"
#include "output/locations.h"
#include "output/output.h"

/* Each table numbers its keys, from 1. */
struct pprof {
	const struct part *part;
	GPtrArray *events; /* those for which each sample has a weight */
	GString *out;
	GStringChunk *texts; /* has the keys of @strings */
	GHashTable *strings;
	GHashTable *mappings; /* by module */
	GHashTable *functions;
	GHashTable *locations;
	GArray *stack; /* room for the locations of one stack */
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
	u64 id = GPOINTER_TO_SIZE(g_hash_table_lookup(pprof->strings, text));

	if (!id) {
		number(pprof->strings,
		       g_string_chunk_insert(pprof->texts, text), &id);
		protobuf_put_text(pprof->out, PPROF_STRING, text);
	}
	return id - 1;
}

/* The mapping's four flags keep pprof from looking for symbols by itself. */
static u64 mapping_id(struct pprof *pprof, const char *module)
{
	u64 id;

	if (number(pprof->mappings, module, &id))
		PROTOBUF_PUT_MESSAGE(pprof->out, PPROF_MAPPING, id, 0, 0, 0,
				     string_index(pprof, module), 0, true, true,
				     true, true);
	return id;
}

/* Given a system name as well, pprof would shorten the name as if it were C++. */
static u64 function_id(struct pprof *pprof, const struct function *function)
{
	u64 id;

	if (number(pprof->functions, function, &id))
		PROTOBUF_PUT_MESSAGE(pprof->out, PPROF_FUNCTION, id,
				     string_index(pprof, function->label), 0,
				     string_index(pprof, function->file),
				     function->line);
	return id;
}

static void put_location(struct pprof *pprof, u64 id, struct location location)
{
	g_autoptr(GString) message = g_string_new(NULL);
	enum {
		ID = 1,
		MAPPING = 2,
		LINE = 4
	};

	protobuf_put_number(message, ID, id);
	protobuf_put_number(
		message, MAPPING,
		mapping_id(pprof, location_host(location)->function->module));
	for (u32 i = 0; i < location.count; i++)
		PROTOBUF_PUT_MESSAGE(message, LINE,
				     function_id(pprof,
						 location.frames[i]->function),
				     location.frames[i]->line);
	protobuf_put_encoded(pprof->out, PPROF_LOCATION, message);
}

static u64 location_id(struct pprof *pprof, struct location location)
{
	GBytes *key = location_key(location);
	u64 id;

	if (number(pprof->locations, key, &id))
		put_location(pprof, id, location);
	else
		g_bytes_unref(key);
	return id;
}

static void put_locations(struct pprof *pprof, GString *ids,
			  const struct stack *stack)
{
	locations_of(stack, pprof->part->depth_max, pprof->stack);
	for (guint i = 0; i < pprof->stack->len; i++)
		protobuf_put_packed(
			ids,
			location_id(pprof, g_array_index(pprof->stack,
							 struct location, i)));
}

static void put_text_label(struct pprof *pprof, GString *message, u32 field,
			   const char *key, const char *text)
{
	g_autofree char *label = part_label(pprof->part, text);

	PROTOBUF_PUT_MESSAGE(message, field, string_index(pprof, key),
			     string_index(pprof, label));
}

static void put_labels(struct pprof *pprof, GString *message, u32 field,
		       const struct trace *trace)
{
	const struct thread *thread = trace->thread;

	put_text_label(pprof, message, field, "thread", thread->name);
	PROTOBUF_PUT_MESSAGE(message, field, string_index(pprof, "tid"), 0,
			     thread->tid);
	put_text_label(pprof, message, field, "process", thread->process_name);
	PROTOBUF_PUT_MESSAGE(message, field, string_index(pprof, "pid"), 0,
			     thread->pid);
	if (trace->event->has_waits)
		put_text_label(pprof, message, field, "state",
			       thread_state_names[trace->state]);
}

/*
 * A sample's values are its count, and then a weight for each of @pprof's events. Only its own
 * event's weight is not 0. So is the count, unless the input had none.
 */
static void put_sample(struct pprof *pprof, const struct trace *trace)
{
	g_autoptr(GString) message = g_string_new(NULL);
	g_autoptr(GString) packed = g_string_new(NULL);
	enum {
		LOCATIONS = 1,
		VALUES,
		LABEL
	};

	put_locations(pprof, packed, trace->stack);
	protobuf_put_encoded(message, LOCATIONS, packed);

	g_string_truncate(packed, 0);
	protobuf_put_packed(packed,
			    trace->event->lacks_counts ? 0 : trace->count);
	for (guint i = 0; i < pprof->events->len; i++)
		protobuf_put_packed(packed,
				    pprof->events->pdata[i] == trace->event ?
					    trace->weight :
					    0);
	protobuf_put_encoded(message, VALUES, packed);

	if (part_knows_thread(pprof->part, trace->thread))
		put_labels(pprof, message, LABEL, trace);
	if (stack_is_approximate(trace->stack))
		put_text_label(pprof, message, LABEL, "lines", "approximate");
	protobuf_put_encoded(pprof->out, PPROF_SAMPLE, message);
}

static void put_value_type(struct pprof *pprof, u32 field,
			   struct value_type type)
{
	PROTOBUF_PUT_MESSAGE(pprof->out, field, string_index(pprof, type.name),
			     string_index(pprof, type.unit));
}

/* Gives each sample a value for its weight in @event. */
static void add_event(struct pprof *pprof, const struct event *event,
		      struct value_type type)
{
	g_ptr_array_add(pprof->events, (void *)event);
	put_value_type(pprof, PPROF_SAMPLE_TYPE, type);
}

static void put_sampling(struct pprof *pprof, struct value_type period_type,
			 u64 period)
{
	const struct profile *profile = pprof->part->profile;

	put_value_type(pprof, PPROF_PERIOD_TYPE, period_type);
	protobuf_put_number(pprof->out, PPROF_PERIOD, period);
	protobuf_put_number(pprof->out, PPROF_DEFAULT_TYPE,
			    string_index(pprof, period_type.name));
	protobuf_put_number(pprof->out, PPROF_TIME, pprof->part->wall_time);
	protobuf_put_number(pprof->out, PPROF_DURATION,
			    profile->end_time - profile->start_time);
}

static struct value_type type_as_recorded(const struct event *event)
{
	return (struct value_type){ event->name, weight_unit(event) };
}

/* A whole profile has all its events, under the names that the user gave to -e. */
static void put_all_events(struct pprof *pprof)
{
	const struct profile *profile = pprof->part->profile;

	if (!profile->period)
		return;
	for (guint i = 0; i < profile->events->len; i++)
		add_event(pprof, profile->events->pdata[i],
			  type_as_recorded(profile->events->pdata[i]));
	put_sampling(pprof, type_as_recorded(profile->event),
		     profile->event->period);
}

static void put_event_of_part(struct pprof *pprof)
{
	const struct part *part = pprof->part;
	const struct event *event = part_event(part);
	struct value_type period_type;
	u64 period = part_period(part, event, &period_type);

	if (part_has_weights(part, event))
		add_event(pprof, event, part_weight_type(part, event));
	put_sampling(pprof, period_type, period);
}

static void put_profile(struct pprof *pprof,
			void (*put_events)(struct pprof *pprof))
{
	const GPtrArray *traces = pprof->part->traces;

	string_index(pprof, "");
	put_value_type(pprof, PPROF_SAMPLE_TYPE, VALUE_TYPE_SAMPLES);
	put_events(pprof);
	if (profile_approximate_among(pprof->part->profile, traces))
		protobuf_put_number(
			pprof->out, PPROF_COMMENT,
			string_index(
				pprof,
				"Samples with the label lines=approximate: " APPROXIMATE_TEXT));
	/* pprof takes the first mapping for the program. */
	mapping_id(pprof, pprof->part->program);
	for (guint i = 0; i < traces->len; i++)
		put_sample(pprof, traces->pdata[i]);
}

static void write_file(FILE *file, const struct part *part,
		       void (*put_events)(struct pprof *pprof))
{
	g_autoptr(GPtrArray) events = g_ptr_array_new();
	g_autoptr(GStringChunk) texts = g_string_chunk_new(BUFSIZ);
	g_autoptr(GHashTable) strings =
		g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) mappings =
		g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) functions = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) locations = location_table_create();
	g_autoptr(GArray) stack = locations_create();
	g_autoptr(GString) out = g_string_new(NULL);
	g_autoptr(GString) packed = NULL;

	put_profile(&(struct pprof){ part, events, out, texts, strings,
				     mappings, functions, locations, stack },
		    put_events);
	packed = pack_gzip(out);
	fwrite(packed->str, packed->len, 1, file);
}

static void write_pprof(FILE *file, const struct profile *profile,
			const struct output_options *options)
{
	struct part whole;

	part_init(&whole, profile);
	write_file(file, &whole, put_all_events);
	part_exit(&whole);
}

static void write_pprof_part(FILE *file, const struct part *part)
{
	write_file(file, part, put_event_of_part);
}

const struct output output_pprof = {
	.name = "pprof",
	.extensions = { ".pprof", ".pprof.gz", ".pb.gz" },
	.recorded_as = "profile.pprof",
	.binary = true,
	.takes = OUTPUT_TAKES_SPLIT,
	.write = write_pprof,
	.write_part = write_pprof_part,
};
