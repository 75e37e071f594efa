// SPDX-License-Identifier: GPL-2.0-only

#include "diagnosis/warm-up.h"

#define MARGIN 0.1
#define BUSY_COMPILER 10 /* one part in this many */

struct counts {
	u64 all;
	u64 cold;
	u64 compiler;
};

struct measuring {
	u64 start; /* a JVM that jitprof launches first starts its flight recorder, which does not count */
	u64 first;
	u64 last;
	struct counts later_half;
	struct counts last_quarter;

	double excess; /* of cold samples so far */
	double most_excess;
	struct counts so_far;
	struct counts at_end; /* of the warm-up */
	u64 end;
};

typedef void pass_fn(struct measuring *measuring, const struct sample *sample);

static void count(struct counts *counts, const struct sample *sample)
{
	counts->all++;
	counts->cold += kind_is_cold(sample->trace->kind);
	counts->compiler += sample->trace->kind == KIND_COMPILER;
}

static void find_span(struct measuring *measuring, const struct sample *sample)
{
	measuring->first = measuring->first ?: sample->time;
	measuring->last = sample->time;
}

static void count_later(struct measuring *measuring,
			const struct sample *sample)
{
	u64 span = measuring->last - measuring->first;

	if (sample->time >= measuring->last - span / 2)
		count(&measuring->later_half, sample);
	if (sample->time >= measuring->last - span / 4)
		count(&measuring->last_quarter, sample);
}

static void find_end(struct measuring *measuring, const struct sample *sample)
{
	count(&measuring->so_far, sample);
	measuring->excess += kind_is_cold(sample->trace->kind) - MARGIN -
			     (double)measuring->later_half.cold /
				     (double)measuring->later_half.all;
	if (measuring->excess <= measuring->most_excess)
		return;
	measuring->most_excess = measuring->excess;
	measuring->at_end = measuring->so_far;
	measuring->end = sample->time;
}

/* @by_thread is by the thread's id. */
static void run_pass(const struct overview *overview,
		     struct measuring *const *by_thread, pass_fn *pass)
{
	profile_for_each_sample(overview->profile, sample) {
		struct measuring *measuring =
			by_thread[sample->trace->thread->id];

		if (measuring && sample->time >= measuring->start &&
		    overview_counts(overview, sample->trace))
			pass(measuring, sample);
	}
}

static struct warm_up conclude(const struct measuring *measuring)
{
	const struct counts *quarter = &measuring->last_quarter;

	if (quarter->compiler * BUSY_COMPILER >= quarter->all)
		return (struct warm_up){ measuring->last - measuring->first,
					 false, quarter->all, quarter->cold };
	return (struct warm_up){
		MAX(measuring->end, measuring->first) - measuring->first, true,
		measuring->so_far.all - measuring->at_end.all,
		measuring->so_far.cold - measuring->at_end.cold
	};
}

void warm_ups_measure(struct overview *overview)
{
	const GPtrArray *threads = overview->profile->threads;
	g_autoptr(GHashTable) all =
		g_hash_table_new_full(NULL, NULL, NULL, g_free);
	struct measuring **by_thread =
		g_new0(struct measuring *, threads->len + 1);

	for (guint i = 0; i < overview->processes->len; i++) {
		struct process_overview *process =
			overview->processes->pdata[i];
		struct measuring measuring = {
			process->watched_since[__builtin_ctz(TOPIC_COMPILATIONS)]
		};

		g_hash_table_insert(all, process,
				    g_memdup2(&measuring, sizeof(measuring)));
	}
	for (guint i = 0; i < threads->len; i++)
		by_thread[i] = g_hash_table_lookup(
			all, overview_of(overview, threads->pdata[i]));

	if (overview->processes->len) {
		run_pass(overview, by_thread, find_span);
		run_pass(overview, by_thread, count_later);
		run_pass(overview, by_thread, find_end);
	}
	for (guint i = 0; i < overview->processes->len; i++) {
		struct process_overview *process =
			overview->processes->pdata[i];

		process->warm_up = conclude(g_hash_table_lookup(all, process));
	}
	g_free(by_thread);
}
