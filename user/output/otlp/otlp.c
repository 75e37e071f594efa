// SPDX-License-Identifier: GPL-2.0-only
/*
 * Writes OpenTelemetry's profiles, as opentelemetry-proto 1.10 and 1.11 define them in the package
 * opentelemetry.proto.profiles.v1development. The file is one ProfilesData message, whose bytes are
 * also those of an ExportProfilesServiceRequest. It has a resource for each process. A profile has
 * only one type of value, so each event of a process has one for its weights and one for its counts.
 */

#include "base/search.h"
#include "format/protobuf/encode.h"
#include "output/otlp/dictionary.h"
#include "output/otlp/resource.h"
#include "output/output.h"

#define PROFILE_ID_SIZE 16

enum {
	ATTRIBUTE_THREAD_ID,
	ATTRIBUTE_THREAD_NAME,
	ATTRIBUTE_STATE,
	ATTRIBUTE_LINES,
	SAMPLE_ATTRIBUTES
};

/* One Sample message. Traces that the protocol cannot tell apart share a row. */
struct row {
	u32 resource;
	u32 event_rank; /* 0 for the event that is shown by default */
	u32 stack;
	u32 attributes[SAMPLE_ATTRIBUTES]; /* 0 for those that it lacks */
	const struct event *event;
	u64 count;
	u64 weight;
};

/* Some consecutive rows. */
struct rows {
	const struct row *first;
	const struct row *end;
};

struct otlp {
	const struct part *part;
	struct dictionary dictionary;
	GTree *defaults;
	GPtrArray *resources; /* of GBytes */
	GHashTable *resource_indexes; /* by those bytes */
	GHashTable *
		thread_rows; /* by a thread, a row that has only what the thread decides */
};

static u32 resource_index(struct otlp *otlp, const struct thread *thread)
{
	g_autoptr(GBytes) resource =
		resource_encode(otlp->part, thread, otlp->defaults);
	void *index = GUINT_TO_POINTER(otlp->resources->len);

	if (!g_hash_table_contains(otlp->resource_indexes, resource)) {
		g_ptr_array_add(otlp->resources, g_bytes_ref(resource));
		g_hash_table_insert(otlp->resource_indexes, resource, index);
	}
	return GPOINTER_TO_UINT(
		g_hash_table_lookup(otlp->resource_indexes, resource));
}

static const struct row *row_of_thread(struct otlp *otlp,
				       const struct thread *thread)
{
	struct row *row = g_hash_table_lookup(otlp->thread_rows, thread);
	g_autofree char *name = NULL;

	if (row)
		return row;
	row = g_new0(struct row, 1);
	row->resource = resource_index(otlp, thread);
	if (thread->tid)
		row->attributes[ATTRIBUTE_THREAD_ID] =
			dictionary_number_attribute(&otlp->dictionary,
						    "thread.id", thread->tid);
	name = part_label(otlp->part, thread->name);
	if (*name && part_knows_thread(otlp->part, thread))
		row->attributes[ATTRIBUTE_THREAD_NAME] =
			dictionary_text_attribute(&otlp->dictionary,
						  "thread.name", name);
	g_hash_table_insert(otlp->thread_rows, (void *)thread, row);
	return row;
}

static struct row row_of(struct otlp *otlp, const struct trace *trace)
{
	struct dictionary *dictionary = &otlp->dictionary;
	struct row row = *row_of_thread(otlp, trace->thread);

	row.event = trace->event;
	if (trace->event != otlp->part->profile->event)
		row.event_rank = trace->event->id + 1;
	row.stack = dictionary_stack(dictionary, trace->stack);
	if (trace->event->has_waits)
		row.attributes[ATTRIBUTE_STATE] = dictionary_text_attribute(
			dictionary, "jitprof.thread.state",
			thread_state_names[trace->state]);
	if (stack_is_approximate(trace->stack))
		row.attributes[ATTRIBUTE_LINES] =
			dictionary_text_attribute(dictionary, "jitprof.lines",
						  "approximate");
	row.count = trace->count;
	row.weight = trace->weight;
	return row;
}

static int compare_rows(const void *a, const void *b)
{
	const struct row *x = a, *y = b;

	return COMPARE(x->resource, y->resource)	     ?:
		       COMPARE(x->event_rank, y->event_rank) ?:
		       COMPARE(x->stack, y->stack)	     ?:
		       memcmp(x->attributes, y->attributes,
			      sizeof(x->attributes));
}

/* Returns the rows, sorted by resource and then by event. */
static GArray *gather_rows(struct otlp *otlp)
{
	const GPtrArray *traces = otlp->part->traces;
	GArray *rows = g_array_new(FALSE, FALSE, sizeof(struct row));
	guint kept = 0;

	for (guint i = 0; i < traces->len; i++) {
		struct row row = row_of(otlp, traces->pdata[i]);

		g_array_append_val(rows, row);
	}
	g_array_sort(rows, compare_rows);
	for (guint i = 0; i < rows->len; i++) {
		struct row *all = (struct row *)rows->data;

		if (kept && !compare_rows(&all[kept - 1], &all[i])) {
			all[kept - 1].count += all[i].count;
			all[kept - 1].weight += all[i].weight;
		} else {
			all[kept++] = all[i];
		}
	}
	return g_array_set_size(rows, kept);
}

/* Takes the first rows off @rows: those of one resource or, with @by_event, of one event in it. */
static struct rows take_rows(struct rows *rows, bool by_event)
{
	const struct row *first = rows->first;

	while (rows->first < rows->end &&
	       rows->first->resource == first->resource &&
	       (!by_event || rows->first->event == first->event))
		rows->first++;
	return (struct rows){ first, rows->first };
}

/* A sample has one value and no timestamps, as Pyroscope refuses a sample with several values. */
static void put_sample(GString *out, u32 field, const struct row *row,
		       u64 value)
{
	g_autoptr(GString) sample = g_string_new(NULL);
	g_autoptr(GString) packed = g_string_new(NULL);
	enum {
		STACK = 1,
		ATTRIBUTES,
		VALUES = 4
	};

	for (u32 i = 0; i < SAMPLE_ATTRIBUTES; i++) {
		if (row->attributes[i])
			protobuf_put_packed(packed, row->attributes[i]);
	}
	protobuf_put_number(sample, STACK, row->stack);
	protobuf_put_encoded(sample, ATTRIBUTES, packed);
	protobuf_put_list_of_one(sample, VALUES, value);
	protobuf_put_encoded(out, field, sample);
}

static void put_value_type(struct otlp *otlp, GString *out, u32 field,
			   struct value_type type)
{
	u32 name = dictionary_string(&otlp->dictionary, type.name);

	PROTOBUF_PUT_MESSAGE(out, field, name,
			     dictionary_string(&otlp->dictionary, type.unit));
}

/*
 * The id is a hash of the resource and of all that @profile has so far, which includes its time. A
 * store can therefore recognize a recording that has been converted and sent twice.
 */
static void put_id(GString *profile, u32 field, GBytes *resource)
{
	g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
	u8 digest[32];
	gsize size = sizeof(digest);

	g_checksum_update(checksum, g_bytes_get_data(resource, NULL),
			  (gssize)g_bytes_get_size(resource));
	g_checksum_update(checksum, (const u8 *)profile->str,
			  (gssize)profile->len);
	g_checksum_get_digest(checksum, digest, &size);
	protobuf_put_bytes(profile, field, (const char *)digest,
			   PROFILE_ID_SIZE);
}

static void put_profile(struct otlp *otlp, GString *out, u32 field,
			struct rows rows, bool by_weight)
{
	g_autoptr(GString) profile = g_string_new(NULL);
	const struct event *event = rows.first->event;
	const struct part *part = otlp->part;
	struct value_type period_type;
	u64 period = part_period(part, event, &period_type);
	enum {
		SAMPLE_TYPE = 1,
		SAMPLES,
		TIME,
		DURATION,
		PERIOD_TYPE,
		PERIOD,
		ID
	};

	put_value_type(otlp, profile, SAMPLE_TYPE,
		       by_weight ? part_weight_type(part, event) :
				   VALUE_TYPE_SAMPLES);
	for (const struct row *row = rows.first; row < rows.end; row++)
		put_sample(profile, SAMPLES, row,
			   by_weight ? row->weight : row->count);
	protobuf_put_fixed64(profile, TIME, part->wall_time);
	protobuf_put_number(profile, DURATION,
			    part->profile->end_time -
				    part->profile->start_time);
	put_value_type(otlp, profile, PERIOD_TYPE, period_type);
	protobuf_put_number(profile, PERIOD, period);
	if (part->wall_time)
		put_id(profile, ID,
		       otlp->resources->pdata[rows.first->resource]);
	protobuf_put_encoded(out, field, profile);
}

static void put_scope(GString *out, u32 field)
{
	g_autoptr(GString) scope = g_string_new(NULL);
	enum {
		NAME = 1,
		VERSION
	};

	protobuf_put_text(scope, NAME, "jitprof");
	protobuf_put_text(scope, VERSION, JITPROF_VERSION);
	protobuf_put_encoded(out, field, scope);
}

static void put_scope_profiles(struct otlp *otlp, GString *out, u32 field,
			       struct rows rows)
{
	g_autoptr(GString) message = g_string_new(NULL);
	enum {
		SCOPE = 1,
		PROFILES
	};

	put_scope(message, SCOPE);
	while (rows.first < rows.end) {
		struct rows of_event = take_rows(&rows, true);

		if (part_has_weights(otlp->part, of_event.first->event))
			put_profile(otlp, message, PROFILES, of_event, true);
		if (!of_event.first->event->lacks_counts)
			put_profile(otlp, message, PROFILES, of_event, false);
	}
	protobuf_put_encoded(out, field, message);
}

static void put_resource_profiles(struct otlp *otlp, GString *out, u32 field,
				  struct rows rows)
{
	GBytes *resource = otlp->resources->pdata[rows.first->resource];
	g_autoptr(GString) message = g_string_new(NULL);
	enum {
		RESOURCE = 1,
		SCOPE_PROFILES
	};

	protobuf_put_bytes(message, RESOURCE, g_bytes_get_data(resource, NULL),
			   g_bytes_get_size(resource));
	put_scope_profiles(otlp, message, SCOPE_PROFILES, rows);
	protobuf_put_encoded(out, field, message);
}

static void put_data(struct otlp *otlp, GString *out)
{
	g_autoptr(GArray) all = gather_rows(otlp);
	enum {
		RESOURCE_PROFILES = 1,
		DICTIONARY
	};

	if (all->len) {
		const struct row *first = (const struct row *)all->data;
		struct rows rows = { first, first + all->len };

		while (rows.first < rows.end)
			put_resource_profiles(otlp, out, RESOURCE_PROFILES,
					      take_rows(&rows, false));
	}
	protobuf_put_encoded(out, DICTIONARY, otlp->dictionary.encoded);
}

static void write_otlp_part(FILE *file, const struct part *part)
{
	g_autoptr(GTree) defaults = resource_defaults(!part->follows);
	g_autoptr(GPtrArray) resources =
		g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
	g_autoptr(GHashTable) resource_indexes =
		g_hash_table_new(g_bytes_hash, g_bytes_equal);
	g_autoptr(GHashTable) thread_rows =
		g_hash_table_new_full(NULL, NULL, NULL, g_free);
	g_autoptr(GString) out = g_string_new(NULL);
	struct otlp otlp = { .part = part,
			     .defaults = defaults,
			     .resources = resources,
			     .resource_indexes = resource_indexes,
			     .thread_rows = thread_rows };

	dictionary_init(&otlp.dictionary, part->depth_max);
	put_data(&otlp, out);
	dictionary_exit(&otlp.dictionary);
	fwrite(out->str, out->len, 1, file);
}

static void write_otlp(FILE *file, const struct profile *profile,
		       const struct output_options *options)
{
	struct part whole;

	part_init(&whole, profile);
	write_otlp_part(file, &whole);
	part_exit(&whole);
}

const struct output output_otlp = {
	.name = "otlp",
	.extensions = { ".otlp" },
	.recorded_as = "profile.otlp",
	.binary = true,
	.takes = OUTPUT_TAKES_SPLIT,
	.write = write_otlp,
	.write_part = write_otlp_part,
};
