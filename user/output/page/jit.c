// SPDX-License-Identifier: GPL-2.0-only

#include "output/page/jit.h"
#include "diagnosis/findings.h"
#include "diagnosis/warm-up.h"
#include "diagnosis/words.h"
#include "output/annotate.h"

/* A function has its compilations in the page if it has one part in this many of its process's samples. */
#define HOT_SHARE 1000

static void add_fact(void *facts, const char *title, const char *text)
{
	g_autofree char *term = g_strdup(title);

	*term = g_ascii_toupper(*term);
	json_array_append_new(facts, json_pack("[ss]", term, text));
}

static json_t *describe_process(const struct process_overview *process)
{
	g_autofree char *name = g_strdup_printf("%s %u",
						process->thread->runtime,
						process->thread->pid);
	json_t *facts = json_array();

	words_for_each_fact(process, add_fact, facts);
	return json_pack("{ss sI so sb sb}", "name", name, "pid",
			 (json_int_t)process->thread->pid, "facts", facts,
			 "hasPauses",
			 !!overview_watched(process, TOPIC_COLLECTIONS),
			 "hasDeopts",
			 !!overview_watched(process, TOPIC_DEOPTS));
}

static void add_compilations(json_t *all,
			     const struct history_of_function *history,
			     const struct profile *profile)
{
	for (guint i = 0; i < history->compilations->len; i++) {
		const struct compilation *compilation =
			history->compilations->pdata[i];
		const struct code_event *load = compilation->load;
		g_autofree char *tier = compilation_describe_tier(compilation);
		g_autofree char *end =
			compilation_describe_end(compilation, profile);

		json_array_append_new(
			all, json_pack("{si sI ss ss sI sI ss}", "fn",
				       history->function->id, "pid",
				       (json_int_t)load->pid, "time",
				       load->is_sighting ?
					       "" :
					       TIME_IN(profile, load->time),
				       "tier", tier, "size",
				       (json_int_t)load->code->size, "samples",
				       (json_int_t)compilation->samples, "end",
				       end));
	}
}

static json_t *describe_findings(const struct histories *histories)
{
	g_autoptr(GPtrArray) findings = findings_find(histories);
	json_t *all = json_array();

	for (guint i = 0; i < findings->len; i++) {
		const struct finding *finding = findings->pdata[i];
		g_autofree char *headline = finding_headline(finding);
		json_t *evidence = json_array();

		for (guint j = 0; j < finding->evidence->len; j++)
			json_array_append_new(
				evidence,
				json_string(finding->evidence->pdata[j]));
		json_array_append_new(
			all,
			json_pack("{si sI ss ss so}", "fn",
				  finding->function->id, "pid",
				  (json_int_t)finding->process->thread->pid,
				  "share",
				  SHARE(finding->samples,
					finding->process->samples),
				  "headline", headline, "evidence", evidence));
	}
	return all;
}

static void add_diagnosis(json_t *jit, const struct overview *overview)
{
	json_t *compilations = json_array();
	struct histories histories;

	histories_init(&histories, overview);
	for (guint i = 0; i < histories.all->len; i++) {
		const struct history_of_function *history =
			histories.all->pdata[i];

		if (history->samples * HOT_SHARE >= history->process->samples)
			add_compilations(compilations, history,
					 overview->profile);
	}
	json_object_set_new(jit, "compilations", compilations);
	json_object_set_new(jit, "findings", describe_findings(&histories));
	histories_exit(&histories);
}

/* A listing's functions may be another profile's, so the page finds them by their labels. */
static json_t *list_functions(const struct listing *listing)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	json_t *labels = json_pack("[s]", listing->frame->function->label);

	for (guint i = 0; i < listing->instructions->len; i++) {
		const struct listed_instruction *each =
			&g_array_index(listing->instructions,
				       struct listed_instruction, i);

		for (const struct inlined *place = &each->place;
		     each->self && place->caller; place = place->caller) {
			if (g_hash_table_add(seen,
					     (void *)place->frame->function))
				json_array_append_new(
					labels,
					json_string(
						place->frame->function->label));
		}
	}
	return labels;
}

static json_t *describe_listings(const struct profile *profile,
				 const GPtrArray *listings,
				 struct sources *sources)
{
	json_t *all = json_array();

	for (guint i = 0; i < listings->len; i++) {
		g_autofree char *heading =
			annotate_heading(listings->pdata[i], profile);
		g_autofree char *body =
			annotate_body(listings->pdata[i], sources, true);

		json_array_append_new(
			all, json_pack("{so ss ss}", "labels",
				       list_functions(listings->pdata[i]),
				       "heading", heading, "body", body));
	}
	return all;
}

json_t *page_describe_jit(const struct profile *profile,
			  const struct output_options *options,
			  struct sources *sources)
{
	json_t *processes = json_array(), *kinds = json_array();
	json_t *jit = json_pack("{so so s[] s[] sn}", "processes", processes,
				"kinds", kinds, "compilations", "findings",
				"listings");
	struct overview overview;

	for (int kind = 0; kind < KINDS; kind++)
		json_array_append_new(kinds, json_string(kind_name(kind)));
	if (options->listings)
		json_object_set_new(jit, "listings",
				    describe_listings(profile,
						      options->listings,
						      sources));
	if (profile->comparison)
		return jit;

	overview_init(&overview, profile);
	warm_ups_measure(&overview);
	for (guint i = 0; i < overview.processes->len; i++)
		json_array_append_new(processes,
				      describe_process(
					      overview.processes->pdata[i]));
	json_object_set_new(jit, "hasSearched",
			    json_boolean(profile->addresses &&
					 !profile->splits_tiers));
	if (overview.processes->len && profile->addresses)
		add_diagnosis(jit, &overview);
	overview_exit(&overview);
	return jit;
}
