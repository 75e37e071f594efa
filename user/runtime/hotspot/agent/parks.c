// SPDX-License-Identifier: MIT
/*
 * The flight recorder tells of a park only once the park has ended, which in a hang it never does. So the agent
 * looks at the threads at every tick. A thread that is parked on a lock at two ticks, and has used no CPU time
 * between them, has waited throughout.
 */

#include <stdlib.h>

#include "base/clock.h"
#include "runtime/hotspot/agent/agent.h"
#include "runtime/hotspot/agent/calls.h"

struct parked {
	u64 java_id;
	jlong cpu_time;
	u64 since; /* the first tick at which the thread had that CPU time */
	u64 until; /* the last */
	bool is_logged;
};

/* A virtual thread that is pinned parks on its carrier. Any other thread is its own. */
struct waiter {
	jthread thread;
	jthread carrier;
};

struct survey {
	struct parked *threads;
	size_t count;
	size_t room;
};

/* Set up before any event needs them */
static jfieldID blocker_field;
static jclass lock_classes[2];

/* Only the agent's own thread uses these. @last is sorted by id. */
static struct survey last, current;

void parks_init(JNIEnv *jni)
{
	static const char *const names[ARRAY_SIZE(lock_classes)] = {
		"java/util/concurrent/locks/AbstractOwnableSynchronizer",
		"java/util/concurrent/locks/StampedLock",
	};
	static const jvmtiCapabilities timing = { .can_get_thread_cpu_time =
							  1 };
	jclass type;

	if (blocker_field)
		return;
	(*jvmti)->AddCapabilities(jvmti, &timing);
	begin_calls(jni);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		type = find_class(jni, names[i]);
		lock_classes[i] = type ? (*jni)->NewGlobalRef(jni, type) : NULL;
	}
	type = find_class(jni, "java/lang/Thread");
	blocker_field =
		type ? (*jni)->GetFieldID(jni, type, "parkBlocker", OBJECT) :
		       NULL;
	end_calls(jni);
}

jobject parks_lock_of(JNIEnv *jni, jthread thread)
{
	jobject blocker =
		blocker_field ?
			(*jni)->GetObjectField(jni, thread, blocker_field) :
			NULL;

	for (size_t i = 0; blocker && i < ARRAY_SIZE(lock_classes); i++) {
		if ((*jni)->IsInstanceOf(jni, blocker, lock_classes[i]))
			return blocker;
	}
	return NULL;
}

static int compare_ids(const void *left, const void *right)
{
	const struct parked *a = left, *b = right;

	return (a->java_id > b->java_id) - (a->java_id < b->java_id);
}

static struct parked *find_last(const struct parked *key)
{
	return last.count ? bsearch(key, last.threads, last.count, sizeof(*key),
				    compare_ids) :
			    NULL;
}

/* Returns -1 unless the thread is parked. */
static jlong cpu_time_if_parked(struct waiter waiter)
{
	jlong time;

	if (!thread_has_state(waiter.thread, JVMTI_THREAD_STATE_PARKED) ||
	    (*jvmti)->GetThreadCpuTime(jvmti, waiter.carrier, &time))
		return -1;
	return time;
}

/* Returns false if the thread has run before its stack was taken. */
static bool log_park(JNIEnv *jni, struct waiter waiter,
		     const struct parked *parked)
{
	jobject lock = parks_lock_of(jni, waiter.thread);
	struct runtime_sample_record *sample = samples_take(
		(struct runtime_sample_record){
			.record.time = parked->since,
			.tid = thread_tid(jni, waiter.carrier),
			.kind = SAMPLE_PARK,
			.key = parked->java_id,
			.amount = TIME_NEVER,
			.lock.timeout = SAMPLE_NO_TIMEOUT },
		waiter.thread);

	if (!lock || cpu_time_if_parked(waiter) != parked->cpu_time) {
		free(sample);
		return false;
	}
	samples_log(sample, (*jni)->GetObjectClass(jni, lock));
	return true;
}

static bool make_room(struct survey *survey)
{
	size_t room = 2 * survey->count + 16;
	void *threads;

	if (survey->count < survey->room)
		return true;
	threads = reallocarray(survey->threads, room, sizeof(*survey->threads));
	if (threads)
		*survey = (struct survey){ threads, survey->count, room };
	return threads;
}

/* A wait that goes on moves from @last to @current. */
static void look_at(JNIEnv *jni, jthread thread)
{
	struct waiter waiter = { virtual_thread_on(thread) ?: thread, thread };
	struct parked parked, *before;

	if (!parks_lock_of(jni, waiter.thread) || !make_room(&current))
		return;
	parked = (struct parked){ thread_java_id(jni, waiter.thread),
				  cpu_time_if_parked(waiter) };
	if (parked.cpu_time < 0)
		return;
	parked.since = monotonic_ns();
	parked.until = parked.since;

	before = find_last(&parked);
	if (before && before->cpu_time == parked.cpu_time) {
		parked.since = before->since;
		parked.is_logged = before->is_logged ||
				   log_park(jni, waiter, &parked);
		before->is_logged = false;
	}
	current.threads[current.count++] = parked;
}

void parks_survey(JNIEnv *jni)
{
	struct survey ended = last;

	threads_for_each(jni, look_at);
	for (size_t i = 0; i < ended.count; i++) {
		if (ended.threads[i].is_logged)
			samples_end(SAMPLE_PARK, ended.threads[i].java_id,
				    ended.threads[i].until, 0);
	}
	if (current.count)
		qsort(current.threads, current.count, sizeof(*current.threads),
		      compare_ids);
	last = current;
	current = (struct survey){ ended.threads, 0, ended.room };
}

void parks_end(void)
{
	free(last.threads);
	free(current.threads);
	last = (struct survey){ 0 };
	current = last;
}
