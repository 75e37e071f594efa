// SPDX-License-Identifier: MIT
/* The agent's side of protocol/flight.h. */

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "protocol/flight.h"
#include "runtime/hotspot/agent/agent.h"
#include "runtime/hotspot/agent/recorder.h"
#include "runtime/hotspot/agent/session.h"
#include "runtime/hotspot/agent/no-parks.h"

/* The files that the JVM writes, which become deliveries */
#define DRAFT_OF_DUMP "flight-%u.dump"
#define DRAFT_OF_EXIT "flight-%u.exit"
#define CLOCK_READINGS 4
/* How often the agent looks for harm, or tries a failed delivery again */
#define CHECK_PERIOD (500 * NSEC_PER_MSEC)

/* Guards the trailer, the count and @is_on. The JVM's exit can overtake a delivery. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static struct {
	int dir;
	struct recorder_topics topics;
	struct flight_trailer trailer;
	u32 delivered;
	u64 checked;
	bool is_on;
	bool is_ending;
	bool is_in_the_way; /* of a recording in memory */
	bool has_overruled_network;
} flight;

struct path {
	char text[96];
};

/*
 * @format takes the pid, and any further arguments. The path is plain ASCII, since a JVM in the C locale
 * cannot open any other.
 */
#define PATH_OF(format, ...)                                               \
	({                                                                 \
		struct path path_;                                         \
		snprintf(path_.text, sizeof(path_.text),                   \
			 "/proc/self/fd/%d/" format, flight.dir, getpid(), \
			 ##__VA_ARGS__);                                   \
		path_;                                                     \
	})

/* The thread may be held up between the two clocks, so the quickest of a few readings is taken. */
static struct flight_moment read_clocks(JNIEnv *jni)
{
	struct flight_moment best = { 0 };
	u64 least = TIME_NEVER;

	for (int i = 0; i < CLOCK_READINGS; i++) {
		u64 before = monotonic_ns(), ticks = recorder_ticks(jni);
		u64 after = monotonic_ns();

		if (after - before < least) {
			least = after - before;
			best = (struct flight_moment){ ticks, after };
		}
	}
	return best;
}

/* Turns the file @draft, which need not exist, into the next delivery. */
static void deliver(const char *draft, struct flight_moment now, u64 flags)
{
	int fd;

	pthread_mutex_lock(&mutex);
	fd = flight.is_on ? open(draft,
				 O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW |
					 O_CLOEXEC,
				 0600) :
			    -1;
	flight.trailer.first = flight.trailer.last;
	flight.trailer.last = now;
	flight.trailer.flags = flags;
	if (fd >= 0 &&
	    write(fd, &flight.trailer, sizeof(flight.trailer)) ==
		    sizeof(flight.trailer) &&
	    !rename(draft, PATH_OF(FLIGHT_DELIVERY, flight.delivered).text))
		flight.delivered++;
	flight.is_on &= !(flags & FLIGHT_IS_LAST);
	pthread_mutex_unlock(&mutex);
	if (fd >= 0)
		close(fd);
}

/* The JVM would create the file readable by all, and the user's own events may be in it. */
static void create_draft(const char *path)
{
	unlink(path);
	mknod(path, S_IFREG | 0600, 0);
}

static void refuse(const char *reason)
{
	struct runtime_event_record refusal = {
		{ AGENT_RUNTIME_EVENT, .time = monotonic_ns() },
		.kind = RUNTIME_REFUSAL,
		.numbers.topics = (1U << NR_TOPICS) - 1,
	};
	/* The subject and the object are empty. */
	char head[sizeof(refusal) + 2] = { 0 };
	char remark[512];

	memcpy(head, &refusal, sizeof(refusal));
	if (flight.topics.jit)
		session_log(head, sizeof(head), reason, NULL);
	snprintf(remark, sizeof(remark), FLIGHT_NO_PARKS, reason);
	if (flight.topics.parks)
		session_remark(remark);
	create_draft(PATH_OF(DRAFT_OF_DUMP).text);
	deliver(PATH_OF(DRAFT_OF_DUMP).text, flight.trailer.last,
		FLIGHT_IS_LAST);
}

void flight_begin(JNIEnv *jni, const struct options *options)
{
	const char *why_not;

	flight.dir = open(options->dir, O_PATH | O_DIRECTORY | O_CLOEXEC);
	flight.topics =
		(struct recorder_topics){ options->runtime_events,
					  options->samples & SAMPLED_LOCK };
	flight.delivered = 0;
	flight.is_on = true;
	flight.is_ending = false;
	flight.is_in_the_way = false;
	flight.has_overruled_network = false;
	create_draft(PATH_OF(DRAFT_OF_EXIT).text);
	why_not =
		recorder_start(jni, PATH_OF(DRAFT_OF_EXIT).text, flight.topics);
	if (why_not) {
		refuse(why_not);
		return;
	}
	flight.trailer.last = read_clocks(jni);
	flight.trailer.began = flight.trailer.last.time;
	thinning_begin();
}

enum flight_task flight_next_task(void)
{
	enum flight_task task = FLIGHT_NOTHING;
	u64 now = monotonic_ns();

	pthread_mutex_lock(&mutex);
	if (!flight.is_on) {
		task = FLIGHT_OVER;
	} else if (!unlink(PATH_OF(FLIGHT_ASK_LAST).text)) {
		flight.is_ending = true;
		task = FLIGHT_DELIVER;
	} else if (!unlink(PATH_OF(FLIGHT_ASK).text)) {
		task = FLIGHT_DELIVER;
	} else if (now > flight.checked + CHECK_PERIOD) {
		bool is_due = now >
			      flight.trailer.last.time +
				      FLIGHT_PERIOD_SECONDS * NSEC_PER_SEC;

		flight.checked = now;
		task = is_due || flight.is_ending ? FLIGHT_DELIVER :
						    FLIGHT_CHECK;
	}
	pthread_mutex_unlock(&mutex);
	return task;
}

static void check_for_harm(JNIEnv *jni)
{
	if (!flight.is_in_the_way && recorder_has_one_in_memory(jni)) {
		flight.is_in_the_way = true;
		session_remark(
			"it began a flight recording with disk=false, which LOST ITS FIRST EVENTS to jitprof's; give that recording disk=true");
	}
	if (!flight.has_overruled_network &&
	    recorder_has_overruled_network(jni)) {
		flight.has_overruled_network = true;
		session_remark(
			"it set java.net.preferIPv4Stack while it ran, which may have HAD NO EFFECT under -e jit or -e lock; give that property with -D");
	}
}

/* The clocks are read first, so that the delivery has all events from before its time. */
void flight_work(JNIEnv *jni, enum flight_task task)
{
	struct path draft = PATH_OF(DRAFT_OF_DUMP);
	struct flight_moment now;

	check_for_harm(jni);
	if (flight.topics.parks)
		thinning_check(jni);
	if (task == FLIGHT_CHECK && !flight.is_in_the_way)
		return;

	now = read_clocks(jni);
	create_draft(draft.text);
	/* While the JVM exits, the dump fails, and flight_deliver_at_exit() has the events. */
	if (!recorder_dump(jni, draft.text))
		return;
	if (flight.is_ending || flight.is_in_the_way)
		recorder_stop(jni);
	deliver(draft.text, now, flight.is_ending ? FLIGHT_IS_LAST : 0);
	if (flight.is_in_the_way)
		refuse(RECORDER_WHY_NOT_IN_MEMORY);
}

/* Runtime.halt() runs no shutdown hook, and leaves the file empty. */
void flight_deliver_at_exit(JNIEnv *jni)
{
	struct path draft = PATH_OF(DRAFT_OF_EXIT);
	struct stat st;

	if (stat(draft.text, &st) || !st.st_size)
		return;
	check_for_harm(jni);
	deliver(draft.text, read_clocks(jni), FLIGHT_IS_LAST);
}

void flight_end(JNIEnv *jni)
{
	pthread_mutex_lock(&mutex);
	flight.is_on = false;
	pthread_mutex_unlock(&mutex);
	recorder_stop(jni);

	unlink(PATH_OF(DRAFT_OF_DUMP).text);
	unlink(PATH_OF(DRAFT_OF_EXIT).text);
	unlink(PATH_OF(FLIGHT_ASK).text);
	unlink(PATH_OF(FLIGHT_ASK_LAST).text);
	for (u32 i = 0; i < flight.delivered; i++)
		unlink(PATH_OF(FLIGHT_DELIVERY, i).text);
	close(flight.dir);
}
