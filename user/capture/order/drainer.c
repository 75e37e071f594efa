// SPDX-License-Identifier: GPL-2.0-only

#include <sys/timerfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/thread.h"
#include "capture/order/drainer.h"
#include "journal/record.h"

#define PATIENCE (10 * NSEC_PER_MSEC)
/*
 * Past this size the helper stops draining, so the rings fill and count the records that they lose.
 */
#define BACKLOG_MAX (32U << 20)

struct drainer {
	struct source *source;
	GThread *helper; /* or NULL */
	/* A timer that wakes the helper while the caller is busy; or -1 */
	int alarm;
	struct source_counts counts;

	/* Guards the draining of the source, and the fields below */
	GMutex lock;
	GByteArray *backlog;
	char *failure;
	bool is_stopping;
};

static void add_to_backlog(void *backlog, struct jitprof_record *record)
{
	g_byte_array_append(backlog, (const u8 *)record, record->size);
}

/* An @interval of 0 stops the timer. */
static void set_alarm(const struct drainer *drainer, long interval)
{
	struct itimerspec times = { { 0, interval }, { 0, interval } };

	if (drainer->helper)
		timerfd_settime(drainer->alarm, 0, &times, NULL);
}

static void *run_helper(void *context)
{
	struct drainer *drainer = context;
	struct source *source = drainer->source;
	bool goes_on = true;
	u64 horizon, alarms;

	while (goes_on && TEMP_FAILURE_RETRY(read(drainer->alarm, &alarms,
						  sizeof(alarms))) > 0) {
		g_mutex_lock(&drainer->lock);
		goes_on = !drainer->is_stopping && !drainer->failure;
		if (goes_on && drainer->backlog->len < BACKLOG_MAX &&
		    source->ops->drain(source, add_to_backlog, drainer->backlog,
				       &horizon))
			drainer->failure = failure_take();
		g_mutex_unlock(&drainer->lock);
	}
	return NULL;
}

struct drainer *drainer_create(struct source *source, bool with_helper)
{
	struct drainer *drainer = g_new0(struct drainer, 1);

	drainer->source = source;
	drainer->backlog = g_byte_array_new();
	g_mutex_init(&drainer->lock);
	drainer->alarm =
		with_helper ? timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC) : -1;
	if (drainer->alarm >= 0)
		drainer->helper = thread_start("drainer", run_helper, drainer);
	set_alarm(drainer, PATIENCE);
	return drainer;
}

void drainer_stop_helper(struct drainer *drainer)
{
	g_mutex_lock(&drainer->lock);
	drainer->is_stopping = true;
	g_mutex_unlock(&drainer->lock);
	set_alarm(drainer, 100 * NSEC_PER_USEC);
	g_clear_pointer(&drainer->helper, g_thread_join);
	if (drainer->alarm >= 0)
		close(drainer->alarm);
	drainer->alarm = -1;
}

void drainer_destroy(struct drainer *drainer)
{
	drainer_stop_helper(drainer);
	g_mutex_clear(&drainer->lock);
	g_byte_array_unref(drainer->backlog);
	g_free(drainer->failure);
	g_free(drainer);
}

int drainer_drain(struct drainer *drainer, int timeout_ms, record_fn *emit,
		  void *context, u64 *horizon)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&drainer->lock);
	struct cursor rest = { drainer->backlog->data, drainer->backlog->len };
	struct source *source = drainer->source;
	const struct jitprof_record *record;
	int ret;

	if (drainer->failure)
		return fail("%s", drainer->failure);
	set_alarm(drainer, 0);
	if (timeout_ms && !rest.left)
		source->ops->wait(source, timeout_ms);
	while ((record = record_take(&rest)))
		emit(context, (struct jitprof_record *)record);
	g_free(g_byte_array_steal(drainer->backlog, NULL));

	ret = source->ops->drain(source, emit, context, horizon);
	drainer->counts = source->counts;
	set_alarm(drainer, PATIENCE);
	return ret;
}

int drainer_restart(struct drainer *drainer)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&drainer->lock);

	return drainer->source->ops->restart(drainer->source);
}

struct source_counts drainer_counts(const struct drainer *drainer)
{
	return drainer->counts;
}

pid_t drainer_fork(struct drainer *drainer)
{
	pid_t child;

	g_mutex_lock(&drainer->lock);
	child = fork();
	if (child)
		g_mutex_unlock(&drainer->lock);
	return child;
}
