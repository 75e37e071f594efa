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

static inline void switch_event(jint event, jvmtiEventMode mode)
{
	(*jvmti)->SetEventNotificationMode(jvmti, mode, event, NULL);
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
/* Returns the address of HotSpot's own struct for @thread, or 0 for a virtual thread or one that has ended. */
u64 thread_native(JNIEnv *jni, jthread thread);
/* Returns 0 if the thread has ended. */
u32 thread_tid(JNIEnv *jni, jthread thread);
/* Whether @thread has the JVMTI_THREAD_STATE_* in @flag. */
bool thread_has_state(jthread thread, jint flag);
/* Calls @visit for each platform thread. Local references that it makes are freed. */
void threads_for_each(JNIEnv *jni, void (*visit)(JNIEnv *jni, jthread thread));

/* samples.c */
void samples_forget_methods(void);
/*
 * Takes the stack of @thread, or with NULL of the calling thread, for a sample that begins with @head. Returns
 * NULL if that fails. Pass the result to samples_log(), or to free().
 */
struct runtime_sample_record *samples_take(struct runtime_sample_record head,
					   jthread thread);
/* Logs and frees @sample. @class may be NULL, and @sample too, which then counts as lost. */
void samples_log(struct runtime_sample_record *sample, jclass class);
void samples_log_named(struct runtime_sample_record *sample,
		       const char *signature);
void samples_end(enum runtime_sample_kind kind, u64 key, u64 time, u16 flags);

/* objects.c. Returns NULL, or why allocations cannot be sampled. */
const char *objects_begin(int interval, bool watches);
void JNICALL on_allocation(jvmtiEnv *env, JNIEnv *jni, jthread thread,
			   jobject object, jclass type, jlong size);
/* Logs which of the watched objects have been collected. Unless @is_last, this is skipped if it takes too long. */
void objects_sweep(JNIEnv *jni, bool is_last);
void objects_end(JNIEnv *jni);

/* monitors.c. Returns whether contended monitors are reported. */
bool monitors_begin(JNIEnv *jni);
void JNICALL on_blocked(jvmtiEnv *env, JNIEnv *jni, jthread thread,
			jobject object);
void JNICALL on_entered(jvmtiEnv *env, JNIEnv *jni, jthread thread,
			jobject object);
void monitors_end(void);

/* parks.c */
void parks_init(JNIEnv *jni);
/* Returns the object that @thread is parked on if that may be a lock, as a local reference; or NULL. */
jobject parks_lock_of(JNIEnv *jni, jthread thread);
void parks_survey(JNIEnv *jni);
void parks_end(void);

/* thinning.c, for a flight recording that has parks */
void thinning_begin(void);
void thinning_check(JNIEnv *jni);

/* virtual.c. @samples is among SAMPLED_WAITS and SAMPLED_LOCK. Returns whether the JVM has virtual threads. */
bool virtual_begin(u32 samples);
/* JDK 21 has added this event, after those that older headers have. */
#define EVENT_VIRTUAL_THREAD_END 88
/* Returns the virtual thread that @carrier runs, or NULL. */
jthread virtual_thread_on(jthread carrier);
bool virtual_threads_have_run(JNIEnv *jni);
/* Logs the waits of the virtual threads that were unmounted before that. */
void virtual_survey(JNIEnv *jni);
void JNICALL on_virtual_end(jvmtiEnv *env, JNIEnv *jni, jthread thread);
void virtual_end(void);

/* flight.c */
enum flight_task {
	FLIGHT_NOTHING,
	FLIGHT_CHECK,
	FLIGHT_DELIVER,
	FLIGHT_OVER,
};

struct options;

void flight_begin(JNIEnv *jni, const struct options *options);
/* This function makes no call into the JVM. */
enum flight_task flight_next_task(void);
void flight_work(JNIEnv *jni, enum flight_task task);
void flight_deliver_at_exit(JNIEnv *jni);
/* Stops the flight recording, and removes its files. */
void flight_end(JNIEnv *jni);

/* self.c: what JVMTI does not tell. A blob or a level is 0 if it cannot be read. */
void self_open(void);
const struct hotspot *self_tables(void);
u64 self_blob_at(const void *code);
/* Whether HotSpot has described all of a method, and not only its calls. */
bool self_describes_all_code(bool is_from_before_agent);
u64 self_level_of(u64 blob);
/* JDK 11 reports a @size that leaves out the stubs at the end of a method. */
jint self_size_of(u64 blob, const void *code, jint size);

#endif
