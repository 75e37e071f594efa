// SPDX-License-Identifier: GPL-2.0-only
/* Finds the hot calls that optimized code has not inlined, and the compiler's reasons. */

#include "base/search.h"
#include "diagnosis/call-sites.h"
#include "diagnosis/findings.h"
#include "diagnosis/words.h"

#define HOT_PERCENT 10
/* Compilers inline a call with up to two targets. */
#define MANY_TARGETS 3
/* A call is virtual if its stubs have more than one part in this many of its samples. */
#define STUBS_MIN 20
#define TARGETS_LISTED 4

/* The calls that a compiler has refused for one reason in one function and in what is inlined there, none of which is hot by itself */
struct group {
	const struct call_site *hottest;
	const char *reason;
	u64 samples;
	u32 nr_sites;
	u32 level; /* of the innermost function that all the sites are in; see frame_at() */
	GHashTable *targets; /* of struct call_target, by function */
};

/* Returns the decisions against inlining, in a GPtrArray for each compiled code. */
static GHashTable *index_refusals(const struct profile *profile)
{
	GHashTable *by_code =
		g_hash_table_new_full(NULL, NULL, NULL,
				      (GDestroyNotify)g_ptr_array_unref);

	profile_for_each_runtime_event(profile, event)
	{
		if (event->kind != RUNTIME_INLINING ||
		    event->flags & RUNTIME_SUCCEEDED)
			continue;
		if (!g_hash_table_contains(by_code, event->code))
			g_hash_table_insert(by_code, (void *)event->code,
					    g_ptr_array_new());
		g_ptr_array_add(g_hash_table_lookup(by_code, event->code),
				(void *)event);
	}
	return by_code;
}

/* Without an index of the call, a decision is known by its callee; its caller may have no frame. */
static bool is_about(const struct runtime_event *decision,
		     const struct call_site *site,
		     const struct call_target *target)
{
	if (decision->flags & RUNTIME_NO_BYTECODE_INDEX)
		return target &&
		       functions_share_bare_name(decision->callee->function,
						 target->function);
	return decision->numbers.site.bytecode_index ==
		       site->caller->bytecode_index &&
	       functions_share_bare_name(decision->method->function,
					 site->caller->function);
}

/* Returns the last one, or NULL. */
static const struct runtime_event *find_decision(
	GHashTable *refusals, const struct call_site *site,
	const struct call_target *target)
{
	const GPtrArray *decisions = g_hash_table_lookup(refusals, site->code);

	for (guint i = decisions ? decisions->len : 0; i--;) {
		if (is_about(decisions->pdata[i], site, target))
			return decisions->pdata[i];
	}
	return NULL;
}

static int hotter_first(const void *left, const void *right)
{
	const struct call_target *a = left, *b = right;

	return COMPARE(b->samples, a->samples) ?:
		       strcmp(a->function->label, b->function->label);
}

static GList *sort_targets(GHashTable *targets)
{
	return g_list_sort(g_hash_table_get_values(targets), hotter_first);
}

static void describe_targets(struct finding *finding, const GList *targets)
{
	g_autoptr(GString) text = g_string_new(NULL);

	for (int i = 0; targets && i < TARGETS_LISTED;
	     i++, targets = targets->next) {
		const struct call_target *target = targets->data;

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

static void admit_approximation(struct finding *finding,
				const struct frame *place)
{
	if (place->is_approximate && frame_line(place))
		finding_add_evidence(
			finding,
			"The line is approximate: the call may be in a statement nearby.");
}

static bool is_virtual(const struct call_site *site,
		       const struct runtime_event *decision)
{
	return site->in_stubs * STUBS_MIN > site->samples ||
	       g_hash_table_size(site->targets) >= MANY_TARGETS ||
	       (decision && decision->flags & RUNTIME_VIRTUAL);
}

static void report_site(GPtrArray *findings, GHashTable *refusals,
			const struct call_site *site)
{
	g_autoptr(GList) targets = sort_targets(site->targets);
	const struct call_target *first = targets ? targets->data : NULL;
	const struct runtime_event *decision =
		find_decision(refusals, site, first);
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
	if (decision && !functions_share_bare_name(decision->method->function,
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
	admit_approximation(finding, site->caller);
}

/* Counts from the outermost frame, which is 0. */
static const struct frame *frame_at(const struct call_site *site, u32 level)
{
	return site->frames[site->nr_frames - 1 - level];
}

static guint hash_group(const void *key)
{
	const struct group *group = key;

	return hash_mix(frame_at(group->hottest, 0)->function->id,
			g_str_hash(group->reason));
}

static gboolean same_group(const void *left, const void *right)
{
	const struct group *a = left, *b = right;

	return a->hottest->process == b->hottest->process &&
	       frame_at(a->hottest, 0)->function ==
		       frame_at(b->hottest, 0)->function &&
	       !strcmp(a->reason, b->reason);
}

static void destroy_group(void *data)
{
	g_hash_table_unref(((struct group *)data)->targets);
	g_free(data);
}

/* Returns the level of the innermost function of the user's that has both the group's sites and @site. */
static u32 shared_level(const struct group *group, const struct call_site *site)
{
	u32 shared = 0;

	for (u32 level = 1; level <= group->level && level < site->nr_frames;
	     level++) {
		const struct function *function =
			frame_at(site, level)->function;

		if (function != frame_at(group->hottest, level)->function)
			break;
		if (!function->is_library)
			shared = level;
	}
	return shared;
}

static void add_to_group(GHashTable *groups, GHashTable *refusals,
			 const struct call_site *site)
{
	g_autoptr(GList) targets = sort_targets(site->targets);
	const struct call_target *first = targets ? targets->data : NULL;
	struct group key = { site }, *group;
	const struct runtime_event *decision;

	if (!first || first->function->is_library)
		return;
	decision = find_decision(refusals, site, first);
	if (!decision || is_virtual(site, decision))
		return;

	key.reason = decision->reason;
	key.level = site->nr_frames - 1;
	group = g_hash_table_lookup(groups, &key);
	if (!group) {
		key.targets = g_hash_table_new_full(NULL, NULL, NULL, g_free);
		group = g_memdup2(&key, sizeof(key));
		g_hash_table_add(groups, group);
	}
	group->level = shared_level(group, site);
	if (site->samples > group->hottest->samples)
		group->hottest = site;
	group->samples += first->samples;
	group->nr_sites++;
	call_targets_add(group->targets, first->function, first->samples);
}

static void report_group(void *key, void *unused, void *findings)
{
	const struct group *group = key;
	const struct call_site *site = group->hottest;
	const struct frame *place = frame_at(site, group->level);
	g_autoptr(GList) targets = NULL;
	struct finding *finding;

	if (!finding_is_hot(site->process, group->samples, HOT_PERCENT))
		return;

	finding = finding_create(
		findings,
		(struct finding){
			site->process, place->function, group->samples,
			words_of_frames_place(place),
			g_strdup(
				"has calls that are hot together, and were not inlined") });
	finding_add_evidence(finding, "The compiler's reason: %s.",
			     group->reason);
	finding_add_evidence(
		finding,
		"The samples come from %s places that make such calls%s.",
		COUNT(group->nr_sites),
		frame_line(place) ? ", and the line is that of the hottest" :
				    "");
	targets = sort_targets(group->targets);
	describe_targets(finding, targets);
	admit_approximation(finding, place);
}

void findings_add_calls(GPtrArray *findings, const struct histories *histories)
{
	g_autoptr(GHashTable) refusals =
		index_refusals(histories->overview->profile);
	g_autoptr(GHashTable) groups =
		g_hash_table_new_full(hash_group, same_group, destroy_group,
				      NULL);
	g_autoptr(GPtrArray) sites = call_sites_find(histories);

	for (guint i = 0; i < sites->len; i++) {
		const struct call_site *site = sites->pdata[i];

		if (finding_is_hot(site->process, site->samples, HOT_PERCENT))
			report_site(findings, refusals, site);
		else
			add_to_group(groups, refusals, site);
	}
	g_hash_table_foreach(groups, report_group, findings);
}
