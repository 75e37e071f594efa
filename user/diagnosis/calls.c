// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the hot calls that optimized code has not inlined. Every program has calls that take long, and
 * inlining those would gain nothing. Samples do not count calls, but an instruction outside any loop runs
 * at most once in each call. So a call is hot by the samples in such instructions of its targets, and in the
 * stubs that find those targets.
 */

#include "base/search.h"
#include "diagnosis/findings.h"
#include "diagnosis/words.h"
#include "format/machine-code/loops.h"
#include "profile/address-map.h"

#define HOT_PERCENT 10
/* Compilers inline a call with up to two targets. */
#define MANY_TARGETS 3
/* A call is virtual if its stubs have more than one part in this many of its samples. */
#define STUBS_MIN 20
#define TARGETS_LISTED 4
/* Larger code takes long even without a loop, and the call is then a small part of its time. */
#define CALLEE_SIZE_MAX 1024

struct target {
	const struct function *function;
	u64 samples;
};

/* A call in the source, in one process. A line may have several, so the callees' name tells them apart. */
struct site {
	const struct process_overview *process;
	const struct frame *caller;
	const struct function
		*first_callee; /* or NULL, if only a stub has been sampled */
	u64 samples;
	u64 in_stubs;
	GHashTable *targets; /* of struct target, by function */
	/* The caller's code that has the spot with the most samples */
	const struct code *code;
	u64 most;
};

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

static bool have_same_bare_name(const struct function *a,
				const struct function *b)
{
	size_t a_size, b_size;
	const char *a_name = bare_name(a->name, &a_size);
	const char *b_name = bare_name(b->name, &b_size);

	return a_size == b_size && !memcmp(a_name, b_name, a_size);
}

static guint hash_site(const void *key)
{
	const struct site *site = key;

	return hash_mix(site->caller->function->id,
			(uintptr_t)site->process + frame_line(site->caller) +
				site->caller->bytecode_index);
}

static gboolean same_site(const void *left, const void *right)
{
	const struct site *a = left, *b = right;

	return a->process == b->process &&
	       a->caller->function == b->caller->function &&
	       frame_line(a->caller) == frame_line(b->caller) &&
	       a->caller->bytecode_index == b->caller->bytecode_index &&
	       (a->first_callee && b->first_callee ?
			have_same_bare_name(a->first_callee, b->first_callee) :
			a->first_callee == b->first_callee);
}

static void destroy_site(void *data)
{
	g_hash_table_unref(((struct site *)data)->targets);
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
static struct site *site_of(struct search *search, const struct spot *spot,
			    u32 index, const struct code *code,
			    const struct function *callee)
{
	const struct stack *stack = spot->trace->stack;
	struct site key = { spot->history->process, stack->frames[index],
			    callee },
		    *site;

	if (!code || key.caller->function->layer < LAYER_LANGUAGE ||
	    key.caller->function->is_library ||
	    stack->frames[stack_skip_inlined(stack, index)]->type !=
		    FRAME_COMPILED)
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
	}
	return site;
}

static void add_stub(struct search *search, const struct spot *spot)
{
	struct site *site =
		g_hash_table_lookup(search->by_address, hash_key(spot->addr));

	if (!site || site->process != spot->history->process ||
	    site->caller->function != spot->trace->stack->frames[1]->function)
		site = site_of(search, spot, 1, spot->region->loaded, NULL);
	if (!site)
		return;
	site->samples += spot->samples;
	site->in_stubs += spot->samples;
}

/* Nothing can be done about a recursive call. */
static void add_callee(struct search *search, const struct spot *spot)
{
	const struct function *function = spot->history->function;
	const struct stack *stack = spot->trace->stack;
	struct target *target;
	struct site *site;

	if (spot->own + 1 == stack->depth || !*spot_frame(spot)->tier ||
	    stack->frames[spot->own + 1]->function == function)
		return;
	site = site_of(search, spot, spot->own + 1, spot->callers_code,
		       function);
	if (!site || !is_outside_loops(search, spot))
		return;

	g_hash_table_insert(search->by_address, hash_key(spot->callers_addr),
			    site);
	target = g_hash_table_lookup(site->targets, function);
	if (!target) {
		target = g_memdup2(&(struct target){ function },
				   sizeof(*target));
		g_hash_table_insert(site->targets, (void *)function, target);
	}
	target->samples += spot->samples;
	site->samples += spot->samples;
}

/* Without an index of the call, a decision is known by its callee; its caller may have no frame. */
static bool is_about(const struct runtime_event *decision,
		     const struct site *site, const struct target *target)
{
	if (decision->kind != RUNTIME_INLINING ||
	    decision->code != site->code || decision->flags & RUNTIME_SUCCEEDED)
		return false;
	if (decision->flags & RUNTIME_NO_BYTECODE_INDEX)
		return target && have_same_bare_name(decision->callee->function,
						     target->function);
	return decision->numbers.site.bytecode_index ==
		       site->caller->bytecode_index &&
	       have_same_bare_name(decision->method->function,
				   site->caller->function);
}

static const struct runtime_event *find_decision(const struct profile *profile,
						 const struct site *site,
						 const struct target *target)
{
	const struct runtime_event *last = NULL;

	profile_for_each_runtime_event(profile, event)
	{
		if (is_about(event, site, target))
			last = event;
	}
	return last;
}

static int hotter_first(const void *left, const void *right)
{
	const struct target *a = left, *b = right;

	return COMPARE(b->samples, a->samples) ?:
		       strcmp(a->function->label, b->function->label);
}

static void describe_targets(struct finding *finding, const GList *targets)
{
	g_autoptr(GString) text = g_string_new(NULL);

	for (int i = 0; targets && i < TARGETS_LISTED;
	     i++, targets = targets->next) {
		const struct target *target = targets->data;

		g_string_append_printf(text, "%s%s in %s", i ? ", " : "",
				       COUNT(target->samples),
				       target->function->label);
	}
	if (text->len)
		finding_add_evidence(
			finding,
			"These samples lie outside any loop of the callee, and so come from the number of calls: %s%s.",
			text->str, targets ? ", and more" : "");
}

static bool is_virtual(const struct site *site,
		       const struct runtime_event *decision)
{
	return site->in_stubs * STUBS_MIN > site->samples ||
	       g_hash_table_size(site->targets) >= MANY_TARGETS ||
	       (decision && decision->flags & RUNTIME_VIRTUAL);
}

static void report(GPtrArray *findings, const struct profile *profile,
		   const struct site *site)
{
	g_autoptr(GList) targets =
		g_list_sort(g_hash_table_get_values(site->targets),
			    hotter_first);
	const struct target *first = targets ? targets->data : NULL;
	const struct runtime_event *decision =
		find_decision(profile, site, first);
	bool has_many = is_virtual(site, decision);
	struct finding *finding;

	if (!has_many &&
	    (!first || first->function->is_library ||
	     !finding_is_hot(site->process, first->samples, HOT_PERCENT) ||
	     !overview_watched(site->process, TOPIC_INLINING)))
		return;

	finding = finding_create(
		findings,
		(struct finding){
			site->process, site->caller->function, site->samples,
			words_of_frames_place(site->caller),
			has_many ?
				g_strdup(
					"has a hot virtual call, which was not inlined") :
				g_strdup_printf(
					"has a hot call of %s, which was not inlined",
					first->function->label) });
	if (decision)
		finding_add_evidence(finding, "The compiler's reason: %s.",
				     decision->reason);
	else if (!has_many)
		finding_add_evidence(
			finding,
			"The compiler's reason is not known: the recording has no decision on this call, as when the caller was compiled earlier.");
	if (decision && !have_same_bare_name(decision->method->function,
					     site->caller->function))
		finding_add_evidence(
			finding,
			"The call is in %s, which is inlined at that line.",
			decision->method->function->label);
	if (site->in_stubs)
		finding_add_evidence(
			finding,
			"The stubs that find the call's target have %s samples.",
			COUNT(site->in_stubs));
	describe_targets(finding, targets);
}

void findings_add_calls(GPtrArray *findings, const struct histories *histories)
{
	g_autoptr(GHashTable) callees =
		g_hash_table_new_full(NULL, NULL, NULL, destroy_callee);
	g_autoptr(GHashTable) by_caller =
		g_hash_table_new(hash_site, same_site);
	g_autoptr(GHashTable) by_address = g_hash_table_new(NULL, NULL);
	g_autoptr(GPtrArray) sites =
		g_ptr_array_new_with_free_func(destroy_site);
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
	for (guint i = 0; i < sites->len; i++) {
		const struct site *site = sites->pdata[i];

		if (finding_is_hot(site->process, site->samples, HOT_PERCENT))
			report(findings, search.profile, site);
	}
}
