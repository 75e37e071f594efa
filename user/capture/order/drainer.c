// SPDX-License-Identifier: GPL-2.0-only

#include <pthread.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/thread.h"
#include "capture/order/backlog.h"
#include "capture/order/drainer.h"
#include "process/priority.h"

#define PATIENCE (10 * NSEC_PER_MSEC)

struct drainer {
	struct source *source;
	GThread *helper; /* or NULL */
	/* A timer that wakes the helper while the caller is busy; or -1 */
	int alarm;
	bool is_urgent;
	struct source_counts counts;
	struct backlog taken; /* the records of the last drainer_drain() */

	/* Guards the draining of the source, and the fields below */
	pthread_mutex_t lock;
	struct backlog backlog;
	char *failure;
	bool is_stopping;
};

static void set_alarm(const struct drainer *drainer, u64 first, long interval)
{
	struct itimerspec times = { { 0, interval },
				    { (time_t)(first / NSEC_PER_SEC),
				      (long)(first % NSEC_PER_SEC) } };

	if (drainer->helper)
		timerfd_settime(drainer->alarm, 0, &times, NULL);
}

/* While the backlog is full, the rings fill too, and count the records that they lose. */
static void *run_helper(void *context)
{
	struct drainer *drainer = context;
	struct source *source = drainer->source;
	bool goes_on = true;
	u64 horizon, alarms;

	if (drainer->is_urgent)
		priority_make_urgent();
	while (goes_on && TEMP_FAILURE_RETRY(read(drainer->alarm, &alarms,
						  sizeof(alarms))) > 0) {
		pthread_mutex_lock(&drainer->lock);
		goes_on = !drainer->is_stopping && !drainer->failure;
		if (goes_on && !backlog_is_full(&drainer->backlog) &&
		    source->ops->drain(source, backlog_add, &drainer->backlog,
				       &horizon))
			drainer->failure = failure_take();
		pthread_mutex_unlock(&drainer->lock);
	}
	return NULL;
}

/* A caller that holds the lock gets an urgent helper's priority while the helper waits for it. */
static void init_lock(pthread_mutex_t *lock)
{
	pthread_mutexattr_t attributes;

	pthread_mutexattr_init(&attributes);
	pthread_mutexattr_setprotocol(&attributes, PTHREAD_PRIO_INHERIT);
	if (pthread_mutex_init(lock, &attributes))
		pthread_mutex_init(lock, NULL);
	pthread_mutexattr_destroy(&attributes);
}

struct drainer *drainer_create(struct source *source, bool with_helper,
			       bool is_urgent)
{
	size_t room = backlog_room_for(sysconf(_SC_NPROCESSORS_ONLN));
	struct drainer *drainer = g_new0(struct drainer, 1);

	drainer->source = source;
	drainer->is_urgent = is_urgent;
	backlog_init(&drainer->backlog, room);
	backlog_init(&drainer->taken, room);
	if (with_helper && is_urgent) {
		backlog_reserve(&drainer->backlog);
		backlog_reserve(&drainer->taken);
	}
	init_lock(&drainer->lock);
	drainer->alarm =
		with_helper ? timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC) : -1;
	if (drainer->alarm >= 0)
		drainer->helper = thread_start("drainer", run_helper, drainer);
	set_alarm(drainer, PATIENCE, PATIENCE);
	return drainer;
}

void drainer_stop_helper(struct drainer *drainer)
{
	pthread_mutex_lock(&drainer->lock);
	drainer->is_stopping = true;
	pthread_mutex_unlock(&drainer->lock);
	set_alarm(drainer, 1, 100 * NSEC_PER_USEC);
	g_clear_pointer(&drainer->helper, g_thread_join);
	if (drainer->alarm >= 0)
		close(drainer->alarm);
	drainer->alarm = -1;
}

void drainer_destroy(struct drainer *drainer)
{
	drainer_stop_helper(drainer);
	pthread_mutex_destroy(&drainer->lock);
	backlog_exit(&drainer->backlog);
	backlog_exit(&drainer->taken);
	g_free(drainer->failure);
	g_free(drainer);
}

/*
 * On a crowded CPU, the caller may get to run long after it has been woken. So it waits without the
 * lock, and the helper takes over if the wait lasts longer than it should.
 */
static void wait_for_records(struct drainer *drainer, int timeout_ms)
{
	set_alarm(drainer, timeout_ms * NSEC_PER_MSEC + PATIENCE, PATIENCE);
	pthread_mutex_unlock(&drainer->lock);
	drainer->source->ops->wait(drainer->source, timeout_ms);
	pthread_mutex_lock(&drainer->lock);
	if (drainer->source->ops->end_wait)
		drainer->source->ops->end_wait(drainer->source);
}

/* Moves all pending records to @drainer->taken. The caller holds the lock. */
static int drain_source(struct drainer *drainer, u64 *horizon)
{
	struct source *source = drainer->source;
	struct backlog *into = backlog_is_empty(&drainer->backlog) ?
				       &drainer->taken :
				       &drainer->backlog;
	int ret;

	if (drainer->failure)
		return fail("%s", drainer->failure);
	set_alarm(drainer, PATIENCE, PATIENCE);
	ret = source->ops->drain(source, backlog_add, into, horizon);
	if (into == &drainer->backlog)
		backlog_swap(&drainer->backlog, &drainer->taken);
	else
		backlog_clear(&drainer->backlog);
	drainer->counts = source->counts;
	return ret;
}

int drainer_drain(struct drainer *drainer, int timeout_ms, record_fn *emit,
		  void *context, u64 *horizon)
{
	int ret;

	backlog_clear(&drainer->taken);
	pthread_mutex_lock(&drainer->lock);
	if (timeout_ms && backlog_is_empty(&drainer->backlog))
		wait_for_records(drainer, timeout_ms);
	ret = drain_source(drainer, horizon);
	pthread_mutex_unlock(&drainer->lock);

	backlog_for_each(&drainer->taken, emit, context);
	return ret;
}

int drainer_restart(struct drainer *drainer)
{
	int ret;

	pthread_mutex_lock(&drainer->lock);
	ret = drainer->source->ops->restart(drainer->source);
	pthread_mutex_unlock(&drainer->lock);
	return ret;
}

struct source_counts drainer_counts(const struct drainer *drainer)
{
	return drainer->counts;
}

pid_t drainer_fork(struct drainer *drainer)
{
	pid_t child;

	pthread_mutex_lock(&drainer->lock);
	child = fork();
	if (child)
		pthread_mutex_unlock(&drainer->lock);
	return child;
}
