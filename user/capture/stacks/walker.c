// SPDX-License-Identifier: GPL-2.0-only

#include "base/search.h"
#include "capture/stacks/code-pages.h"
#include "capture/stacks/walker.h"
#include "runtime/runtime.h"
#include "unwind/cfi.h"
#include "unwind/walk.h"

#define PLACE_BITS 13

/* What find_memory() has found at an address. It holds for one layout of a process's mappings. */
struct place {
	u64 addr;
	u64 layout;
	const struct rule *rule; /* the frame pointer's, in anonymous memory */
	u64 since; /* of a file's mapping */
	enum memory memory;
};

struct walker {
	struct images *images;
	struct rule *frame_pointer;
	bool reads_memory;
	struct code_pages *pages;
	u64 generation; /* the cfi_generation of the rules in @places */
	struct place
		places[1U << PLACE_BITS]; /* a cache, by address and layout */

	/* Of the current walk */
	const struct process *process;
	u64 layout;
	const struct generated *generated;
	u64 time;
};

struct walker *walker_create(struct images *images, bool reads_memory)
{
	struct walker *walker = g_new0(struct walker, 1);

	walker->images = images;
	walker->reads_memory = reads_memory;
	walker->frame_pointer = rule_from_frame_pointer();
	walker->pages = g_new0(struct code_pages, 1);
	return walker;
}

void walker_destroy(struct walker *walker)
{
	g_free(walker->frame_pointer);
	g_free(walker->pages);
	g_free(walker);
}

/* Takes the cases that find_memory() leaves out so as to be quick. */
static __attribute__((noinline)) enum memory look_up_place(
	const struct walker *walker, struct place *place, u64 addr,
	const struct rule **rule)
{
	const struct process *process = walker->process;

	if (place->addr != addr || place->layout != walker->layout) {
		const struct mapping *map = process_mapping_at(process, addr);

		if (!map)
			return MEMORY_NONE;
		*place = (struct place){ addr, walker->layout,
					 walker->frame_pointer, 0,
					 MEMORY_ANONYMOUS };
		if (map->image != JOURNAL_IMAGE_NONE) {
			place->rule = images_rule_at(walker->images, process,
						     map, addr);
			place->since = map->since;
			place->memory = MEMORY_FILE;
		}
	}
	*rule = place->rule;
	return place->since && generated_is_older(walker->generated, addr,
						  place->since) ?
		       MEMORY_FILE_OVER_CODE :
		       place->memory;
}

static enum memory find_memory(void *context, u64 addr,
			       const struct rule **rule)
{
	struct walker *walker = context;
	struct place *place =
		&walker->places[hash_bits(addr + (walker->layout << 32),
					  PLACE_BITS)];

	if (place->addr != addr || place->layout != walker->layout ||
	    place->since)
		return look_up_place(walker, place, addr, rule);
	*rule = place->rule;
	return place->memory;
}

static bool is_code(void *context, u64 addr)
{
	return process_mapping_at(((const struct walker *)context)->process,
				  addr);
}

static struct function_bounds find_function(void *context, u64 addr)
{
	const struct walker *walker = context;
	const struct mapping *map = process_mapping_at(walker->process, addr);

	if (!map || map->image == JOURNAL_IMAGE_NONE)
		return (struct function_bounds){ 0 };
	return images_function_at(walker->images, walker->process, map, addr);
}

static size_t read_announced(const struct walker *walker,
			     const struct mapping *map, u64 addr, void *ret,
			     size_t size)
{
	if (map && map->image != JOURNAL_IMAGE_NONE && map->since &&
	    generated_is_older(walker->generated, addr, map->since))
		return 0;
	return generated_read_code(walker->generated, addr, ret, size);
}

/*
 * The process's memory may have changed since the sample, and is gone once the process has ended.
 * The code that the process has announced is right for the time of the sample, unless an
 * announcement is still in a buffer.
 */
static size_t read_code(void *context, u64 addr, void *ret, size_t size)
{
	const struct walker *walker = context;
	const struct mapping *map = process_mapping_at(walker->process, addr);
	size_t announced = read_announced(walker, map, addr, ret, size);
	size_t got = 0;

	if (!map ||
	    (announced && generated_is_past(walker->generated, walker->time)))
		return announced;
	if (walker->reads_memory)
		got = code_pages_read(walker->pages, walker->process->pid, addr,
				      ret, size);
	if (!got && map->image != JOURNAL_IMAGE_NONE)
		got = images_read(walker->images, map, addr, ret, size);
	return got && announced ? MIN(announced, got) : got ?: announced;
}

static struct sites *sites_of(const struct walk_order *order)
{
	struct sites **sites = &order->state->sites[order->sites];

	if (!*sites) {
		*sites = g_new(struct sites, 1);
		sites_init(*sites, runtimes_is_patchpoint);
	}
	/* Announced code can change from one sample of a batch to the next. */
	(*sites)->period =
		generated_has_code(order->state->generated) ? 0 : order->batch;
	return *sites;
}

void walker_walk(struct walker *walker, const struct walk_order *order,
		 struct jitprof_sample_record *ret)
{
	struct walk_space space = {
		.find = find_memory,
		.is_code = is_code,
		.read_code = read_code,
		.find_function = find_function,
		.context = walker,
		.generated = order->state->generated,
		.reader = order->reader,
		.frame_pointer = walker->frame_pointer,
		.sites = sites_of(order),
		.is_imported = !walker->reads_memory,
		.process = order->process,
		.journal = order->journal,
	};

	if (walker->generation != cfi_generation)
		memset(walker->places, 0, sizeof(walker->places));
	walker->generation = cfi_generation;
	walker->pages->batch = order->batch;
	walker->process = order->process;
	walker->layout = order->process->layout;
	walker->generated = space.generated;
	walker->time = order->sample->record.time;
	walk_sample(&space, order->sample, ret);
}
