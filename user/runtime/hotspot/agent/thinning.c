// SPDX-License-Identifier: MIT
/*
 * The flight recorder takes a stack for every park, also for those that are no wait for a lock. A program that
 * hands work over all the time would be slowed by half, and its events would pile up in memory. So in a JVM
 * whose threads sleep often, short parks are recorded only in a brief window at each check.
 */

#include <sys/resource.h>
#include <unistd.h>

#include "base/clock.h"
#include "runtime/hotspot/agent/agent.h"
#include "runtime/hotspot/agent/recorder.h"
#include "runtime/hotspot/agent/session.h"

/* These three count the sleeps of all threads in a second. */
#define RATE_TO_BEGIN 10000
#define RATE_TO_END 5000
#define RATE_IN_WINDOWS 2500
#define WINDOW_MIN (2 * NSEC_PER_MSEC)
#define WINDOW_MAX (50 * NSEC_PER_MSEC)

/* Only the agent's own thread uses these, after thinning_begin(). */
static bool is_thinning;
static u64 last_check;
static long last_sleeps;

static long count_sleeps(void)
{
	struct rusage usage;

	getrusage(RUSAGE_SELF, &usage);
	return usage.ru_nvcsw;
}

void thinning_begin(void)
{
	is_thinning = false;
	last_check = monotonic_ns();
	last_sleeps = count_sleeps();
}

/* The window stands for the time since the last check too. */
static void keep_window(JNIEnv *jni, u64 length)
{
	struct runtime_sample_record window = { { AGENT_SAMPLE },
						.kind = SAMPLE_WINDOW };

	if (!recorder_take_short_parks(jni, true))
		return;
	window.record.time = monotonic_ns();
	usleep(length / 1000);
	window.amount = monotonic_ns() - window.record.time;
	window.interval = window.record.time - last_check;
	session_log(&window, sizeof(window), "", NULL);
}

void thinning_check(JNIEnv *jni)
{
	u64 elapsed = monotonic_ns() - last_check;
	u64 rate =
		(count_sleeps() - last_sleeps) * NSEC_PER_SEC / (elapsed + 1);
	u64 length = elapsed * RATE_IN_WINDOWS / (rate + 1);

	if (is_thinning)
		keep_window(jni, length < WINDOW_MIN ? WINDOW_MIN :
				 length > WINDOW_MAX ? WINDOW_MAX :
						       length);
	last_check = monotonic_ns();
	last_sleeps = count_sleeps();
	is_thinning = rate > (is_thinning ? RATE_TO_END : RATE_TO_BEGIN) &&
		      recorder_take_short_parks(jni, false);
}
