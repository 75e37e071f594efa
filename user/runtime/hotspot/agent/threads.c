// SPDX-License-Identifier: MIT
/*
 * Logs the full names of threads. The kernel keeps only 15 bytes, and calls the main thread "java".
 */

#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "runtime/hotspot/agent/agent.h"
#include "runtime/hotspot/agent/session.h"
#include "runtime/hotspot/vm/text.h"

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
	(*jni)->DeleteLocalRef(jni, type);
}

void threads_list(JNIEnv *jni)
{
	jthread *threads;
	jint count;

	if ((*jvmti)->GetAllThreads(jvmti, &count, &threads))
		return;
	/* Without this call, -Xcheck:jni would print a warning. */
	(*jni)->EnsureLocalCapacity(jni, count + 8);
	(*jni)->ExceptionClear(jni);

	for (jint i = 0; i < count; i++) {
		u32 tid =
			self_tid_of(read_field(jni, threads[i], native_field));

		/* If the thread has ended meanwhile, the tid was read from freed memory. */
		if (tid && read_field(jni, threads[i], native_field))
			log_thread(jni, threads[i], tid);
		note_if_carrier(jni, threads[i]);
		(*jni)->DeleteLocalRef(jni, threads[i]);
	}
	release(threads);
}
