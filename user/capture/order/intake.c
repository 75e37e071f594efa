// SPDX-License-Identifier: GPL-2.0-only

#include <sys/timerfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/thread.h"
#include "capture/order/intake.h"
#include "journal/record.h"

#define PATIENCE (10 * NSEC_PER_MSEC)
/* Past this, the rings fill, and count what they lose. */
#define BACKLOG_MAX (32U << 20)

struct intake {
	struct source *source;
	GThread *helper; /* or NULL */
	int alarm; /* wakes that while the caller is away; or -1 */
	struct source_counts counts;

	GMutex lock; /* for draining, and for the rest */
	GByteArray *backlog;
	char *failure;
	bool is_dismissed;
};

static void put_aside(void *backlog, struct jitprof_record *record)
{
	g_byte_array_append(backlog, (const u8 *)record, record->size);
}

/* An @interval of 0 stops it. */
static void set_alarm(const struct intake *intake, long interval)
{
	struct itimerspec times = { { 0, interval }, { 0, interval } };

	if (intake->helper)
		timerfd_settime(intake->alarm, 0, &times, NULL);
}

static void *help(void *context)
{
	struct intake *intake = context;
	struct source *source = intake->source;
	bool goes_on = true;
	u64 horizon, alarms;

	while (goes_on && TEMP_FAILURE_RETRY(read(intake->alarm, &alarms,
						  sizeof(alarms))) > 0) {
		g_mutex_lock(&intake->lock);
		goes_on = !intake->is_dismissed && !intake->failure;
		if (goes_on && intake->backlog->len < BACKLOG_MAX &&
		    source->ops->drain(source, put_aside, intake->backlog,
				       &horizon))
			intake->failure = failure_take();
		g_mutex_unlock(&intake->lock);
	}
	return NULL;
}

struct intake *intake_create(struct source *source, bool with_helper)
{
	struct intake *intake = g_new0(struct intake, 1);

	intake->source = source;
	intake->backlog = g_byte_array_new();
	g_mutex_init(&intake->lock);
	intake->alarm =
		with_helper ? timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC) : -1;
	if (intake->alarm >= 0)
		intake->helper = thread_start("intake", help, intake);
	set_alarm(intake, PATIENCE);
	return intake;
}

void intake_dismiss_helper(struct intake *intake)
{
	g_mutex_lock(&intake->lock);
	intake->is_dismissed = true;
	g_mutex_unlock(&intake->lock);
	set_alarm(intake, 100 * NSEC_PER_USEC);
	g_clear_pointer(&intake->helper, g_thread_join);
	if (intake->alarm >= 0)
		close(intake->alarm);
	intake->alarm = -1;
}

void intake_destroy(struct intake *intake)
{
	intake_dismiss_helper(intake);
	g_mutex_clear(&intake->lock);
	g_byte_array_unref(intake->backlog);
	g_free(intake->failure);
	g_free(intake);
}

int intake_drain(struct intake *intake, int timeout_ms, record_fn *emit,
		 void *context, u64 *horizon)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&intake->lock);
	struct cursor rest = { intake->backlog->data, intake->backlog->len };
	struct source *source = intake->source;
	const struct jitprof_record *record;
	int ret;

	if (intake->failure)
		return fail("%s", intake->failure);
	set_alarm(intake, 0);
	if (timeout_ms && !rest.left)
		source->ops->wait(source, timeout_ms);
	while ((record = record_take(&rest)))
		emit(context, (struct jitprof_record *)record);
	g_free(g_byte_array_steal(intake->backlog, NULL));

	ret = source->ops->drain(source, emit, context, horizon);
	intake->counts = source->counts;
	set_alarm(intake, PATIENCE);
	return ret;
}

int intake_restart(struct intake *intake)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&intake->lock);

	return intake->source->ops->restart(intake->source);
}

struct source_counts intake_counts(const struct intake *intake)
{
	return intake->counts;
}

pid_t intake_fork(struct intake *intake)
{
	pid_t child;

	g_mutex_lock(&intake->lock);
	child = fork();
	if (child)
		g_mutex_unlock(&intake->lock);
	return child;
}
