// SPDX-License-Identifier: GPL-2.0-only

#include "diagnosis/call-sites.h"
#include "base/search.h"
#include "format/machine-code/loops.h"
#include "profile/address-map.h"

/* Larger code takes long even without a loop, and the call is then a small part of its time. */
#define CALLEE_SIZE_MAX 1024

struct callee {
	GArray *instructions; /* or NULL */
	bool *is_in_loop;
};

struct search {
	const struct profile *profile;
	GHashTable *callees; /* by code */
	GHashTable *by_caller;
	GHashTable *by_address; /* of the call instruction */
	GPtrArray *sites;
};

/* Returns the last part of "Class::Method(int32)", up to the parameters, or else all of the name. */
static const char *bare_name(const char *name, size_t *size)
{
	const char *colons = strstr(name, "::");
	const char *start = colons ? colons + strlen("::") : name;

	*size = strcspn(start, "(");
	return start;
}

bool functions_share_bare_name(const struct function *a,
			       const struct function *b)
{
	size_t a_size, b_size;
	const char *a_name = bare_name(a->name, &a_size);
	const char *b_name = bare_name(b->name, &b_size);

	return a_size == b_size && !memcmp(a_name, b_name, a_size);
}

static guint hash_site(const void *key)
{
	const struct call_site *site = key;

	return hash_mix(site->caller->function->id,
			(uintptr_t)site->process + frame_line(site->caller) +
				site->caller->bytecode_index);
}

static gboolean same_site(const void *left, const void *right)
{
	const struct call_site *a = left, *b = right;

	return a->process == b->process &&
	       a->caller->function == b->caller->function &&
	       frame_line(a->caller) == frame_line(b->caller) &&
	       a->caller->bytecode_index == b->caller->bytecode_index &&
	       (a->first_callee && b->first_callee ?
			functions_share_bare_name(a->first_callee,
						  b->first_callee) :
			a->first_callee == b->first_callee);
}

static void destroy_site(void *data)
{
	g_hash_table_unref(((struct call_site *)data)->targets);
	g_free(data);
}

static void destroy_callee(void *data)
{
	struct callee *callee = data;

	g_clear_pointer(&callee->instructions, g_array_unref);
	g_free(callee->is_in_loop);
	g_free(callee);
}

static const struct callee *callee_of(struct search *search,
				      const struct region *region)
{
	const struct code *code = region->code;
	struct callee *callee = g_hash_table_lookup(search->callees, code);
	struct machine_code machine_code = {
		profile_machine(search->profile, region->is_32_bit), code->addr,
		code->bytes, code->size
	};

	if (callee)
		return callee;
	callee = g_new0(struct callee, 1);
	if (code->bytes && code->size && code->size <= CALLEE_SIZE_MAX)
		callee->instructions = machine_code_decode(&machine_code, NULL);
	if (callee->instructions)
		callee->is_in_loop =
			machine_code_find_loops(callee->instructions,
						code->addr);
	g_hash_table_insert(search->callees, (void *)code, callee);
	return callee;
}

static bool is_outside_loops(struct search *search, const struct spot *spot)
{
	const struct callee *callee = callee_of(search, spot->region);

	return callee->instructions &&
	       !callee->is_in_loop[machine_code_index(
		       callee->instructions, spot->addr - spot->region->start)];
}

/* Returns the site of frame @index, or NULL if that is not in optimized code of the user's. */
static struct call_site *site_of(struct search *search, const struct spot *spot,
				 u32 index, const struct code *code,
				 const struct function *callee)
{
	const struct stack *stack = spot->trace->stack;
	u32 compiled = stack_skip_inlined(stack, index);
	struct call_site key = { spot->history->process, stack->frames[index],
				 callee },
			 *site;

	if (!code || key.caller->function->layer < LAYER_LANGUAGE ||
	    key.caller->function->is_library ||
	    stack->frames[compiled]->type != FRAME_COMPILED)
		return NULL;

	site = g_hash_table_lookup(search->by_caller, &key);
	if (!site) {
		key.targets = g_hash_table_new_full(NULL, NULL, NULL, g_free);
		site = g_memdup2(&key, sizeof(key));
		g_hash_table_add(search->by_caller, site);
		g_ptr_array_add(search->sites, site);
	}
	if (spot->samples > site->most) {
		site->most = spot->samples;
		site->code = code;
		while (stack->frames[compiled]->function->is_library)
			compiled--;
		site->frames = &stack->frames[index];
		site->nr_frames = compiled - index + 1;
	}
	return site;
}

static void add_stub(struct search *search, const struct spot *spot)
{
	struct call_site *site =
		g_hash_table_lookup(search->by_address, hash_key(spot->addr));

	if (!site || site->process != spot->history->process ||
	    site->caller->function != spot->trace->stack->frames[1]->function)
		site = site_of(search, spot, 1, spot->region->loaded, NULL);
	if (!site)
		return;
	site->samples += spot->samples;
	site->in_stubs += spot->samples;
}

void call_targets_add(GHashTable *targets, const struct function *function,
		      u64 samples)
{
	struct call_target *target = g_hash_table_lookup(targets, function);

	if (!target) {
		target = g_memdup2(&(struct call_target){ function },
				   sizeof(*target));
		g_hash_table_insert(targets, (void *)function, target);
	}
	target->samples += samples;
}

/* Nothing can be done about a recursive call. */
static void add_callee(struct search *search, const struct spot *spot)
{
	const struct function *function = spot->history->function;
	const struct stack *stack = spot->trace->stack;
	struct call_site *site;

	if (spot->own + 1 == stack->depth || !*spot_frame(spot)->tier ||
	    stack->frames[spot->own + 1]->function == function)
		return;
	site = site_of(search, spot, spot->own + 1, spot->callers_code,
		       function);
	if (!site || !is_outside_loops(search, spot))
		return;

	g_hash_table_insert(search->by_address, hash_key(spot->callers_addr),
			    site);
	call_targets_add(site->targets, function, spot->samples);
	site->samples += spot->samples;
}

GPtrArray *call_sites_find(const struct histories *histories)
{
	g_autoptr(GHashTable) callees =
		g_hash_table_new_full(NULL, NULL, NULL, destroy_callee);
	g_autoptr(GHashTable) by_caller =
		g_hash_table_new(hash_site, same_site);
	g_autoptr(GHashTable) by_address = g_hash_table_new(NULL, NULL);
	GPtrArray *sites = g_ptr_array_new_with_free_func(destroy_site);
	struct search search = { histories->overview->profile, callees,
				 by_caller, by_address, sites };
	const struct spot *end = histories->spots + histories->nr_spots;

	for (const struct spot *spot = histories->spots; spot < end; spot++) {
		if (spot->compilation && !spot->innermost)
			add_callee(&search, spot);
	}
	for (const struct spot *spot = histories->spots; spot < end; spot++) {
		if (spot->compilation && spot->innermost == 1 &&
		    spot->trace->stack->frames[0]->function->dispatches)
			add_stub(&search, spot);
	}
	return sites;
}
