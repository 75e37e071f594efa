// SPDX-License-Identifier: MIT
/* Waits for monitors. A virtual thread may change its carrier meanwhile, so the key is the thread's Java id. */

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "runtime/hotspot/agent/agent.h"
#include "runtime/hotspot/vm/objects.h"
#include "runtime/hotspot/vm/threads.h"

#define SIGNATURE_MAX 1024
/* Searching for owners takes at most one part in this many of the time, after a first stretch. */
#define TIME_PARTS 200
#define FIRST_SEARCHES (5 * NSEC_PER_MSEC)
#define SURVEY_TIME (200 * NSEC_PER_MSEC)
#define SURVEYED_BITS 6

/* Set up before the events are switched on */
static struct hotspot_objects objects;
static u64
	jni_offset; /* of a thread's JNIEnv in HotSpot's struct for the thread */

/* The time at which the searches so far will have been paid for. A lost update only allows a search more. */
static u64 searches_paid;

/* Only monitors_begin() uses these. Many threads may wait for one monitor. */
static struct sampled_lock surveyed[1 << SURVEYED_BITS];
static u64 survey_end;

/* JVMTI would stop all threads to tell a monitor's owner. */
static struct sampled_lock describe_monitor(u64 monitor, u64 waiter,
					    bool may_search)
{
	const struct hotspot *vm = self_tables();
	struct monitor_owner owner =
		hotspot_monitor_owner(vm, monitor, waiter, may_search);

	return (struct sampled_lock){
		monitor, .owner_id = owner.java_id,
		.owner_tid = hotspot_tid_of(vm, owner.thread)
	};
}

/* A search of thousands of threads takes longer than most waits do. */
static struct sampled_lock describe_own_wait(u64 self, u64 now)
{
	u64 monitor = hotspot_field(self_tables(), self, HS_THREAD_ENTERS);
	struct sampled_lock lock = describe_monitor(monitor, self, false);
	u64 paid = __atomic_load_n(&searches_paid, __ATOMIC_RELAXED);
	u64 start;

	if (lock.owner_id || lock.owner_tid ||
	    paid > now + FIRST_SEARCHES * TIME_PARTS)
		return lock;
	start = clock_ns(CLOCK_THREAD_CPUTIME_ID);
	lock = describe_monitor(monitor, self, true);
	__atomic_store_n(&searches_paid,
			 (paid > now ? paid : now) +
				 (clock_ns(CLOCK_THREAD_CPUTIME_ID) - start) *
					 TIME_PARTS,
			 __ATOMIC_RELAXED);
	return lock;
}

static struct sampled_lock describe_found_wait(u64 waiter, u64 now)
{
	u64 monitor = hotspot_field(self_tables(), waiter, HS_THREAD_ENTERS);
	struct sampled_lock *lock = &surveyed[monitor * 0x9e3779b97f4a7c15ULL >>
					      (64 - SURVEYED_BITS)];

	if (lock->address != monitor)
		*lock = describe_monitor(monitor, waiter, now < survey_end);
	return *lock;
}

static struct runtime_sample_record wait_of(JNIEnv *jni, jthread thread,
					    u32 tid)
{
	return (struct runtime_sample_record){
		.record.time = monotonic_ns(),
		.tid = tid,
		.kind = SAMPLE_MONITOR,
		.key = thread_java_id(jni, thread),
		.amount = TIME_NEVER,
	};
}

/* The stack is taken now, when the thread has to wait anyway. */
void JNICALL on_blocked(jvmtiEnv *env, JNIEnv *jni, jthread thread,
			jobject object)
{
	struct runtime_sample_record wait = wait_of(jni, thread, gettid());

	wait.lock = describe_own_wait((uintptr_t)jni - jni_offset,
				      wait.record.time);
	samples_log(samples_take(wait, NULL),
		    (*jni)->GetObjectClass(jni, object));
}

void JNICALL on_entered(jvmtiEnv *env, JNIEnv *jni, jthread thread,
			jobject object)
{
	samples_end(SAMPLE_MONITOR, thread_java_id(jni, thread), monotonic_ns(),
		    0);
}

/*
 * A thread that still waits for its monitor after the sample's time will call on_entered() after that time. Before
 * JDK 24, a virtual thread waits on its carrier.
 */
static void log_if_blocked(JNIEnv *jni, jthread carrier)
{
	jthread thread = virtual_thread_on(carrier) ?: carrier;
	struct runtime_sample_record wait =
		wait_of(jni, thread, thread_tid(jni, carrier));
	struct runtime_sample_record *sample;
	u64 native = thread_native(jni, carrier);
	char signature[SIGNATURE_MAX];

	if (!thread_has_state(thread,
			      JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER))
		return;
	wait.lock = describe_found_wait(native, wait.record.time);
	if (!wait.lock.address)
		return;
	hotspot_monitor_class(&objects, wait.lock.address, signature,
			      sizeof(signature));
	sample = samples_take(wait, thread);
	if (hotspot_field(self_tables(), native, HS_THREAD_ENTERS) ==
		    wait.lock.address &&
	    thread_native(jni, carrier))
		samples_log_named(sample, signature);
	else
		free(sample);
}

static void switch_events(jvmtiEventMode mode)
{
	switch_event(JVMTI_EVENT_MONITOR_CONTENDED_ENTERED, mode);
	switch_event(JVMTI_EVENT_MONITOR_CONTENDED_ENTER, mode);
}

bool monitors_begin(JNIEnv *jni)
{
	static const jvmtiCapabilities monitors = {
		.can_generate_monitor_events = 1
	};
	jthread self;

	if ((*jvmti)->AddCapabilities(jvmti, &monitors) ||
	    (*jvmti)->GetCurrentThread(jvmti, &self))
		return false;
	if (!objects.vm) {
		objects = hotspot_objects_of(self_tables());
		jni_offset = (uintptr_t)jni - thread_native(jni, self);
	}
	(*jni)->DeleteLocalRef(jni, self);
	switch_events(JVMTI_ENABLE);
	memset(surveyed, 0, sizeof(surveyed));
	survey_end = monotonic_ns() + SURVEY_TIME;
	threads_for_each(jni, log_if_blocked);
	return true;
}

void monitors_end(void)
{
	switch_events(JVMTI_DISABLE);
}
