// SPDX-License-Identifier: MIT
/*
 * The entry points of libjitprof-jvm.so, and the start and stop of a session. The library and its
 * JVMTI environment stay for the JVM's life, and serve one recording after another.
 */

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#include "runtime/hotspot/agent/agent.h"
#include "runtime/hotspot/agent/session.h"

#define FLIGHT_POLL_US 50000

jvmtiEnv *jvmti;
static JavaVM *vm;
static struct options options;

static const jvmtiEvent usual_events[] = {
	JVMTI_EVENT_COMPILED_METHOD_UNLOAD,
	JVMTI_EVENT_COMPILED_METHOD_LOAD,
	JVMTI_EVENT_DYNAMIC_CODE_GENERATED,
	JVMTI_EVENT_THREAD_START,
	JVMTI_EVENT_THREAD_END,
	JVMTI_EVENT_VM_DEATH,
};

static void switch_event(jvmtiEvent event, jvmtiEventMode mode)
{
	(*jvmti)->SetEventNotificationMode(jvmti, mode, event, NULL);
}

static void switch_usual(jvmtiEventMode mode)
{
	for (size_t i = 0; i < ARRAY_SIZE(usual_events); i++)
		switch_event(usual_events[i], mode);
}

static const char *why_no_allocations(void)
{
	jint version = 0;

	(*jvmti)->GetVersionNumber(jvmti, &version);
	return version < JVMTI_VERSION_11 ?
		       "it cannot sample allocations; that needs JDK 11 or later" :
		       "it does not let the agent sample allocations; stop any other agent that samples them";
}

/* Only one agent at a time may sample allocations, so the capability is released at the end. */
static void switch_alloc(jvmtiEventMode mode)
{
	static const jvmtiCapabilities sampling = {
		.can_generate_sampled_object_alloc_events = 1
	};

	if (mode == JVMTI_ENABLE &&
	    (*jvmti)->AddCapabilities(jvmti, &sampling)) {
		session_remark(why_no_allocations());
		return;
	}
	if (mode == JVMTI_ENABLE)
		(*jvmti)->SetHeapSamplingInterval(jvmti,
						  options.alloc_interval);
	switch_event(JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, mode);
	if (mode == JVMTI_DISABLE)
		(*jvmti)->RelinquishCapabilities(jvmti, &sampling);
}

static void switch_locks(jvmtiEventMode mode)
{
	static const jvmtiCapabilities monitors = {
		.can_generate_monitor_events = 1
	};

	if ((*jvmti)->AddCapabilities(jvmti, &monitors))
		session_remark("it does not report contended monitors");
	switch_event(JVMTI_EVENT_MONITOR_CONTENDED_ENTERED, mode);
	switch_event(JVMTI_EVENT_MONITOR_CONTENDED_ENTER, mode);
}

static void switch_asked_for(jvmtiEventMode mode)
{
	if (options.alloc_interval)
		switch_alloc(mode);
	if (options.locks)
		switch_locks(mode);
}

static void stop(JNIEnv *jni)
{
	if (options.runtime_events)
		flight_end(jni);
	switch_asked_for(JVMTI_DISABLE);
	switch_usual(JVMTI_DISABLE);
}

/* A thread in the group "main" would count in the program's Thread.activeCount(). */
static jthreadGroup system_group;

static void find_system_group(JNIEnv *jni)
{
	jthreadGroup *groups;
	jint count;

	if (system_group ||
	    (*jvmti)->GetTopThreadGroups(jvmti, &count, &groups))
		return;
	system_group = (*jni)->NewGlobalRef(jni, groups[0]);
	(*jvmti)->Deallocate(jvmti, (unsigned char *)groups);
}

/* Returns NULL if the JVM is exiting. */
static JNIEnv *enter_jvm(void)
{
	JavaVMAttachArgs arguments = { JNI_VERSION_1_6, "jitprof",
				       system_group };
	void *jni;

	return (*vm)->AttachCurrentThreadAsDaemon(vm, &jni, &arguments) ? NULL :
									  jni;
}

static void *begin_flight(void *unused)
{
	JNIEnv *jni = enter_jvm();

	if (jni) {
		flight_begin(jni, options.dir);
		(*vm)->DetachCurrentThread(vm);
	}
	return NULL;
}

/* The flight recorder's threads join the group of the thread that starts it. */
static void begin_flight_in_system_group(JNIEnv *jni)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, begin_flight, NULL))
		flight_begin(jni, options.dir);
	else
		pthread_join(thread, NULL);
}

static void deliver_while_wanted(void)
{
	while (!session_reader_is_gone()) {
		enum flight_task task = flight_next_task();
		JNIEnv *jni;

		if (task == FLIGHT_OVER)
			return;
		jni = task == FLIGHT_NOTHING ? NULL : enter_jvm();
		if (jni) {
			flight_work(jni, task);
			(*vm)->DetachCurrentThread(vm);
		}
		usleep(FLIGHT_POLL_US);
	}
}

/*
 * This thread attaches to the JVM only for moments, so the program does not see the thread.
 */
static void *stop_with_reader(void *unused)
{
	JNIEnv *jni;

	pthread_setname_np(pthread_self(), "jitprof");
	if (options.runtime_events)
		deliver_while_wanted();
	session_wait();
	jni = enter_jvm();
	if (jni) {
		stop(jni);
		(*vm)->DetachCurrentThread(vm);
	}
	overtaking_forget();
	session_close();
	return NULL;
}

static int watch_reader(void)
{
	sigset_t all, usual;
	pthread_t thread;
	int err;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &usual);
	err = pthread_create(&thread, NULL, stop_with_reader, NULL);
	pthread_sigmask(SIG_SETMASK, &usual, NULL);
	return -(err ?: pthread_detach(thread));
}

/*
 * Events are enabled before the existing threads and code are listed, so that nothing is missed in
 * between.
 */
static int start(JNIEnv *jni)
{
	int err;

	self_open();
	threads_init(jni);
	events_forget_methods();
	code_logs_placements = options.runtime_events;
	switch_usual(JVMTI_ENABLE);
	threads_list(jni);
	code_replay();
	find_system_group(jni);
	if (options.runtime_events)
		begin_flight_in_system_group(jni);
	switch_asked_for(JVMTI_ENABLE);

	err = options.dir ? watch_reader() : 0;
	if (err) {
		stop(jni);
		session_close();
	}
	return err;
}

static void JNICALL on_init(jvmtiEnv *env, JNIEnv *jni, jthread thread)
{
	start(jni);
}

/* The threads are listed again, since they may have been renamed. */
static void JNICALL on_death(jvmtiEnv *env, JNIEnv *jni)
{
	threads_list(jni);
	if (options.runtime_events)
		flight_deliver_at_exit(jni);
}

static int connect_to(JavaVM *java_vm)
{
	static const jvmtiCapabilities needed = {
		.can_generate_compiled_method_load_events = 1,
		.can_get_line_numbers = 1,
		.can_get_source_file_name = 1,
	};
	static const jvmtiEventCallbacks callbacks = {
		.VMInit = on_init,
		.VMDeath = on_death,
		.ThreadStart = on_thread,
		.ThreadEnd = on_thread,
		.CompiledMethodLoad = on_method_load,
		.CompiledMethodUnload = on_method_unload,
		.DynamicCodeGenerated = on_stub,
		.SampledObjectAlloc = on_allocation,
		.MonitorContendedEnter = on_blocked,
		.MonitorContendedEntered = on_entered,
	};

	vm = java_vm;
	if ((!jvmti && (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2)) ||
	    (*jvmti)->AddCapabilities(jvmti, &needed) ||
	    (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof(callbacks)))
		return -EOPNOTSUPP;
	return 0;
}

static int prepare(JavaVM *java_vm, const char *text)
{
	struct options given;
	int err = connect_to(java_vm) ?: session_open(text, &given);

	if (!err)
		options = given;
	return err;
}

/* Returning an error would end the JVM, so after a failure the JVM runs on without the agent. */
JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *java_vm, char *text, void *reserved)
{
	if (!prepare(java_vm, text))
		switch_event(JVMTI_EVENT_VM_INIT, JVMTI_ENABLE);
	return JNI_OK;
}

/* Returns an errno, which the JVM passes on to the reader. */
JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM *java_vm, char *text,
				      void *reserved)
{
	JNIEnv *jni;
	int err;

	if ((*java_vm)->GetEnv(java_vm, (void **)&jni, JNI_VERSION_1_6))
		return EOPNOTSUPP;
	err = prepare(java_vm, text) ?: start(jni);
	/*
	 * Once any agent arrives, HotSpot notifies JVMTI of each switch of virtual threads, and
	 * never stops.
	 */
	if (!err && threads_include_virtual())
		session_remark(
			"its virtual threads will switch more slowly until it is restarted, as after any agent's attach; --no-switch attaches none");
	return -err;
}
