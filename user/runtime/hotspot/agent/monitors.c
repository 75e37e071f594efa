// SPDX-License-Identifier: MIT
/* Waits for monitors. A virtual thread may change its carrier meanwhile, so the key is the thread's Java id. */

#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "runtime/hotspot/agent/agent.h"
#include "runtime/hotspot/vm/objects.h"
#include "runtime/hotspot/vm/threads.h"

#define SIGNATURE_MAX 1024

/* Set up before the events are switched on */
static struct hotspot_objects objects;
static u64
	jni_offset; /* of a thread's JNIEnv in HotSpot's struct for the thread */

/* JVMTI would stop all threads to tell a monitor's owner. */
static struct sampled_lock describe_monitor(u64 waiter)
{
	const struct hotspot *vm = self_tables();
	u64 monitor = hotspot_field(vm, waiter, HS_THREAD_ENTERS);
	struct monitor_owner owner = hotspot_monitor_owner(vm, monitor, waiter);

	return (struct sampled_lock){
		monitor, .owner_id = owner.java_id,
		.owner_tid = hotspot_tid_of(vm, owner.thread)
	};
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

	wait.lock = describe_monitor((uintptr_t)jni - jni_offset);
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
 * A thread that still waits for its monitor after the sample's time will call on_entered() after that time.
 */
static void log_if_blocked(JNIEnv *jni, jthread thread)
{
	struct runtime_sample_record wait =
		wait_of(jni, thread, thread_tid(jni, thread));
	struct runtime_sample_record *sample;
	u64 native = thread_native(jni, thread);
	char signature[SIGNATURE_MAX];
	jint state;

	if ((*jvmti)->GetThreadState(jvmti, thread, &state) ||
	    !(state & JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER))
		return;
	wait.lock = describe_monitor(native);
	if (!wait.lock.address)
		return;
	hotspot_monitor_class(&objects, wait.lock.address, signature,
			      sizeof(signature));
	sample = samples_take(wait, thread);
	if (hotspot_field(self_tables(), native, HS_THREAD_ENTERS) ==
		    wait.lock.address &&
	    thread_native(jni, thread))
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
	threads_for_each(jni, log_if_blocked);
	return true;
}

void monitors_end(void)
{
	switch_events(JVMTI_DISABLE);
}
