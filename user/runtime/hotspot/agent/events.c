// SPDX-License-Identifier: MIT
/* Sampled allocations and contended monitors, with the stacks that JVMTI gives. */

#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "runtime/hotspot/agent/method.h"
#include "runtime/hotspot/agent/session.h"
#include "runtime/hotspot/vm/text.h"

#define LOGGED_BITS 15

_Static_assert(sizeof(jvmtiFrameInfo) == sizeof(struct agent_frame),
	       "JVMTI fills these in");

/*
 * A hash table of the methods that have been logged. A method that loses its slot is logged again.
 */
static u64 logged[1 << LOGGED_BITS];

void events_forget_methods(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(logged); i++)
		__atomic_store_n(&logged[i], 0, __ATOMIC_RELAXED);
}

static bool log_method(const struct method *method, u64 time)
{
	size_t size = sizeof(struct agent_method) +
		      method->nr_lines * sizeof(struct agent_line);
	struct agent_method *record = malloc(size);
	jlocation first, last;
	bool done;

	if (!record)
		return false;
	if ((*jvmti)->GetMethodLocation(jvmti, method->id, &first, &last))
		last = -1;
	*record =
		(struct agent_method){ .record = { AGENT_METHOD, .time = time },
				       .id = (uintptr_t)method->id,
				       .size = last + 1,
				       .nr_lines = method->nr_lines };
	for (jint i = 0; i < method->nr_lines; i++)
		record->lines[i] =
			(struct agent_line){ method->lines[i].start_location,
					     method->lines[i].line_number };
	done = session_log(record, size, method->name, method->file);
	free(record);
	return done;
}

/* The reader scans the whole log for methods first, so a method may be logged after its use. */
static void introduce(jmethodID id, u64 time)
{
	u64 hash = (uintptr_t)id * 0x9e3779b97f4a7c15ULL;
	u64 *slot = &logged[hash >> (64 - LOGGED_BITS)];
	u64 mark = hash + time / AGENT_METHOD_LIFE_NS;
	struct method method;

	if (__atomic_load_n(slot, __ATOMIC_RELAXED) == mark)
		return;
	if (method_read(&method, id) && log_method(&method, time))
		__atomic_store_n(slot, mark, __ATOMIC_RELAXED);
	method_free(&method);
}

/* The frames are on the heap, since the thread may be near its stack's end. */
static void log_event(enum agent_record_type kind, u64 value, jclass type)
{
	struct agent_event *event =
		malloc(sizeof(*event) +
		       (AGENT_FRAMES_MAX + 1) * sizeof(*event->frames));
	u64 time = monotonic_ns();
	char *signature;
	jint depth;

	if (!event ||
	    (*jvmti)->GetStackTrace(jvmti, NULL, 0, AGENT_FRAMES_MAX + 1,
				    (void *)event->frames, &depth) ||
	    (*jvmti)->GetClassSignature(jvmti, type, &signature, NULL)) {
		session_lose(AGENT_LOST);
		free(event);
		return;
	}
	*event = (struct agent_event){ { kind, .time = time },
				       value,
				       gettid(),
				       depth > AGENT_FRAMES_MAX ?
					       AGENT_FRAMES_MAX :
					       depth,
				       depth > AGENT_FRAMES_MAX };
	for (u32 i = 0; i < event->depth; i++)
		introduce((jmethodID)event->frames[i].method, time);

	hotspot_mend_text(signature);
	session_log(event,
		    sizeof(*event) + event->depth * sizeof(*event->frames),
		    signature, NULL);
	release(signature);
	free(event);
}

void JNICALL on_allocation(jvmtiEnv *env, JNIEnv *jni, jthread thread,
			   jobject object, jclass type, jlong size)
{
	log_event(AGENT_ALLOCATED, size, type);
}

/* The stack is taken now, when the thread has to wait anyway. */
void JNICALL on_blocked(jvmtiEnv *env, JNIEnv *jni, jthread thread,
			jobject object)
{
	u64 id = thread_java_id(jni, thread);

	log_event(AGENT_BLOCKED, id, (*jni)->GetObjectClass(jni, object));
}

/*
 * A virtual thread may have another carrier by now, so its Java id pairs this event with
 * on_blocked()'s.
 */
void JNICALL on_entered(jvmtiEnv *env, JNIEnv *jni, jthread thread,
			jobject object)
{
	struct agent_event event = { { AGENT_ENTERED, .time = monotonic_ns() },
				     thread_java_id(jni, thread),
				     gettid() };

	session_log(&event, sizeof(event), "", NULL);
}
