// SPDX-License-Identifier: GPL-2.0-only

#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>

#include "base/crew.h"
#include "base/thread.h"

/*
 * A thread's stack and its arena in malloc() take about 100 MB of addresses. Under a limit, that leaves
 * nine tenths to the rest of the reader.
 */
#define ADDRESSES_PER_MEMBER (1ULL << 30)

struct member {
	struct crew *crew;
	GThread *thread;
	pthread_cond_t wake_up;
	bool is_wanted; /* guarded by the crew's lock */
};

struct crew {
	crew_task_fn *run;
	void *context;
	u32 nr_members; /* the owner, and those that have a thread */
	u32 nr_called; /* for the present tasks, with the owner */
	u32 nr_tasks;
	u32 next_task; /* taken with an atomic addition */
	bool is_working; /* the owner changes this, and the other members read it between tasks */

	/* Guards the fields below */
	pthread_mutex_t lock;
	pthread_cond_t all_are_idle;
	u32 nr_busy;
	bool is_ending;
	struct member members[CREW_MAX];
};

static bool run_task(struct crew *crew, u32 member)
{
	u32 task = __atomic_fetch_add(&crew->next_task, 1, __ATOMIC_RELAXED);

	if (task >= crew->nr_tasks)
		return false;
	crew->run(crew->context, member, task);
	return true;
}

static void *run_member(void *argument)
{
	struct member *member = argument;
	struct crew *crew = member->crew;

	pthread_mutex_lock(&crew->lock);
	while (!crew->is_ending) {
		if (!member->is_wanted) {
			pthread_cond_wait(&member->wake_up, &crew->lock);
			continue;
		}
		member->is_wanted = false;
		crew->nr_busy++;
		pthread_mutex_unlock(&crew->lock);
		while (__atomic_load_n(&crew->is_working, __ATOMIC_RELAXED) &&
		       run_task(crew, member - crew->members))
			;
		pthread_mutex_lock(&crew->lock);
		if (!--crew->nr_busy)
			pthread_cond_signal(&crew->all_are_idle);
	}
	pthread_mutex_unlock(&crew->lock);
	return NULL;
}

struct crew *crew_create(crew_task_fn *run, void *context)
{
	struct crew *crew = g_new(struct crew, 1);

	*crew = (struct crew){ run, context, .nr_members = 1,
			       .lock = PTHREAD_MUTEX_INITIALIZER,
			       .all_are_idle = PTHREAD_COND_INITIALIZER };
	return crew;
}

void crew_destroy(struct crew *crew)
{
	pthread_mutex_lock(&crew->lock);
	crew->is_ending = true;
	pthread_mutex_unlock(&crew->lock);
	for (u32 i = 1; i < crew->nr_members; i++) {
		pthread_cond_signal(&crew->members[i].wake_up);
		g_thread_join(crew->members[i].thread);
	}
	g_free(crew);
}

/* sched_getaffinity() fails on a machine with more CPUs than a cpu_set_t holds. */
u32 crew_useful_size(void)
{
	struct rlimit limit = { RLIM_INFINITY };
	u64 size = CREW_MAX;
	cpu_set_t cpus;

	if (!sched_getaffinity(0, sizeof(cpus), &cpus))
		size = MIN(size, (u64)CPU_COUNT(&cpus));
	getrlimit(RLIMIT_AS, &limit);
	return MIN(size, 1 + limit.rlim_cur / ADDRESSES_PER_MEMBER);
}

static bool add_member(struct crew *crew)
{
	struct member *member = &crew->members[crew->nr_members];

	*member = (struct member){ crew, .wake_up = PTHREAD_COND_INITIALIZER };
	member->thread = thread_start("worker", run_member, member);
	crew->nr_members += !!member->thread;
	return member->thread;
}

void crew_begin(struct crew *crew, u32 members, u32 nr_tasks)
{
	members = CLAMP(MIN(members, nr_tasks), 1, CREW_MAX);
	while (crew->nr_members < members && add_member(crew))
		;
	crew->nr_called = MIN(members, crew->nr_members);
	crew->nr_tasks = nr_tasks;
	crew->next_task = 0;
	crew_resume(crew);
}

void crew_resume(struct crew *crew)
{
	if (crew->is_working || crew->next_task >= crew->nr_tasks)
		return;
	crew->is_working = true;
	pthread_mutex_lock(&crew->lock);
	for (u32 i = 1; i < crew->nr_called; i++)
		crew->members[i].is_wanted = true;
	pthread_mutex_unlock(&crew->lock);
	for (u32 i = 1; i < crew->nr_called; i++)
		pthread_cond_signal(&crew->members[i].wake_up);
}

bool crew_help(struct crew *crew)
{
	return run_task(crew, 0);
}

/* A member that has not got a CPU by now is not waited for. */
void crew_pause(struct crew *crew)
{
	if (!crew->is_working)
		return;
	__atomic_store_n(&crew->is_working, false, __ATOMIC_RELAXED);
	pthread_mutex_lock(&crew->lock);
	for (u32 i = 1; i < crew->nr_called; i++)
		crew->members[i].is_wanted = false;
	while (crew->nr_busy)
		pthread_cond_wait(&crew->all_are_idle, &crew->lock);
	pthread_mutex_unlock(&crew->lock);
}

void crew_finish(struct crew *crew)
{
	crew_resume(crew);
	while (crew_help(crew))
		;
	crew_pause(crew);
}
