// SPDX-License-Identifier: GPL-2.0-only

#include <pthread.h>

#include "base/range-map.h"
#include "protocol/notes.h"
#include "unwind/cfi.h"
#include "unwind/dump-follower.h"
#include "unwind/generated.h"
#include "unwind/instructions.h"

/* How many newer regions a region may overtake. This bounds the cost of a dump that runs backwards. */
#define OVERTAKEN_MAX 1024

struct unwind_data {
	struct code code;
	pthread_mutex_t lock; /* guards @rules */
	GHashTable *rules; /* by offset */
	bool is_recalled; /* the table has turned out to be for other code */
	u8 bytes[];
};

struct region {
	u64 start;
	u64 end;
	struct unwind_data *data; /* reference-counted; or NULL */
	struct instructions *instructions; /* or NULL */
	u64 time; /* of its load or move */
	u64 moved_from;
};

struct generated {
	struct range_map regions;
	bool has_code;
	bool has_data;
	bool wants_instructions;
	bool is_stamped; /* the module reports the code, and is never late */

	struct dump_follower follower;
	GQueue coming; /* regions that are newer than the samples so far */
	u64 last_time; /* of the dump's newest region */
};

static void clear_data(void *data)
{
	g_clear_pointer(&((struct unwind_data *)data)->rules,
			g_hash_table_unref);
}

static void acquire_region(void *entry)
{
	struct region *region = entry;

	if (region->data)
		g_rc_box_acquire(region->data);
	instructions_get(region->instructions);
}

static void release_region(void *entry)
{
	struct region *region = entry;

	if (region->data)
		g_rc_box_release_full(region->data, clear_data);
	instructions_put(region->instructions);
}

static const struct range_ops region_ops = { sizeof(struct region),
					     acquire_region, release_region };

static void destroy_region(void *region)
{
	release_region(region);
	g_free(region);
}

static const struct region *region_at(const struct generated *all, u64 addr)
{
	return range_map_find(&all->regions, addr);
}

/* Takes over the references of @region. Code that is partly overwritten is gone. */
static void add_region(struct generated *all, struct region region)
{
	const struct region *old =
		region.moved_from ? region_at(all, region.moved_from) : NULL;

	if (old) {
		region.data = old->data;
		region.instructions = old->instructions;
		acquire_region(&region);
	}
	range_map_replace(&all->regions, &region);
}

bool generated_is_due(const struct generated *all, u64 time)
{
	const GList *first = all->coming.head;

	return first && ((const struct region *)first->data)->time <= time;
}

void generated_advance(struct generated *all, u64 time)
{
	while (generated_is_due(all, time)) {
		g_autofree struct region *region =
			g_queue_pop_head(&all->coming);

		add_region(all, *region);
	}
}

/* An unwind record may have nothing but an empty index. */
static bool has_rules(const struct code_unwind *table)
{
	return table->size > table->eh_frame_hdr_size;
}

/* Julia announces some code before it has copied the instructions in, and so gives only zeros. */
static bool has_instructions(const struct code *code)
{
	for (u32 i = 0; code->bytes && i < code->size; i++) {
		if (code->bytes[i])
			return true;
	}
	return false;
}

/* Returns false if the unwinder has no use for a region of @code. */
static bool make_region(struct generated *all, const struct code *code,
			u64 time, struct region *ret)
{
	bool has_data = has_rules(&code->unwind);
	struct instructions *instructions = NULL;
	struct unwind_data *data = NULL;

	all->has_code = true;
	all->has_data |= has_data;
	if (!(all->has_data || all->wants_instructions) ||
	    code->addr + code->size <= code->addr)
		return false;
	if (has_data) {
		data = g_rc_box_alloc0(sizeof(*data) + code->unwind.size);
		pthread_mutex_init(&data->lock, NULL);
		data->code = (struct code){ code->addr, code->size,
					    .unwind = code->unwind };
		data->code.unwind.data = memcpy(data->bytes, code->unwind.data,
						code->unwind.size);
	}
	if (all->wants_instructions && has_instructions(code))
		instructions = instructions_copy(code->bytes, code->size);
	*ret = (struct region){ code->addr, code->addr + code->size, data,
				instructions, time };
	return true;
}

/* Unloaded code keeps its region until other code replaces it. */
void generated_apply(struct generated *all,
		     const struct jitprof_code_record *record)
{
	struct code code = { record->addr, record->code_size };
	struct region region;

	if (record->record.type == JITPROF_RECORD_UNLOAD)
		return;
	if (record->bytes_size)
		code.bytes =
			record->data + record->notes_size + record->name_size;
	notes_read(&code, record->data, record->notes_size);
	free((void *)code.lines);
	free((void *)code.tree);
	all->is_stamped = true;
	if (make_region(all, &code, record->record.time, &region))
		add_region(all, region);
}

/* Code that is not given @table still needs a region, or samples would wait for the region. */
static void note_table(void *context, const struct code_unwind *table)
{
	struct generated *all = context;

	all->has_data |= has_rules(table);
}

/*
 * A dump's records may be out of order, as in Bun and .NET 6. Behind a newer region, @region would
 * leave its first samples with the instructions of dead code. A move stays behind its load.
 */
static void queue_region(struct generated *all, struct region *region)
{
	GList *before = all->coming.tail;

	for (int i = 0; before && !region->moved_from && i < OVERTAKEN_MAX &&
			((struct region *)before->data)->time > region->time;
	     i++)
		before = before->prev;
	g_queue_insert_after(&all->coming, before, region);
}

static void queue_code(void *context, const struct code *code, u64 time,
		       u64 moved_from)
{
	struct generated *all = context;
	struct region region;

	if (!make_region(all, code, time, &region))
		return;
	region.moved_from = moved_from;
	all->last_time = MAX(all->last_time, time);

	queue_region(all, g_memdup2(&region, sizeof(region)));
}

/*
 * Takes the table from all code at @addr. Where that code has been moved or
 * inherited, the copies share its data.
 */
static void recall_table(void *context, u64 addr)
{
	struct generated *all = context;
	const struct region *region = region_at(all, addr);

	if (region && region->data)
		region->data->is_recalled = true;
	for (GList *link = all->coming.head; link; link = link->next) {
		region = link->data;
		if (region->start == addr && region->data)
			region->data->is_recalled = true;
	}
}

/* Without the dump, other code may come to the same addresses unnoticed. */
static void drop_regions(void *context)
{
	struct generated *all = context;

	g_queue_clear_full(&all->coming, destroy_region);
	range_map_clear(&all->regions);
}

static const struct dump_follower_ops follower_ops = {
	.table = note_table,
	.code = queue_code,
	.recall = recall_table,
	.broken = drop_regions,
};

struct generated *generated_create(void)
{
	struct generated *all = g_new0(struct generated, 1);

	range_map_init(&all->regions, &region_ops);
	dump_follower_init(&all->follower, &follower_ops, all);
	all->wants_instructions = !UNWIND_HAS_LINK;
	return all;
}

struct generated *generated_inherit(struct generated *parent, u64 time)
{
	struct generated *child = generated_create();

	generated_advance(parent, time);
	child->has_data = parent->has_data;
	range_map_copy(&child->regions, &parent->regions);
	return child;
}

void generated_destroy(struct generated *all)
{
	dump_follower_close(&all->follower);
	drop_regions(all);
	g_free(all);
}

void generated_follow(struct generated *all, int fd, const struct view *view)
{
	dump_follower_open(&all->follower, fd, view);
}

bool generated_read_dump(struct generated *all)
{
	return !all->is_stamped && dump_follower_read(&all->follower);
}

bool generated_is_older(const struct generated *all, u64 addr, u64 time)
{
	const struct region *region = region_at(all, addr);

	return region && region->time < time;
}

const struct rule *generated_rule_at(const struct generated *all, u64 addr,
				     u64 time)
{
	const struct region *region;
	struct unwind_data *data;
	struct rule *rule;
	void *offset;

	region = all->has_data ? region_at(all, addr) : NULL;
	data = region && region->time <= time ? region->data : NULL;
	if (!data || data->is_recalled)
		return NULL;

	offset = GSIZE_TO_POINTER(addr - region->start);
	pthread_mutex_lock(&data->lock);
	data->rules = data->rules ?:
			      g_hash_table_new_full(NULL, NULL, NULL, g_free);
	rule = g_hash_table_lookup(data->rules, offset);
	if (!rule) {
		rule = cfi_rule_in_code(&data->code, addr - region->start);
		g_hash_table_insert(data->rules, offset, rule);
	}
	pthread_mutex_unlock(&data->lock);
	return rule;
}

void generated_stop_copying_code(struct generated *all)
{
	all->wants_instructions = false;
}

/* A dump that is written through a buffer hardly ever ends where a record does. */
bool generated_is_past(const struct generated *all, u64 time)
{
	return all->is_stamped || all->last_time > time ||
	       dump_follower_is_between_records(&all->follower);
}

size_t generated_read_code(const struct generated *all, u64 addr, void *ret,
			   size_t size)
{
	const struct region *region = region_at(all, addr);
	const struct instructions *copy = region ? region->instructions : NULL;

	if (!copy || addr - region->start >= copy->size)
		return 0;
	size = MIN(size, copy->size - (addr - region->start));
	memcpy(ret, copy->bytes + (addr - region->start), size);
	return size;
}

bool generated_may_come(const struct generated *all, u64 addr, u64 time)
{
	return dump_follower_is_open(&all->follower) && !all->is_stamped &&
	       (all->has_data || !all->has_code) && all->last_time < time &&
	       !region_at(all, addr);
}

bool generated_has_data(const struct generated *all)
{
	return all->has_data;
}

bool generated_has_code(const struct generated *all)
{
	return all->has_code;
}
