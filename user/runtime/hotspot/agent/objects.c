// SPDX-License-Identifier: MIT
/*
 * Sampled allocations, and which of those objects stay alive. The agent forces no collection. An object that
 * has not been collected may just not have been examined yet, so each gets a canary: an object that is
 * allocated right after it, and that nothing refers to. Once the canary has gone, a collection has come by.
 */

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "runtime/hotspot/agent/agent.h"
#include "runtime/hotspot/agent/session.h"

#define WATCHED_MAX (1U << 20)
/* Looking at objects that are still alive takes at most one part in this many of the time. */
#define TIME_PARTS 200
/* Logging a death costs about as much as looking at this many objects. */
#define DEATH_COST 100ULL
#define SWEEP_PATIENCE_US 1000
#define SWEEP_ATTEMPTS 1000
/* Before this release, to ask JNI about a weak reference keeps its object alive through a concurrent marking. */
#define RELEASE_WITH_PEEKING 17

struct watched {
	struct watched *next;
	jweak object;
	jweak canary; /* NULL once it has been collected */
	u64 key;
	u64 time;
};

static const jvmtiCapabilities sampling = {
	.can_generate_sampled_object_alloc_events = 1
};

/* Set up before the event is switched on */
static int sampling_interval;

/* Guards the next four. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static bool is_watching;
static struct watched *arrivals;
static u32 nr_watched;
static bool is_sweeping;

/* These belong to the thread that has set @is_sweeping. */
static struct watched *kept;
static u64 next_sweep;

static u64 last_key;

static const char *why_no_allocations(void)
{
	jint version = 0;

	(*jvmti)->GetVersionNumber(jvmti, &version);
	return version < JVMTI_VERSION_11 ?
		       "it cannot sample allocations; that needs JDK 11 or later" :
		       "it does not let the agent sample allocations; stop any other agent that samples them";
}

const char *objects_begin(int interval, bool watches)
{
	if ((*jvmti)->AddCapabilities(jvmti, &sampling))
		return why_no_allocations();
	pthread_mutex_lock(&mutex);
	is_watching = watches;
	pthread_mutex_unlock(&mutex);
	sampling_interval = interval;
	(*jvmti)->SetHeapSamplingInterval(jvmti, interval);
	switch_event(JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, JVMTI_ENABLE);
	return NULL;
}

static void destroy_watched(JNIEnv *jni, struct watched *watched)
{
	if (watched->object)
		(*jni)->DeleteWeakGlobalRef(jni, watched->object);
	if (watched->canary)
		(*jni)->DeleteWeakGlobalRef(jni, watched->canary);
	free(watched);
}

/* The JVM samples no allocation of the callback itself. */
static jweak make_canary(JNIEnv *jni)
{
	jobject canary = (*jni)->NewByteArray(jni, 0);
	jweak weak = canary ? (*jni)->NewWeakGlobalRef(jni, canary) : NULL;

	if (!weak)
		(*jni)->ExceptionClear(jni);
	(*jni)->DeleteLocalRef(jni, canary);
	return weak;
}

static bool admit(struct watched *watched)
{
	bool is_admitted;

	pthread_mutex_lock(&mutex);
	is_admitted = is_watching && nr_watched < WATCHED_MAX;
	if (is_admitted) {
		watched->next = arrivals;
		arrivals = watched;
		nr_watched++;
	}
	pthread_mutex_unlock(&mutex);
	return is_admitted;
}

/* Returns the key under which the object's death will be logged, or 0. */
static u64 watch(JNIEnv *jni, jobject object, u64 time)
{
	struct watched *watched = calloc(1, sizeof(*watched));
	u64 key = __atomic_add_fetch(&last_key, 1, __ATOMIC_RELAXED);

	if (watched)
		*watched = (struct watched){ .canary = make_canary(jni),
					     key,
					     time };
	if (watched && watched->canary)
		watched->object = (*jni)->NewWeakGlobalRef(jni, object);
	if (watched && watched->canary && !watched->object)
		(*jni)->ExceptionClear(jni);
	if (watched && watched->object && admit(watched))
		return key;
	if (watched)
		destroy_watched(jni, watched);
	session_lose(AGENT_LOST);
	return 0;
}

/* The callback's own reference keeps the object alive until its sample has been logged. */
void JNICALL on_allocation(jvmtiEnv *env, JNIEnv *jni, jthread thread,
			   jobject object, jclass type, jlong size)
{
	struct runtime_sample_record head = { .record.time = monotonic_ns(),
					      .tid = gettid(),
					      .kind = SAMPLE_ALLOCATION,
					      .amount = size,
					      .interval = sampling_interval };

	if (__atomic_load_n(&is_watching, __ATOMIC_RELAXED))
		head.key = watch(jni, object, head.record.time);
	samples_log(samples_take(head, NULL), type);
}

/* A weak reference is the address of a slot, with a tag in its lowest bits. A collection empties the slot. */
static bool is_collected(JNIEnv *jni, jweak reference)
{
	if (self_tables()->release >= RELEASE_WITH_PEEKING)
		return (*jni)->IsSameObject(jni, reference, NULL);
	return !__atomic_load_n((uintptr_t *)((uintptr_t)reference & ~3UL),
				__ATOMIC_RELAXED);
}

/* Returns false if another thread sweeps. Otherwise moves the arrivals to @kept. */
static bool try_to_sweep(void)
{
	struct watched *list = NULL;
	bool is_free;

	pthread_mutex_lock(&mutex);
	is_free = !is_sweeping;
	if (is_free) {
		list = arrivals;
		arrivals = NULL;
		is_sweeping = true;
	}
	pthread_mutex_unlock(&mutex);

	for (struct watched *next; list; list = next) {
		next = list->next;
		list->next = kept;
		kept = list;
	}
	return is_free;
}

/* The JVM's exit can overtake a sweep, and a debugger can suspend the sweeping thread. */
static bool begin_sweep(void)
{
	for (int i = 0; i < SWEEP_ATTEMPTS; i++) {
		if (try_to_sweep())
			return true;
		usleep(SWEEP_PATIENCE_US);
	}
	return false;
}

static void end_sweep(u32 removed)
{
	pthread_mutex_lock(&mutex);
	nr_watched -= removed;
	is_sweeping = false;
	pthread_mutex_unlock(&mutex);
}

/* Returns the time of the latest object whose canary has gone since the last sweep, or 0. */
static u64 find_examined(JNIEnv *jni)
{
	u64 latest = 0;

	for (struct watched *each = kept; each; each = each->next) {
		if (!each->canary || !is_collected(jni, each->canary))
			continue;
		(*jni)->DeleteWeakGlobalRef(jni, each->canary);
		each->canary = NULL;
		latest = each->time > latest ? each->time : latest;
	}
	return latest;
}

static u32 remove_collected(JNIEnv *jni, u64 time, u32 *alive)
{
	u32 removed = 0;

	for (struct watched **link = &kept, *each; (each = *link);) {
		if (!is_collected(jni, each->object)) {
			link = &each->next;
			++*alive;
			continue;
		}
		samples_end(SAMPLE_ALLOCATION, each->key, time, 0);
		*link = each->next;
		destroy_watched(jni, each);
		removed++;
	}
	return removed;
}

/* The deaths come first, so that a log that breaks off shows no garbage as examined. */
void objects_sweep(JNIEnv *jni, bool is_last)
{
	struct runtime_sample_record examined = { { AGENT_SAMPLE },
						  .kind = SAMPLE_EXAMINED };
	u64 start = clock_ns(CLOCK_THREAD_CPUTIME_ID), latest, now;
	u32 removed, alive = 0;

	if (!begin_sweep())
		return;
	now = monotonic_ns();
	if (!is_last && now < next_sweep) {
		end_sweep(0);
		return;
	}
	latest = find_examined(jni);
	removed = remove_collected(jni, now, &alive);
	examined.record.time = now;
	examined.amount = now - latest;
	if (latest)
		session_log(&examined, sizeof(examined), "", NULL);
	next_sweep = now + (clock_ns(CLOCK_THREAD_CPUTIME_ID) - start) *
				   TIME_PARTS /
				   (alive + removed * DEATH_COST + 1) * alive;
	end_sweep(removed);
}

/* Only one agent at a time may sample allocations, so the capability is released. */
void objects_end(JNIEnv *jni)
{
	u32 removed = 0;

	switch_event(JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, JVMTI_DISABLE);
	(*jvmti)->RelinquishCapabilities(jvmti, &sampling);
	pthread_mutex_lock(&mutex);
	is_watching = false;
	pthread_mutex_unlock(&mutex);

	if (!begin_sweep())
		return;
	for (struct watched *next; kept; kept = next, removed++) {
		next = kept->next;
		destroy_watched(jni, kept);
	}
	end_sweep(removed);
}
