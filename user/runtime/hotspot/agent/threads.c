// SPDX-License-Identifier: MIT
/*
 * Logs the full names of threads. The kernel keeps only 15 bytes, and calls the main thread "java".
 */

#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "runtime/hotspot/agent/agent.h"
#include "runtime/hotspot/agent/calls.h"
#include "runtime/hotspot/agent/session.h"
#include "runtime/hotspot/vm/text.h"
#include "runtime/hotspot/vm/threads.h"

/* Fields of java.lang.Thread. No getter is called, since a subclass may override a getter. */
static jfieldID id_field;
static jfieldID native_field;

static bool has_virtual_threads;

bool threads_include_virtual(void)
{
	return has_virtual_threads;
}

static jfieldID find_field(JNIEnv *jni, jclass type, const char *name)
{
	jfieldID field = type ? (*jni)->GetFieldID(jni, type, name, "J") : NULL;

	(*jni)->ExceptionClear(jni);
	return field;
}

void threads_init(JNIEnv *jni)
{
	jclass type = (*jni)->FindClass(jni, "java/lang/Thread");

	id_field = find_field(jni, type, "tid");
	native_field = find_field(jni, type, "eetop");
	(*jni)->DeleteLocalRef(jni, type);
}

static u64 read_field(JNIEnv *jni, jthread thread, jfieldID field)
{
	return field && thread ? (*jni)->GetLongField(jni, thread, field) : 0;
}

u64 thread_java_id(JNIEnv *jni, jthread thread)
{
	return read_field(jni, thread, id_field);
}

u64 thread_native(JNIEnv *jni, jthread thread)
{
	return read_field(jni, thread, native_field);
}

bool thread_has_state(jthread thread, jint flag)
{
	jint state;

	return !(*jvmti)->GetThreadState(jvmti, thread, &state) && state & flag;
}

/* If the thread has ended meanwhile, the tid was read from freed memory. */
u32 thread_tid(JNIEnv *jni, jthread thread)
{
	u32 tid = hotspot_tid_of(self_tables(), thread_native(jni, thread));

	return thread_native(jni, thread) ? tid : 0;
}

static void log_thread(JNIEnv *jni, jthread thread, u32 tid)
{
	struct agent_thread record = { { AGENT_THREAD, .time = monotonic_ns() },
				       thread_java_id(jni, thread),
				       tid };
	jvmtiThreadInfo info;

	if ((*jvmti)->GetThreadInfo(jvmti, thread, &info))
		return;
	hotspot_mend_text(info.name);
	session_log(&record, sizeof(record), info.name, NULL);
	release(info.name);
	(*jni)->DeleteLocalRef(jni, info.thread_group);
	(*jni)->DeleteLocalRef(jni, info.context_class_loader);
}

/* Called by a thread as it starts and as it ends. */
void JNICALL on_thread(jvmtiEnv *env, JNIEnv *jni, jthread thread)
{
	log_thread(jni, thread, gettid());
}

static void note_if_carrier(JNIEnv *jni, jthread thread)
{
	jclass type = (*jni)->GetObjectClass(jni, thread);
	char *signature;

	if (!(*jvmti)->GetClassSignature(jvmti, type, &signature, NULL)) {
		has_virtual_threads |=
			!strcmp(signature, "Ljdk/internal/misc/CarrierThread;");
		release(signature);
	}
}

void threads_for_each(JNIEnv *jni, void (*visit)(JNIEnv *jni, jthread thread))
{
	jthread *threads;
	jint count;

	if ((*jvmti)->GetAllThreads(jvmti, &count, &threads))
		return;
	/* Without this call, -Xcheck:jni would print a warning. */
	(*jni)->EnsureLocalCapacity(jni, count + 8);
	(*jni)->ExceptionClear(jni);

	for (jint i = 0; i < count; i++) {
		begin_calls(jni);
		visit(jni, threads[i]);
		end_calls(jni);
		(*jni)->DeleteLocalRef(jni, threads[i]);
	}
	release(threads);
}

static void list_thread(JNIEnv *jni, jthread thread)
{
	u32 tid = thread_tid(jni, thread);

	if (tid)
		log_thread(jni, thread, tid);
	note_if_carrier(jni, thread);
}

void threads_list(JNIEnv *jni)
{
	threads_for_each(jni, list_thread);
}
