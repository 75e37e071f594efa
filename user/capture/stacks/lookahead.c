// SPDX-License-Identifier: GPL-2.0-only
/*
 * A batch is cut into windows. No sample of a window follows a record in that window which changes
 * the sample's process, so all of its samples can be walked before any record is written. Each such
 * sample is a job. How jobs are shared out depends on the process's frame reader:
 *
 *   - Without a reader, a walk changes only its own thread's caches, so any thread takes any job.
 *   - If the reader offers views, any thread takes any job too. A view gives up where the reader
 *     would have to change, and the main thread then walks that sample again in its turn.
 *   - Any other reader's jobs all go to one thread, in their order. What the reader has to say is
 *     kept with the job, and goes to the journal in the sample's turn.
 */

#include "base/bytes.h"
#include "base/pages.h"
#include "capture/stacks/lookahead.h"
#include "capture/stacks/results.h"

/* A batch gets one more thread for each time that it has this many records. */
#define RECORDS_PER_THREAD 512
#define JOBS_MAX 8192
/* Waking a thread takes about as long as walking this many stacks. */
#define JOBS_MIN 32
#define JOBS_PER_TASK 32
#define PREFETCH_DISTANCE 8
#define PREFETCHED_SAMPLE 1536
#define PREFETCHED_RESULT 512
#define NO_JOB UINT32_MAX

enum outcome {
	JOB_PENDING,
	JOB_WALKED,
	JOB_GIVEN_UP,
	JOB_STALE, /* the process has got a postponed mapping since the job was handed out */
};

struct job {
	const struct jitprof_sample_record *sample;
	const struct process *process;
	struct unwind_state *state;
	u64 layout; /* the process's, when the job was handed out */
	u32 next; /* in the same task, or NO_JOB */
	enum outcome outcome;
	struct jitprof_sample_record *result;
	GBytes *records; /* that the frame reader has written, or NULL */
};

struct worker {
	struct walker *walker;
	struct journal_writer *journal; /* in memory */
	struct results results;
};

struct lookahead {
	struct recorder *recorder;
	GHashTable *states;
	struct crew *crew;
	struct worker *workers
		[CREW_MAX]; /* each is made by its own thread, when it is needed */
	u32 max_threads;
	u32 nr_threads; /* for this batch */
	u64 batch;

	u64 window; /* counts from 1 */
	GHashTable
		*changed; /* the set of pids that the window's records change */
	struct job jobs[JOBS_MAX];
	u32 nr_jobs;
	u32 tasks[JOBS_MAX]; /* the first job of each */
	u32 nr_tasks;
	/* The task that takes the next job which any thread may do */
	u32 open_task_end;
	u32 open_task_size;

	struct job *current; /* of the record that is being written, or NULL */
	/* How many jobs have been given up since the last try, and at how many the next is due */
	u32 nr_given_up;
	u32 retry_at;
};

static struct worker *get_worker(struct lookahead *ahead, u32 member)
{
	struct worker **worker = &ahead->workers[member];

	if (!*worker) {
		*worker = g_new(struct worker, 1);
		**worker = (struct worker){
			walker_create(ahead->recorder->images,
				      !ahead->recorder->is_imported),
			journal_memory_create()
		};
	}
	return *worker;
}

static void destroy_worker(struct worker *worker)
{
	walker_destroy(worker->walker);
	g_bytes_unref(journal_memory_close(worker->journal));
	results_exit(&worker->results);
	g_free(worker);
}

static bool needs_one_thread(const struct unwind_state *state)
{
	return state->reader && !state->reader->ops->create_view;
}

/* @reader is that of the job's process, or a view of it. */
static enum outcome run_job(struct lookahead *ahead, u32 member,
			    struct job *job, struct frame_reader *reader)
{
	struct worker *worker = get_worker(ahead, member);
	struct walk_order order = {
		.process = job->process,
		.sample = job->sample,
		.state = job->state,
		.sites = needs_one_thread(job->state) ? 0 : member,
		.reader = reader,
		.journal = worker->journal,
		.batch = ahead->batch,
	};

	/* A postponed mapping may have brought a reader that only one thread may use. */
	if (job->layout != job->process->layout)
		return JOB_STALE;
	job->result = results_next(&worker->results);
	if (!reader || !reader->has_given_up)
		walker_walk(worker->walker, &order, job->result);
	if (reader && reader->has_given_up)
		return JOB_GIVEN_UP;
	results_keep(&worker->results, job->result);
	job->records = journal_memory_take(worker->journal);
	return JOB_WALKED;
}

/* A large batch does not fit in the caches. The registers and the first frames are needed first. */
static void prefetch_sample(const struct jitprof_record *record)
{
	for (size_t at = 0; at < PREFETCHED_SAMPLE; at += CACHE_LINE)
		__builtin_prefetch((const u8 *)record + at);
}

static void run_task(void *context, u32 member, u32 task)
{
	struct lookahead *ahead = context;
	const struct frame_reader *viewed = NULL;
	g_autofree struct frame_reader *view = NULL;

	for (u32 i = ahead->tasks[task]; i != NO_JOB; i = ahead->jobs[i].next) {
		struct job *job = &ahead->jobs[i];
		struct frame_reader *reader = job->state->reader;

		if (job->next != NO_JOB)
			prefetch_sample(&ahead->jobs[job->next].sample->record);
		if (reader && reader->ops->create_view) {
			if (reader != viewed || view->has_given_up) {
				g_free(view);
				view = reader->ops->create_view(reader);
				viewed = reader;
			}
			reader = view;
		}
		/* JOB-1: the job's result is complete. Partner: JOB-1 in outcome_of(). */
		__atomic_store_n(&job->outcome,
				 run_job(ahead, member, job, reader),
				 __ATOMIC_RELEASE);
	}
}

static enum outcome outcome_of(const struct job *job)
{
	/* JOB-1: the job's result is complete. Partner: JOB-1 in run_task(). */
	return __atomic_load_n(&job->outcome, __ATOMIC_ACQUIRE);
}

/* Another CPU has written the job and its result, so the main thread would wait for each line. */
static void prefetch_result(const struct lookahead *ahead, u32 index)
{
	const struct job *job = &ahead->jobs[MIN(index, ahead->nr_jobs - 1)];

	__builtin_prefetch(job + PREFETCH_DISTANCE);
	__builtin_prefetch(job->sample);
	if (outcome_of(job) != JOB_WALKED)
		return;
	for (size_t at = 0; at < PREFETCHED_RESULT; at += CACHE_LINE)
		__builtin_prefetch((const u8 *)job->result + at);
}

static void await_job(struct lookahead *ahead, const struct job *job)
{
	while (outcome_of(job) == JOB_PENDING) {
		crew_resume(ahead->crew);
		if (!crew_help(ahead->crew))
			crew_pause(ahead->crew);
	}
}

struct lookahead *lookahead_create(struct recorder *recorder,
				   GHashTable *states, u32 max_threads)
{
	struct lookahead *ahead = g_new0(struct lookahead, 1);

	ahead->recorder = recorder;
	ahead->states = states;
	ahead->crew = crew_create(run_task, ahead);
	ahead->max_threads = max_threads;
	ahead->changed = g_hash_table_new(NULL, NULL);
	return ahead;
}

void lookahead_destroy(struct lookahead *ahead)
{
	crew_destroy(ahead->crew);
	for (u32 i = 0; i < CREW_MAX; i++)
		g_clear_pointer(&ahead->workers[i], destroy_worker);
	g_hash_table_unref(ahead->changed);
	g_free(ahead);
}

static void clear_tasks(struct lookahead *ahead)
{
	ahead->nr_tasks = 0;
	ahead->open_task_size = 0;
}

/* Puts job @index after the job @previous, or into a task of its own if that is NO_JOB. */
static void link_job(struct lookahead *ahead, u32 index, u32 previous)
{
	struct job *job = &ahead->jobs[index];

	job->layout = job->process->layout;
	job->next = NO_JOB;
	job->outcome = JOB_PENDING;
	if (previous == NO_JOB)
		ahead->tasks[ahead->nr_tasks++] = index;
	else
		ahead->jobs[previous].next = index;
}

static void link_for_any_thread(struct lookahead *ahead, u32 index)
{
	link_job(ahead, index,
		 ahead->open_task_size ? ahead->open_task_end : NO_JOB);
	ahead->open_task_end = index;
	ahead->open_task_size = (ahead->open_task_size + 1) % JOBS_PER_TASK;
}

/* Returns false if the window has to end before @sample. */
static bool plan_sample(struct lookahead *ahead,
			const struct jitprof_sample_record *sample)
{
	const struct process *process =
		processes_find(&ahead->recorder->processes, sample->pid);
	u32 index = ahead->nr_jobs;
	struct unwind_state *state;
	bool is_first;

	if (index == JOBS_MAX ||
	    g_hash_table_contains(ahead->changed,
				  GUINT_TO_POINTER(sample->pid)))
		return false;
	if (!process || !sample_stack(sample))
		return true;

	state = unwind_states_get(ahead->states, sample->pid);
	is_first = state->window != ahead->window;
	if (is_first)
		generated_advance(state->generated, sample->record.time);
	else if (generated_is_due(state->generated, sample->record.time))
		return false;

	ahead->jobs[ahead->nr_jobs++] = (struct job){ sample, process, state };
	if (needs_one_thread(state))
		link_job(ahead, index, is_first ? NO_JOB : state->last_job);
	else
		link_for_any_thread(ahead, index);
	state->window = ahead->window;
	state->last_job = index;
	return true;
}

static void note_change(struct lookahead *ahead, u32 pid)
{
	g_hash_table_add(ahead->changed, GUINT_TO_POINTER(pid));
}

/* A child inherits its parent's code as of the fork, so the parent must not get ahead of that. */
static void plan_event(struct lookahead *ahead,
		       const struct jitprof_record *record)
{
	const void *body = record;

	if (record_is_code(record)) {
		note_change(ahead,
			    ((const struct jitprof_code_record *)body)->pid);
	} else if (record->type == JOURNAL_MMAP) {
		note_change(ahead, ((const struct journal_mmap *)body)->pid);
	} else if (record_is_exec(record)) {
		note_change(ahead, ((const struct journal_comm *)body)->pid);
	} else if (record_is_new_process(record)) {
		note_change(ahead, ((const struct journal_fork *)body)->pid);
		note_change(ahead,
			    ((const struct journal_fork *)body)->parent_pid);
	}
}

static void prefetch_head(struct jitprof_record **records, size_t index,
			  size_t count)
{
	const struct jitprof_sample_record *sample =
		(const void *)records[MIN(index, count - 1)];

	__builtin_prefetch(sample);
	__builtin_prefetch(&sample->flags);
}

/* Makes the jobs of the window that begins at @records. Returns how many records it has. */
static size_t plan_window(struct lookahead *ahead,
			  struct jitprof_record **records, size_t count)
{
	size_t size;

	ahead->window++;
	ahead->nr_jobs = 0;
	clear_tasks(ahead);
	g_hash_table_remove_all(ahead->changed);
	for (size = 0; size < count; size++) {
		prefetch_head(records, size + 4 * PREFETCH_DISTANCE, count);
		if (records[size]->type != JITPROF_RECORD_SAMPLE)
			plan_event(ahead, records[size]);
		else if (!plan_sample(ahead, (const void *)records[size]))
			break;
	}
	return size;
}

/*
 * Many jobs may have been given up for one reason, which the main thread's walks have now removed.
 * The tries get rarer, since each costs the jobs that are given up again.
 */
static void retry_from(struct lookahead *ahead, u32 first)
{
	u32 count = 0;

	if (++ahead->nr_given_up < ahead->retry_at)
		return;
	ahead->nr_given_up = 0;
	ahead->retry_at *= 4;

	crew_pause(ahead->crew);
	for (u32 i = first; i < ahead->nr_jobs; i++)
		count += ahead->jobs[i].outcome == JOB_GIVEN_UP;
	if (count < JOBS_MIN)
		return;
	crew_finish(ahead->crew);
	clear_tasks(ahead);
	for (u32 i = first; i < ahead->nr_jobs; i++) {
		if (ahead->jobs[i].outcome == JOB_GIVEN_UP)
			link_for_any_thread(ahead, i);
	}
	crew_begin(ahead->crew, ahead->nr_threads, ahead->nr_tasks);
}

static void write_readers_records(struct lookahead *ahead, struct job *job)
{
	g_autoptr(GBytes) bytes = g_steal_pointer(&job->records);
	struct cursor rest = cursor_of(bytes);
	const struct jitprof_record *record;

	while ((record = record_take(&rest)))
		journal_append(ahead->recorder->journal, record);
}

static void write_window(struct lookahead *ahead,
			 struct jitprof_record **records, size_t count,
			 record_fn *write, void *context)
{
	u32 next = 0;

	for (u32 i = 0; i < CREW_MAX; i++) {
		if (ahead->workers[i])
			results_clear(&ahead->workers[i]->results);
	}
	ahead->nr_given_up = 0;
	ahead->retry_at = 1;
	crew_begin(ahead->crew, ahead->nr_threads, ahead->nr_tasks);

	for (size_t i = 0; i < count; i++) {
		struct job *job = &ahead->jobs[next];

		if (next == ahead->nr_jobs ||
		    &job->sample->record != records[i]) {
			write(context, records[i]);
			continue;
		}
		prefetch_result(ahead, next + PREFETCH_DISTANCE / 2);
		await_job(ahead, job);
		if (job->records)
			write_readers_records(ahead, job);
		ahead->current = job;
		write(context, records[i]);
		ahead->current = NULL;
		next++;
		if (job->outcome == JOB_GIVEN_UP)
			retry_from(ahead, next);
	}
	crew_pause(ahead->crew);
}

void lookahead_write_batch(struct lookahead *ahead,
			   struct jitprof_record **records, size_t count,
			   u64 batch, record_fn *write, void *context)
{
	ahead->batch = batch;
	ahead->nr_threads =
		MIN(1 + count / RECORDS_PER_THREAD, ahead->max_threads);

	for (size_t size; count; records += size, count -= size) {
		size = ahead->nr_threads > 1 ?
			       plan_window(ahead, records, count) :
			       count;
		if (ahead->nr_threads > 1 && ahead->nr_jobs >= JOBS_MIN) {
			write_window(ahead, records, size, write, context);
			continue;
		}
		for (size_t i = 0; i < size; i++) {
			if (size >= RECORDS_PER_THREAD && i + 1 < size)
				prefetch_sample(records[i + 1]);
			write(context, records[i]);
		}
	}
}

void lookahead_pause(struct lookahead *ahead)
{
	crew_pause(ahead->crew);
}

/* A postponed mapping is in no window, and shows only by the change of the layout. */
struct jitprof_sample_record *lookahead_walk(struct lookahead *ahead,
					     const struct walk_order *order)
{
	const struct job *job = ahead->current;
	struct jitprof_sample_record *result;
	struct worker *own;

	if (job && job->sample == order->sample && job->outcome == JOB_WALKED &&
	    job->layout == order->process->layout)
		return job->result;

	crew_pause(ahead->crew);
	generated_advance(order->state->generated, order->sample->record.time);
	own = get_worker(ahead, 0);
	result = results_next(&own->results);
	walker_walk(own->walker, order, result);
	return result;
}
