// SPDX-License-Identifier: GPL-2.0-only
/* Sorts a profile's addresses into units of code, and chooses the units to list. */

#include "base/search.h"
#include "journal/record.h"
#include "name/codemap/lookup.h"
#include "name/listings/unit.h"
#include "profile/sample.h"

/* Without patterns, a unit needs one part in this many of the samples, and at most this many are listed. */
#define HOT_SHARE 1000
#define HOTTEST_MAX 200

struct gathering {
	struct listings *listings;
	struct recording *recording;
	const struct profile *profile;
	const GPtrArray *patterns;
	GHashTable *verdicts; /* whether each function matches */
	GHashTable *by_key;
	GPtrArray *units;
};

static void destroy_hit(void *data)
{
	g_clear_pointer(&((struct hit *)data)->callees, g_hash_table_unref);
	g_free(data);
}

static void destroy_listing(void *data)
{
	if (data)
		g_array_unref(((struct listing *)data)->instructions);
	g_free(data);
}

static void destroy_unit(void *data)
{
	struct unit *unit = data;

	destroy_listing(unit->listing);
	g_hash_table_unref(unit->hits);
	g_free(unit);
}

static bool matches(struct gathering *gathering,
		    const struct function *function)
{
	void *verdict = NULL;

	if (g_hash_table_lookup_extended(gathering->verdicts, function, NULL,
					 &verdict))
		return verdict;
	for (guint i = 0; i < gathering->patterns->len; i++) {
		if (g_regex_match(gathering->patterns->pdata[i],
				  function->label, 0, NULL))
			verdict = gathering;
	}
	g_hash_table_insert(gathering->verdicts, (void *)function, verdict);
	return verdict;
}

static struct unit *unit_of(struct gathering *gathering, const void *key,
			    const struct frame *frame)
{
	struct unit *unit = g_hash_table_lookup(gathering->by_key, key);

	if (unit)
		return unit;
	unit = g_new0(struct unit, 1);
	unit->hits = g_hash_table_new_full(NULL, NULL, NULL, destroy_hit);
	unit->listing = g_new0(struct listing, 1);
	unit->listing->frame = frame;
	unit->listing->instructions =
		g_array_new(FALSE, FALSE, sizeof(struct listed_instruction));
	unit->is_wanted = matches(gathering, frame->function);
	g_hash_table_insert(gathering->by_key, (void *)key, unit);
	g_ptr_array_add(gathering->units, unit);
	return unit;
}

static struct unit *unit_of_code(struct gathering *gathering,
				 struct jit_code *jit, u32 pid)
{
	struct recording *recording = gathering->recording;
	struct unit *unit =
		unit_of(gathering, jit,
			code_frame(recording->profile, jit, recording->naming));

	if (!unit->jit) {
		unit->jit = jit;
		unit->described = jit;
		unit->listing->pid = pid;
		unit->listing->addr = jit->code.addr;
		unit->listing->size = jit->code.size;
	}
	return unit;
}

/* Static functions of one file may share a name, so a unit of native code is known by its symbol. */
static struct unit *unit_of_file(struct gathering *gathering,
				 const struct region *region, u64 offset,
				 const struct frame *frame)
{
	const struct symbol *symbol = namer_symbol(gathering->recording->namer,
						   region->image, offset);
	struct unit *unit = unit_of(gathering,
				    (const void *)symbol ?: frame->function,
				    frame);

	unit->region = region;
	unit->offset = offset;
	unit->listing->file =
		profile_text(gathering->recording->profile, region->path);
	return unit;
}

/* One address of a sample */
struct step {
	const struct sample *model;
	u64 samples;
	const struct sample_address *address;
	const struct function
		*callee; /* the function of the address before, or NULL */
};

static struct unit *find_unit(struct gathering *gathering,
			      const struct step *step,
			      const struct frame *outermost, u64 *offset)
{
	const struct jitprof_sample_record *record = step->model->record;
	struct window same = { 0, UINT64_MAX };
	const struct region *region = NULL;
	const struct span *details;
	struct unit *unit;

	if (step->address->is_kernel)
		return unit_of(gathering, outermost->function, outermost);
	region = sample_region(step->model, gathering->profile->addresses,
			       step->address, offset);
	if (!region)
		return NULL;
	*offset += region->offset - region->start;
	if (!region->loaded) {
		unit = unit_of_file(gathering, region, *offset, outermost);
	} else {
		unit = unit_of_code(gathering,
				    container_of(region->loaded,
						 struct jit_code, code),
				    record->pid);
		unit->space = codemap_space(&gathering->recording->codemap,
					    record->pid, record->record.time);
		unit->time = record->record.time;
		details =
			codemap_lookup(unit->space,
				       sample_marked_addr(record,
							  step->address->index),
				       unit->time, &same)
				.details;
		if (details)
			unit->described = (struct jit_code *)details->value;
	}
	unit->machine = profile_machine(gathering->profile, region->is_32_bit);
	return unit;
}

/* A recursion counts once. */
static void count(struct unit *unit, const struct step *step, u64 offset)
{
	struct hit *hit = g_hash_table_lookup(unit->hits, hash_key(offset));
	bool is_leaf = !step->address->index;

	if (!hit) {
		hit = g_new0(struct hit, 1);
		g_hash_table_insert(unit->hits, hash_key(offset), hit);
	}
	if (unit->last_counted != step->model)
		*(is_leaf ? &unit->listing->self : &unit->listing->below) +=
			step->samples;
	unit->last_counted = step->model;
	if (hit->last_counted == step->model)
		return;
	hit->last_counted = step->model;
	*(is_leaf ? &hit->self : &hit->below) += step->samples;
	if (!step->callee || step->callee->layer == LAYER_KERNEL)
		return;

	hit->callees = hit->callees ?: g_hash_table_new(NULL, NULL);
	g_hash_table_insert(hit->callees, (void *)step->callee,
			    GSIZE_TO_POINTER(
				    GPOINTER_TO_SIZE(g_hash_table_lookup(
					    hit->callees, step->callee)) +
				    step->samples));
}

/* Returns the address's own function. */
static const struct function *add_step(struct gathering *gathering,
				       const struct step *step)
{
	const struct jitprof_sample_record *record = step->model->record;
	struct recording *recording = gathering->recording;
	const struct named *named =
		namer_name(recording->namer,
			   step->address->is_kernel ?
				   NULL :
				   codemap_space(&recording->codemap,
						 record->pid,
						 record->record.time),
			   sample_marked_addr(record, step->address->index),
			   record->record.time);
	struct inlined place = { named->frame, named->caller };
	bool inlines_wanted = false;
	struct unit *unit;
	u64 offset = 0;

	for (; place.caller; place = *place.caller)
		inlines_wanted |= matches(gathering, place.frame->function);
	unit = find_unit(gathering, step, place.frame, &offset);
	if (unit) {
		unit->listing->only_inlines |= inlines_wanted &&
					       !unit->is_wanted;
		count(unit, step, offset);
	}
	return place.frame->function;
}

static void gather_samples(struct gathering *gathering)
{
	static struct sample_address addresses[SAMPLE_ADDRESSES_MAX];
	const struct profile *profile = gathering->profile;
	u64 *counts = g_new0(u64, profile->models->len + 1);

	for (guint i = 0; i < profile->samples->len; i++)
		counts[g_array_index(profile->samples, struct stored_sample, i)
			       .model]++;
	for (guint i = 0; i < profile->models->len; i++) {
		struct step step = { &g_array_index(profile->models,
						    struct sample, i),
				     counts[i] };
		u32 depth = step.model->trace->event == profile->event ?
				    sample_addresses(step.model, addresses) :
				    0;

		for (u32 j = 0; j < depth; j++) {
			step.address = &addresses[j];
			step.callee = add_step(gathering, &step);
		}
	}
	g_free(counts);
}

/* A function that was asked for also shows its compilations without samples. */
static void gather_loads(struct gathering *gathering)
{
	const GArray *loads = gathering->profile->code_events;

	for (guint i = 0; i < loads->len; i++) {
		const struct code_event *load =
			&g_array_index(loads, struct code_event, i);
		struct jit_code *jit =
			container_of(load->code, struct jit_code, code);
		struct unit *unit = g_hash_table_lookup(gathering->by_key, jit);

		if (!unit && load->frame->type != FRAME_INTERPRETED &&
		    matches(gathering, load->frame->function))
			unit = unit_of_code(gathering, jit, load->pid);
		if (unit && !load->is_sighting && !load->moved_from)
			unit->listing->load_time = load->time;
	}
}

static int hotter_first(const void *left, const void *right)
{
	const struct listing *a = (*(struct unit *const *)left)->listing,
			     *b = (*(struct unit *const *)right)->listing;

	return COMPARE(b->self, a->self) ?: COMPARE(b->below, a->below);
}

static bool is_listed(const struct gathering *gathering,
		      const struct unit *unit, u64 all)
{
	if (gathering->patterns->len)
		return unit->is_wanted || unit->listing->only_inlines;
	return unit->listing->self * HOT_SHARE >= MAX(all, 1) &&
	       gathering->listings->all->len < HOTTEST_MAX;
}

void listings_init(struct listings *listings, struct recording *recording,
		   const struct profile *profile, const GPtrArray *patterns)
{
	g_autoptr(GHashTable) verdicts = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) by_key = g_hash_table_new(NULL, NULL);
	g_autoptr(GPtrArray) units =
		g_ptr_array_new_with_free_func(destroy_unit);
	struct gathering gathering = { listings, recording, profile, patterns,
				       verdicts, by_key,    units };
	u64 all = profile_amount(profile, profile->event, false);

	*listings = (struct listings){
		g_ptr_array_new_with_free_func(destroy_listing),
		g_string_chunk_new(1 << 16),
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
				      (GDestroyNotify)listed_file_close)
	};
	gather_samples(&gathering);
	gather_loads(&gathering);
	g_ptr_array_sort(units, hotter_first);
	for (guint i = 0; i < units->len; i++) {
		struct unit *unit = units->pdata[i];

		if (!is_listed(&gathering, unit, all))
			continue;
		unit_list(unit, listings, recording);
		g_ptr_array_add(listings->all, g_steal_pointer(&unit->listing));
	}
}

void listings_exit(struct listings *listings)
{
	g_ptr_array_unref(listings->all);
	g_hash_table_unref(listings->files);
	g_string_chunk_free(listings->texts);
}
