// SPDX-License-Identifier: GPL-2.0-only

#include <signal.h>

#include "base/error.h"
#include "capture/intake.h"
#include "journal/record.h"

#define PATIENCE_US 10000
/* Past this, the rings fill, and count what they lose. */
#define BACKLOG_MAX (32U << 20)

struct intake {
	struct source *source;
	GThread *helper; /* or NULL */
	u64 largest_clamp;

	GMutex lock; /* for draining, and for the rest */
	GCond wake;
	gint64 last_drain;
	GByteArray *backlog;
	char *failure;
	bool is_dismissed;
};

static void put_aside(void *backlog, struct jitprof_record *record)
{
	g_byte_array_append(backlog, (const u8 *)record, record->size);
}

static void *help(void *context)
{
	struct intake *intake = context;
	struct source *source = intake->source;
	u64 horizon;

	g_mutex_lock(&intake->lock);
	while (!intake->is_dismissed && !intake->failure) {
		gint64 due = intake->last_drain + PATIENCE_US;

		if (g_get_monotonic_time() < due) {
			g_cond_wait_until(&intake->wake, &intake->lock, due);
			continue;
		}
		if (intake->backlog->len < BACKLOG_MAX &&
		    source->ops->drain(source, put_aside, intake->backlog,
				       &horizon))
			intake->failure = failure_take();
		intake->last_drain = g_get_monotonic_time();
	}
	g_mutex_unlock(&intake->lock);
	return NULL;
}

/* Signals are for the caller, whose wait they end. */
struct intake *intake_create(struct source *source, bool with_helper)
{
	struct intake *intake = g_new0(struct intake, 1);
	sigset_t all, old;

	intake->source = source;
	intake->backlog = g_byte_array_new();
	g_mutex_init(&intake->lock);
	g_cond_init(&intake->wake);

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &old);
	if (with_helper)
		intake->helper = g_thread_try_new("intake", help, intake, NULL);
	pthread_sigmask(SIG_SETMASK, &old, NULL);
	return intake;
}

void intake_dismiss_helper(struct intake *intake)
{
	g_mutex_lock(&intake->lock);
	intake->is_dismissed = true;
	g_cond_signal(&intake->wake);
	g_mutex_unlock(&intake->lock);
	if (intake->helper)
		g_thread_join(g_steal_pointer(&intake->helper));
}

void intake_destroy(struct intake *intake)
{
	intake_dismiss_helper(intake);
	g_cond_clear(&intake->wake);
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
	if (timeout_ms && !rest.left)
		source->ops->wait(source, timeout_ms);
	while ((record = record_take(&rest)))
		emit(context, (struct jitprof_record *)record);
	g_free(g_byte_array_steal(intake->backlog, NULL));

	ret = source->ops->drain(source, emit, context, horizon);
	intake->largest_clamp = source->largest_clamp;
	intake->last_drain = g_get_monotonic_time();
	return ret;
}

u64 intake_largest_clamp(const struct intake *intake)
{
	return intake->largest_clamp;
}
