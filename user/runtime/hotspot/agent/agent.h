/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_RUNTIME_HOTSPOT_AGENT_AGENT_H
#define JITPROF_RUNTIME_HOTSPOT_AGENT_AGENT_H

#include <jvmti.h>

#include "protocol/agent-log.h"
#include "runtime/hotspot/vm/tables.h"

/*
 * The JVMTI agent. Each file has the callbacks for one kind of event, and passes the results to
 * session.c. None of the agent's locks is held during a call into the JVM, which may suspend the
 * calling thread.
 */

/* agent.c */
extern jvmtiEnv *jvmti;

static inline void release(void *memory)
{
	(*jvmti)->Deallocate(jvmti, memory);
}

/* code.c */
void JNICALL on_method_load(jvmtiEnv *env, jmethodID method, jint size,
			    const void *start, jint map_length,
			    const jvmtiAddrLocationMap *map, const void *info);
void JNICALL on_method_unload(jvmtiEnv *env, jmethodID method,
			      const void *start);
void JNICALL on_stub(jvmtiEnv *env, const char *name, const void *start,
		     jint size);
void code_replay(void);
/* Whether to log the compile id of each method, by which the flight recorder knows the method's code. */
extern bool code_logs_placements;

/* overtaking.c */
void overtaking_note_method(u64 blob, const void *start, jint size);
/* Call this function after the unload has been announced. */
void overtaking_note_unload(const void *start);
/* Returns the flags for the load of the code in @blob. */
u32 overtaking_flags(u64 blob);
void overtaking_forget(void);

/* threads.c */
void JNICALL on_thread(jvmtiEnv *env, JNIEnv *jni, jthread thread);
void threads_init(JNIEnv *jni);
void threads_list(JNIEnv *jni);
/* Whether threads_list() has found a carrier of virtual threads. */
bool threads_include_virtual(void);
u64 thread_java_id(JNIEnv *jni, jthread thread);

/* events.c */
void JNICALL on_allocation(jvmtiEnv *env, JNIEnv *jni, jthread thread,
			   jobject object, jclass type, jlong size);
void JNICALL on_blocked(jvmtiEnv *env, JNIEnv *jni, jthread thread,
			jobject object);
void JNICALL on_entered(jvmtiEnv *env, JNIEnv *jni, jthread thread,
			jobject object);
void events_forget_methods(void);

/* flight.c */
enum flight_task {
	FLIGHT_NOTHING,
	FLIGHT_CHECK,
	FLIGHT_DELIVER,
	FLIGHT_OVER,
};

void flight_begin(JNIEnv *jni, const char *dir);
/* This function makes no call into the JVM. */
enum flight_task flight_next_task(void);
void flight_work(JNIEnv *jni, enum flight_task task);
void flight_deliver_at_exit(JNIEnv *jni);
/* Stops the flight recording, and removes its files. */
void flight_end(JNIEnv *jni);

/* self.c: what JVMTI does not tell. A blob, a level or a tid is 0 if it cannot be read. */
void self_open(void);
const struct hotspot *self_tables(void);
u64 self_blob_at(const void *code);
/* Whether HotSpot has described all of a method, and not only its calls. */
bool self_describes_all_code(bool is_from_before_agent);
u64 self_level_of(u64 blob);
/* JDK 11 reports a @size that leaves out the stubs at the end of a method. */
jint self_size_of(u64 blob, const void *code, jint size);
u32 self_tid_of(u64 java_thread);

#endif
