// SPDX-License-Identifier: GPL-2.0-only

#include "base/clock.h"
#include "process/proc.h"
#include "runtime/v8/frames/isolates.h"

#define ISOLATES_MAX 256
/* Samples of an isolate that has ended may still come for this long. */
#define ISOLATE_AFTERMATH NSEC_PER_SEC
/*
 * A full collection costs the names of the code that its batch is the first to show. So batches are
 * short after a collection, if new code is appearing or collections are frequent.
 */
#define NEW_CODE_AFTERMATH (NSEC_PER_SEC / 4)
#define COLLECTION_AFTERMATH (3 * NSEC_PER_SEC)
#define SHORT_BATCH_MS 5
#define FREQUENT_COLLECTIONS (NSEC_PER_SEC / 5)
#define SHORTEST_BATCH_MS 1

void v8_isolates_init(struct v8_isolates *isolates, struct v8_process *process)
{
	*isolates = (struct v8_isolates){
		process, g_ptr_array_new_with_free_func(
				 (GDestroyNotify)v8_isolate_destroy)
	};
}

void v8_isolates_exit(struct v8_isolates *isolates)
{
	g_ptr_array_unref(isolates->all);
}

static struct v8_isolate *add_isolate(struct v8_isolates *isolates,
				      u64 counters)
{
	struct v8_isolate *isolate;

	if (!counters || isolates->all->len >= ISOLATES_MAX)
		return NULL;
	for (guint i = 0; i < isolates->all->len; i++) {
		isolate = isolates->all->pdata[i];
		if (isolate->collections.addr == counters &&
		    !isolate->collections.is_gone)
			return isolate;
	}
	isolate = v8_isolate_create(isolates->process, counters);
	g_ptr_array_add(isolates->all, isolate);
	return isolate;
}

void v8_isolates_find_main_thread(struct v8_isolates *isolates)
{
	add_isolate(isolates,
		    v8_counters_of_main_thread(&isolates->process->heap));
}

/* A new worker may get the addresses of one that has ended. */
static struct v8_isolate *isolate_at(struct v8_isolates *isolates, u64 root,
				     u64 time)
{
	struct v8_isolate *isolate;

	for (guint i = 0; i < isolates->all->len; i++) {
		isolate = isolates->all->pdata[i];
		if (isolate->root == root &&
		    (!isolate->collections.is_gone ||
		     time <= isolate->collections.looked))
			return isolate;
	}
	if (root == isolates->bad_root)
		return NULL;

	isolate = add_isolate(isolates,
			      v8_counters_of_root(&isolates->process->heap,
						  root));
	if (isolate)
		isolate->root = root;
	else
		isolates->bad_root = root;
	return isolate;
}

/*
 * A worker's thread has one isolate for all its life. If the thread has ended before we saw its
 * isolate, what is at the sample's addresses now may belong to a later worker.
 */
static bool belongs_to(struct v8_isolates *isolates, struct v8_isolate *isolate,
		       const struct jitprof_sample_record *sample)
{
	if (isolate->tid != sample->tid && isolates->ended_tid != sample->tid) {
		if (proc_thread_is_running((pid_t)sample->pid,
					   (pid_t)sample->tid))
			isolate->tid = sample->tid;
		else
			isolates->ended_tid = sample->tid;
	}
	return isolate->tid == sample->tid;
}

/*
 * A regular expression that C++ has called runs with any value in the root register. Each of Node's
 * isolates has one thread, so that thread's earlier samples tell the isolate.
 */
struct v8_isolate *v8_isolates_find(struct v8_isolates *isolates, u64 root,
				    const struct jitprof_sample_record *sample)
{
	struct v8_isolate *isolate =
		root ? isolate_at(isolates, root, sample->record.time) : NULL;

	if (isolate && belongs_to(isolates, isolate, sample))
		return isolate;
	for (guint i = isolates->all->len; i--;) {
		isolate = isolates->all->pdata[i];
		if (isolate->tid == sample->tid)
			return isolate;
	}
	return NULL;
}

static int patience_ms(const struct v8_isolate *isolate, u64 now)
{
	const struct v8_quiet *last = &isolate->collections.previous;
	bool has_new_code = now < isolate->last_new_code + NEW_CODE_AFTERMATH;

	if (!last->serial || now > last->until + COLLECTION_AFTERMATH)
		return INT_MAX;
	if (now < last->from + FREQUENT_COLLECTIONS)
		return has_new_code ? SHORTEST_BATCH_MS : SHORT_BATCH_MS;
	return has_new_code ? SHORT_BATCH_MS : INT_MAX;
}

int v8_isolates_begin_batch(struct v8_isolates *isolates, u64 now)
{
	int patience = INT_MAX;

	isolates->bad_root = 0;
	isolates->ended_tid = 0;
	for (guint i = isolates->all->len; i--;) {
		struct v8_isolate *isolate = isolates->all->pdata[i];

		patience = MIN(patience, patience_ms(isolate, now));
		if (!isolate->collections.is_gone)
			v8_isolate_begin_batch(isolate, now);
		else if (now > isolate->collections.looked + ISOLATE_AFTERMATH)
			g_ptr_array_remove_index(isolates->all, i);
	}
	return patience;
}
