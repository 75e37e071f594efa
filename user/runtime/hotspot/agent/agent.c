// SPDX-License-Identifier: MIT
/*
 * The entry points of libjitprof-jvm.so, and the start and stop of a session. The library and its
 * JVMTI environment stay for the JVM's life, and serve one recording after another.
 */

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#include "base/clock.h"
#include "runtime/hotspot/agent/agent.h"
#include "runtime/hotspot/agent/session.h"

#define POLL_US 50000

jvmtiEnv *jvmti;
static JavaVM *vm;
static struct options options;
static bool follows_virtual_threads;
static bool
	finds_virtual_threads; /* some may have been unmounted before the session */

static const jvmtiEvent usual_events[] = {
	JVMTI_EVENT_COMPILED_METHOD_UNLOAD,
	JVMTI_EVENT_COMPILED_METHOD_LOAD,
	JVMTI_EVENT_DYNAMIC_CODE_GENERATED,
	JVMTI_EVENT_THREAD_START,
	JVMTI_EVENT_THREAD_END,
	JVMTI_EVENT_VM_DEATH,
};

static void switch_usual(jvmtiEventMode mode)
{
	for (size_t i = 0; i < ARRAY_SIZE(usual_events); i++)
		switch_event(usual_events[i], mode);
}

static bool has_flight(void)
{
	return options.runtime_events || options.samples & SAMPLED_LOCK;
}

static void begin_samples(JNIEnv *jni)
{
	struct runtime_sample_record source = { { AGENT_SAMPLE,
						  .time = monotonic_ns() },
						.kind = SAMPLE_SOURCE,
						.amount = options.samples };
	u32 of_objects = options.samples & (SAMPLED_ALLOC | SAMPLED_LIVE);
	const char *why_not = of_objects ?
				      objects_begin(options.alloc_interval,
						    of_objects & SAMPLED_LIVE) :
				      NULL;

	if (why_not)
		source.amount &= ~of_objects;
	if (options.samples & SAMPLED_LOCK)
		parks_init(jni);
	follows_virtual_threads =
		virtual_begin(options.samples & (SAMPLED_WAITS | SAMPLED_LOCK));
	if (options.samples & SAMPLED_LOCK && !monitors_begin(jni))
		session_remark("it does not report contended monitors");
	finds_virtual_threads = follows_virtual_threads &&
				virtual_threads_have_run(jni);
	session_log(&source, sizeof(source), why_not ?: "", NULL);
}

static void stop(JNIEnv *jni)
{
	if (has_flight())
		flight_end(jni);
	if (options.samples & (SAMPLED_ALLOC | SAMPLED_LIVE))
		objects_end(jni);
	if (follows_virtual_threads)
		virtual_end();
	monitors_end();
	parks_end();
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
		flight_begin(jni, &options);
		(*vm)->DetachCurrentThread(vm);
	}
	return NULL;
}

/* The flight recorder's threads join the group of the thread that starts it. */
static void begin_flight_in_system_group(JNIEnv *jni)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, begin_flight, NULL))
		flight_begin(jni, &options);
	else
		pthread_join(thread, NULL);
}

/* Returns false if no further work will come. @jni is NULL unless this thread stays attached. */
static bool work_on_flight(JNIEnv *jni)
{
	enum flight_task task = has_flight() ? flight_next_task() : FLIGHT_OVER;
	JNIEnv *own;

	if (task == FLIGHT_OVER || task == FLIGHT_NOTHING)
		return task != FLIGHT_OVER;
	own = jni ?: enter_jvm();
	if (own)
		flight_work(own, task);
	if (own && !jni)
		(*vm)->DetachCurrentThread(vm);
	return true;
}

static void tick(JNIEnv *jni)
{
	if (options.samples & SAMPLED_LOCK)
		parks_survey(jni);
	if (options.samples & SAMPLED_LIVE)
		objects_sweep(jni, false);
}

/* Each attach makes a new java.lang.Thread, so a thread that has work at every tick stays attached. */
static void work_while_wanted(void)
{
	bool ticks = options.samples & (SAMPLED_LOCK | SAMPLED_LIVE);
	JNIEnv *jni = ticks || finds_virtual_threads ? enter_jvm() : NULL;
	u64 next_tick = 0;

	if (jni && ticks) {
		tick(jni);
		next_tick = monotonic_ns() + AGENT_TICK_NS;
	}
	if (jni && finds_virtual_threads)
		virtual_survey(jni);
	if (jni && !ticks) {
		(*vm)->DetachCurrentThread(vm);
		jni = NULL;
	}
	while (!session_reader_is_gone() && (work_on_flight(jni) || jni)) {
		if (jni && monotonic_ns() >= next_tick) {
			tick(jni);
			next_tick = monotonic_ns() + AGENT_TICK_NS;
		}
		usleep(POLL_US);
	}
}

/* Unless it has work at every tick, this thread attaches only for moments, so that the program does not see it. */
static void *stop_with_reader(void *unused)
{
	JNIEnv *jni;

	pthread_setname_np(pthread_self(), "jitprof");
	work_while_wanted();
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
	samples_forget_methods();
	code_logs_placements = options.runtime_events;
	switch_usual(JVMTI_ENABLE);
	threads_list(jni);
	code_replay();
	find_system_group(jni);
	if (has_flight())
		begin_flight_in_system_group(jni);
	begin_samples(jni);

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
	if (options.samples & SAMPLED_LIVE)
		objects_sweep(jni, true);
	if (has_flight())
		flight_deliver_at_exit(jni);
}

static int connect_to(JavaVM *java_vm)
{
	static const jvmtiCapabilities needed = {
		.can_generate_compiled_method_load_events = 1,
		.can_get_line_numbers = 1,
		.can_get_source_file_name = 1,
	};
	union {
		jvmtiEventCallbacks named;
		void *by_number[EVENT_VIRTUAL_THREAD_END + 1 -
				JVMTI_MIN_EVENT_TYPE_VAL];
	} callbacks = { 0 };

	callbacks.named = (jvmtiEventCallbacks){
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
	callbacks.by_number[EVENT_VIRTUAL_THREAD_END - JVMTI_MIN_EVENT_TYPE_VAL] =
		on_virtual_end;

	vm = java_vm;
	if ((!jvmti && (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2)) ||
	    (*jvmti)->AddCapabilities(jvmti, &needed) ||
	    (*jvmti)->SetEventCallbacks(jvmti, &callbacks.named,
					sizeof(callbacks)))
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
