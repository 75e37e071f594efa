// SPDX-License-Identifier: MIT
/*
 * The waits of virtual threads. One that waits leaves its carrier, which goes on with other work, so the kernel
 * sees no wait. HotSpot tells of leaving and returning through two extensions of JVMTI.
 */

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "runtime/hotspot/agent/agent.h"
#include "runtime/hotspot/agent/calls.h"
#include "runtime/hotspot/agent/session.h"

/* JDK 21 has added the capability can_support_virtual_threads, after those that older headers have. */
#define CAPABILITY_BIT 44
#define MOUNT_EVENT "com.sun.hotspot.events.VirtualThreadMount"
#define UNMOUNT_EVENT "com.sun.hotspot.events.VirtualThreadUnmount"
#define MOUNTED_FUNCTION "com.sun.hotspot.functions.GetVirtualThread"
#define STREAM "Ljava/util/stream/Stream;"
#define SURVEYED_MAX 100000

/* Set up before the events are switched on */
static bool takes_all_waits, takes_locks;
static jvmtiExtensionFunction get_mounted;
static jint mount_event, unmount_event;

/* Only the agent's own thread uses these. */
static jclass virtual_class;
static jfieldID carrier_field;
static u32 nr_surveyed;

static jvmtiCapabilities capability(void)
{
	jvmtiCapabilities capabilities = { 0 };

	((u8 *)&capabilities)[CAPABILITY_BIT / 8] = 1 << CAPABILITY_BIT % 8;
	return capabilities;
}

/* Returns NULL if the wait is not wanted, and sets *@class for a wait that may be for a lock. */
static struct runtime_sample_record *take_wait(JNIEnv *jni, jthread thread,
					       u32 carrier, jclass *class)
{
	struct runtime_sample_record wait = {
		.record.time = monotonic_ns(),
		.tid = carrier,
		.kind = SAMPLE_UNMOUNT,
		.flags = carrier ? 0 : SAMPLE_VIRTUAL,
		.key = thread_java_id(jni, thread),
		.amount = TIME_NEVER,
		.lock.timeout = SAMPLE_NO_TIMEOUT
	};
	jobject lock = parks_lock_of(jni, thread);
	struct runtime_sample_record *sample;

	if (!lock && !takes_all_waits)
		return NULL;
	*class = lock ? (*jni)->GetObjectClass(jni, lock) : NULL;
	sample = samples_take(wait, thread);
	if (!sample)
		session_lose(AGENT_LOST);
	return sample;
}

static void JNICALL on_unmount(jvmtiEnv *env, ...)
{
	struct runtime_sample_record *sample;
	jclass class;
	va_list args;
	JNIEnv *jni;

	va_start(args, env);
	jni = va_arg(args, JNIEnv *);
	sample = take_wait(jni, va_arg(args, jthread), gettid(), &class);
	va_end(args);
	if (sample)
		samples_log(sample, class);
}

/* A thread has its lock as its blocker until it has been mounted again. */
static void JNICALL on_mount(jvmtiEnv *env, ...)
{
	jthread thread;
	va_list args;
	JNIEnv *jni;

	va_start(args, env);
	jni = va_arg(args, JNIEnv *);
	thread = va_arg(args, jthread);
	va_end(args);
	if (takes_all_waits || parks_lock_of(jni, thread))
		samples_end(SAMPLE_UNMOUNT, thread_java_id(jni, thread),
			    monotonic_ns(), 0);
}

/* A thread is unmounted a last time just before it ends. */
void JNICALL on_virtual_end(jvmtiEnv *env, JNIEnv *jni, jthread thread)
{
	samples_end(SAMPLE_UNMOUNT, thread_java_id(jni, thread), monotonic_ns(),
		    SAMPLE_VOID);
}

/* Frees what the descriptions of an extension's events and functions have in common. */
static void release_extension(char *id, char *description,
			      jvmtiParamInfo *params, jint nr_params)
{
	for (jint i = 0; i < nr_params; i++)
		release(params[i].name);
	release(params);
	release(description);
	release(id);
}

static bool find_events(void)
{
	jvmtiExtensionEventInfo *events;
	jint count;

	if ((*jvmti)->GetExtensionEvents(jvmti, &count, &events))
		return false;
	for (jint i = 0; i < count; i++) {
		if (!strcmp(events[i].id, MOUNT_EVENT))
			mount_event = events[i].extension_event_index;
		if (!strcmp(events[i].id, UNMOUNT_EVENT))
			unmount_event = events[i].extension_event_index;
		release_extension(events[i].id, events[i].short_description,
				  events[i].params, events[i].param_count);
	}
	release(events);
	return mount_event && unmount_event;
}

static void find_function(void)
{
	jvmtiExtensionFunctionInfo *functions;
	jint count;

	if ((*jvmti)->GetExtensionFunctions(jvmti, &count, &functions))
		return;
	for (jint i = 0; i < count; i++) {
		if (!strcmp(functions[i].id, MOUNTED_FUNCTION))
			get_mounted = functions[i].func;
		release(functions[i].errors);
		release_extension(functions[i].id,
				  functions[i].short_description,
				  functions[i].params,
				  functions[i].param_count);
	}
	release(functions);
}

jthread virtual_thread_on(jthread carrier)
{
	jthread thread;

	return get_mounted && !get_mounted(jvmti, carrier, &thread) ? thread :
								      NULL;
}

/* The ends of waits come first, so that none is missed. */
bool virtual_begin(u32 samples)
{
	jvmtiCapabilities capabilities = capability();

	if (!samples || !find_events() ||
	    (*jvmti)->AddCapabilities(jvmti, &capabilities))
		return false;
	find_function();
	takes_all_waits = samples & SAMPLED_WAITS;
	takes_locks = samples & SAMPLED_LOCK;
	(*jvmti)->SetExtensionEventCallback(jvmti, mount_event, on_mount);
	(*jvmti)->SetExtensionEventCallback(jvmti, unmount_event, on_unmount);
	if (takes_all_waits)
		switch_event(EVENT_VIRTUAL_THREAD_END, JVMTI_ENABLE);
	switch_event(mount_event, JVMTI_ENABLE);
	switch_event(unmount_event, JVMTI_ENABLE);
	return true;
}

void virtual_end(void)
{
	switch_event(unmount_event, JVMTI_DISABLE);
	switch_event(mount_event, JVMTI_DISABLE);
	switch_event(EVENT_VIRTUAL_THREAD_END, JVMTI_DISABLE);
}

/* To ask for the class by name would initialize it, which starts threads. */
bool virtual_threads_have_run(JNIEnv *jni)
{
	jint status = 0;
	jclass type;

	begin_calls(jni);
	type = call_class(jni, "java/lang/Class", "forName",
			  "(" STRING
			  "ZLjava/lang/ClassLoader;)Ljava/lang/Class;",
			  string(jni, "java.lang.VirtualThread"), JNI_FALSE,
			  NULL)
		       .l;
	if (!(*jni)->ExceptionCheck(jni))
		(*jvmti)->GetClassStatus(jvmti, type, &status);
	return end_calls(jni) && status & JVMTI_CLASS_STATUS_INITIALIZED;
}

static bool is_unmounted(JNIEnv *jni, jthread thread)
{
	return !(*jni)->GetObjectField(jni, thread, carrier_field) &&
	       thread_has_state(thread, JVMTI_THREAD_STATE_ALIVE);
}

static bool is_blocked(jthread thread)
{
	return thread_has_state(thread,
				JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER);
}

/*
 * From JDK 24 on, a thread leaves its carrier to wait for a monitor too. It will call on_entered(), unless it
 * is in the native method of Object.wait(). The monitor is unknown.
 */
static void log_if_blocked(JNIEnv *jni, jthread thread)
{
	struct runtime_sample_record wait = { .record.time = monotonic_ns(),
					      .kind = SAMPLE_MONITOR,
					      .flags = SAMPLE_VIRTUAL,
					      .key = thread_java_id(jni,
								    thread),
					      .amount = TIME_NEVER };
	struct runtime_sample_record *sample =
		is_blocked(thread) ? samples_take(wait, thread) : NULL;

	if (sample && sample->depth &&
	    ((struct agent_frame *)sample->frames)->bytecode_index >= 0 &&
	    is_blocked(thread))
		samples_log_named(sample, "");
	else
		free(sample);
}

/*
 * A thread that is still unmounted after the sample's time will call on_mount() after that time. Returns true to
 * end the survey.
 */
static bool log_if_unmounted(JNIEnv *jni, jobject thread)
{
	struct runtime_sample_record *sample;
	jclass class;

	if (!(*jni)->IsInstanceOf(jni, thread, virtual_class) ||
	    !is_unmounted(jni, thread))
		return false;
	if (takes_locks)
		log_if_blocked(jni, thread);
	sample = take_wait(jni, thread, 0, &class);
	if (!sample)
		return false;
	if (sample->depth && is_unmounted(jni, thread) &&
	    (takes_all_waits || parks_lock_of(jni, thread)))
		samples_log(sample, class);
	else
		free(sample);
	return ++nr_surveyed == SURVEYED_MAX;
}

static jobjectArray array_of(JNIEnv *jni, jobject container, const char *method)
{
	return call(jni, call(jni, container, method, "()" STREAM).l, "toArray",
		    "()[" OBJECT)
		.l;
}

/* NOLINTNEXTLINE(misc-no-recursion): the containers are a shallow tree */
static bool survey_container(JNIEnv *jni, jobject container)
{
	return any_of(jni, array_of(jni, container, "threads"),
		      log_if_unmounted) ||
	       any_of(jni, array_of(jni, container, "children"),
		      survey_container);
}

/* JVMTI cannot list virtual threads, but the JDK keeps them in containers for its own thread dumps. */
void virtual_survey(JNIEnv *jni)
{
	nr_surveyed = 0;
	begin_calls(jni);
	virtual_class = find_class(jni, "java/lang/VirtualThread");
	carrier_field = virtual_class ?
				(*jni)->GetFieldID(jni, virtual_class,
						   "carrierThread",
						   "Ljava/lang/Thread;") :
				NULL;
	survey_container(jni,
			 call_class(jni, "jdk/internal/vm/ThreadContainers",
				    "root",
				    "()Ljdk/internal/vm/ThreadContainer;")
				 .l);
	if (!end_calls(jni) || nr_surveyed == SURVEYED_MAX)
		session_remark(
			"some of the virtual threads that waited at the start are MISSING, as they could not be listed or are more than 100,000");
}
