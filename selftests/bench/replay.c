// SPDX-License-Identifier: GPL-2.0-only
/*
 * This is jitprof-read with another source of samples, which the linker puts in. It takes the
 * reader's options, and one of these variables:
 *
 * REPLAY_SAVE=FILE
 *	Records in batches of 0.2 s, which are as large as a busier machine's, and also writes the
 *	samples to FILE, with their copies of stacks.
 * REPLAY="CPUS BATCHES THREADS FILE"
 *	Delivers those samples again and again, in the batches that so many busy CPUs would fill in
 *	50 ms at 999 Hz, and unwinds them on so many threads. Their processes must be the target, and
 *	be stopped. The drainer's helper copies each batch while the other threads rest, as if it had
 *	a core of its own. The next batch waits until that one has been written, so none is lost.
 *
 * A replay prints the number of samples, and then three times in seconds: the helper's copying, the
 * main thread's work from there to the journal, and the part of that work which no other thread
 * could have done. The last number counts the walks on other threads. The first pass through the
 * samples, in which files and tables are read, is left out.
 */

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "capture/capture.h"
#include "capture/order/backlog.h"
#include "capture/stacks/walker.h"
#include "journal/record.h"
#include "process/timens.h"

#define BATCH_TIME (50 * NSEC_PER_MSEC)
#define SAMPLES_PER_CPU 50

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap gives these names */
#define WRAPPED(name) typeof(name) __real_##name, __wrap_##name

WRAPPED(source_open);
WRAPPED(capture_step);
WRAPPED(backlog_room_for);
WRAPPED(crew_useful_size);
WRAPPED(crew_help);
WRAPPED(crew_pause);
WRAPPED(crew_finish);
WRAPPED(walker_walk);

struct cost {
	u64 samples;
	u64 copying;
	u64 time;
	u64 waiting; /* the part of @time between batches */
	u64 shared; /* the part of @time in which the main thread walked for the crew, or waited for it */
};

static const struct source_ops *real_ops;
static __thread bool is_main_thread;
static FILE *saved;

static u32 cpus, batches, threads;
static GPtrArray *samples;
static u64 delivered, last_delivery;
static sem_t batch_is_due, batch_is_copied;
static struct cost cost;
/* The walks of each other thread, which lie a cache line apart */
static u64 others_walks[CREW_MAX][16];

struct sink {
	record_fn *emit;
	void *context;
};

static void save_record(void *context, struct jitprof_record *record)
{
	const struct sink *sink = context;

	if (record->type == JITPROF_RECORD_SAMPLE &&
	    !fwrite(record, record->size, 1, saved))
		g_error("cannot save the samples");
	sink->emit(sink->context, record);
}

static int drain_and_save(struct source *source, record_fn *emit, void *context,
			  u64 *horizon)
{
	int ret = real_ops->drain(source, save_record,
				  &(struct sink){ emit, context }, horizon);

	fflush(saved);
	return ret;
}

static void wait_long(struct source *source, int timeout_ms)
{
	g_usleep(4 * BATCH_TIME / NSEC_PER_USEC);
}

static void wait_for_batch(struct source *source, int timeout_ms)
{
	u64 now = kernel_time_ns();

	last_delivery = last_delivery ?: now;
	if (now < last_delivery + BATCH_TIME)
		g_usleep((last_delivery + BATCH_TIME - now) / NSEC_PER_USEC);
	if (batches) {
		sem_post(&batch_is_due);
		TEMP_FAILURE_RETRY(sem_wait(&batch_is_copied));
	}
	cost.waiting += kernel_time_ns() - now;
}

/* The rings are drained one after another, so the samples come sorted by CPU and then by time. */
static int drain_batch(struct source *source, record_fn *emit, void *context,
		       u64 *horizon)
{
	u64 count = (u64)cpus * SAMPLES_PER_CPU;
	int ret = real_ops->drain(source, emit, context, horizon);

	if (ret || is_main_thread || sem_trywait(&batch_is_due))
		return ret;
	for (u32 cpu = 0; cpu < cpus; cpu++) {
		for (u64 i = cpu; i < count; i += cpus) {
			struct jitprof_sample_record *sample =
				samples->pdata[(delivered + i) % samples->len];

			sample->cpu = cpu;
			sample->record.time =
				last_delivery +
				(*horizon - last_delivery) * i / count;
			emit(context, &sample->record);
		}
	}
	delivered += count;
	cost.samples += count;
	last_delivery = *horizon;
	cost.copying += kernel_time_ns() - *horizon;
	sem_post(&batch_is_copied);
	return 0;
}

static void load_samples(const char *setting)
{
	const struct jitprof_record *record;
	struct cursor rest = { 0 };
	int path_at = 0;

	if (!setting ||
	    sscanf(setting, "%u %u %u %n", &cpus, &batches, &threads,
		   &path_at) != 3 ||
	    !g_file_get_contents(setting + path_at, (char **)&rest.pos,
				 &rest.left, NULL) ||
	    !rest.left)
		g_error("set REPLAY_SAVE or REPLAY, as replay.c describes");
	samples = g_ptr_array_new();
	while ((record = record_take(&rest)))
		g_ptr_array_add(samples, (void *)record);
}

int __wrap_source_open(enum journal_source wanted, bool for_stacks,
		       struct source **ret, char **why_not_module)
{
	static struct source_ops ops;
	const char *path = getenv("REPLAY_SAVE");

	if (__real_source_open(wanted, for_stacks, ret, why_not_module))
		return -1;
	is_main_thread = true;
	real_ops = (*ret)->ops;
	ops = *real_ops;
	(*ret)->ops = &ops;
	saved = path ? fopen(path, "we") : NULL;
	if (saved) {
		ops.wait = wait_long;
		ops.drain = drain_and_save;
		return 0;
	}
	load_samples(getenv("REPLAY"));
	sem_init(&batch_is_due, 0, 0);
	sem_init(&batch_is_copied, 0, 0);
	ops.wait = wait_for_batch;
	ops.drain = drain_batch;
	return 0;
}

static void print_cost(void)
{
	u64 work = cost.time - cost.waiting, walks = 0;

	for (u32 i = 0; i < CREW_MAX; i++)
		walks += *others_walks[i];
	printf("%llu %f %f %f %llu\n", cost.samples,
	       (double)cost.copying / NSEC_PER_SEC, (double)work / NSEC_PER_SEC,
	       (double)(work - cost.shared) / NSEC_PER_SEC, walks);
	fflush(stdout);
}

/* With a short timeout, the helper soon comes for the batch. */
int __wrap_capture_step(struct capture *capture, int timeout_ms)
{
	bool counts = samples && delivered >= samples->len;
	u64 start = monotonic_ns();
	int ret = __real_capture_step(capture, samples ? 1 : timeout_ms);

	cost.time += monotonic_ns() - start;
	if (!counts) {
		cost = (struct cost){ 0 };
		memset(others_walks, 0, sizeof(others_walks));
	} else if (batches && !--batches) {
		print_cost();
		kill(getpid(), SIGINT);
	}
	return ret;
}

size_t __wrap_backlog_room_for(u32 real_cpus)
{
	return __real_backlog_room_for(cpus ?: real_cpus);
}

u32 __wrap_crew_useful_size(void)
{
	return threads ?: __real_crew_useful_size();
}

bool __wrap_crew_help(struct crew *crew)
{
	u64 start = monotonic_ns();
	bool ret = __real_crew_help(crew);

	cost.shared += monotonic_ns() - start;
	return ret;
}

/* On one thread, each walk calls this function and has nothing to wait for. */
void __wrap_crew_pause(struct crew *crew)
{
	u64 start = threads > 1 ? monotonic_ns() : 0;

	__real_crew_pause(crew);
	if (start)
		cost.shared += monotonic_ns() - start;
}

void __wrap_crew_finish(struct crew *crew)
{
	u64 start = monotonic_ns();

	__real_crew_finish(crew);
	cost.shared += monotonic_ns() - start;
}

/* While samples are saved, this checks that each frame reader or view has one thread at a time. */
static void claim(struct frame_reader *reader, bool is_taken)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static GSList *in_use;

	if (!saved || !reader)
		return;
	pthread_mutex_lock(&lock);
	if (is_taken && g_slist_find(in_use, reader))
		g_error("two threads walk with one frame reader");
	in_use = is_taken ? g_slist_prepend(in_use, reader) :
			    g_slist_remove(in_use, reader);
	pthread_mutex_unlock(&lock);
}

void __wrap_walker_walk(struct walker *walker, const struct walk_order *order,
			struct jitprof_sample_record *ret)
{
	static __thread u64 *count;
	static u32 nr_others;

	claim(order->reader, true);
	__real_walker_walk(walker, order, ret);
	claim(order->reader, false);
	if (is_main_thread)
		return;
	count = count ?:
			others_walks[__atomic_fetch_add(&nr_others, 1,
							__ATOMIC_RELAXED)];
	++*count;
}
/* NOLINTEND(bugprone-reserved-identifier) */
