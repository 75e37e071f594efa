// SPDX-License-Identifier: MIT
/* Logs samples with the stacks that JVMTI gives, and the methods of those. */

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "runtime/hotspot/agent/method.h"
#include "runtime/hotspot/agent/session.h"
#include "runtime/hotspot/vm/text.h"

#define LOGGED_BITS 15
#define RECORDERS_CLASS "Ljdk/jfr/internal/"

_Static_assert(sizeof(jvmtiFrameInfo) == sizeof(struct agent_frame),
	       "JVMTI fills these in");

/*
 * A hash table of the methods that have been logged. A method that loses its slot is logged again.
 */
static u64 logged[1 << LOGGED_BITS];

void samples_forget_methods(void)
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
struct runtime_sample_record *samples_take(struct runtime_sample_record head,
					   jthread thread)
{
	struct runtime_sample_record *sample =
		malloc(sizeof(*sample) +
		       (SAMPLE_FRAMES_MAX + 1) * sizeof(struct agent_frame));
	jint depth;

	if (!sample ||
	    (*jvmti)->GetStackTrace(jvmti, thread, 0, SAMPLE_FRAMES_MAX + 1,
				    (void *)sample->frames, &depth)) {
		free(sample);
		return NULL;
	}
	*sample = head;
	sample->record.type = AGENT_SAMPLE;
	sample->depth = depth > SAMPLE_FRAMES_MAX ? SAMPLE_FRAMES_MAX : depth;
	if (depth > SAMPLE_FRAMES_MAX)
		sample->flags |= SAMPLE_CUT;
	return sample;
}

void samples_log_named(struct runtime_sample_record *sample,
		       const char *signature)
{
	const struct agent_frame *frames;
	u64 now = monotonic_ns();

	if (!sample) {
		session_lose(AGENT_LOST);
		return;
	}
	/* It is jitprof that keeps the flight recorder busy. */
	if (sample->kind == SAMPLE_MONITOR &&
	    !strncmp(signature, RECORDERS_CLASS, strlen(RECORDERS_CLASS))) {
		free(sample);
		return;
	}
	frames = (const void *)sample->frames;
	for (u32 i = 0; i < sample->depth; i++)
		introduce((jmethodID)frames[i].method, now);
	session_log(sample,
		    sizeof(*sample) + runtime_sample_frames_size(sample),
		    signature, NULL);
	free(sample);
}

void samples_log(struct runtime_sample_record *sample, jclass class)
{
	char *signature = NULL;

	if (class &&
	    !(*jvmti)->GetClassSignature(jvmti, class, &signature, NULL))
		hotspot_mend_text(signature);
	samples_log_named(sample, signature ?: "");
	release(signature);
}

void samples_end(enum runtime_sample_kind kind, u64 key, u64 time, u16 flags)
{
	struct runtime_sample_record end = { { AGENT_SAMPLE, .time = time },
					     .kind = kind,
					     .flags = flags | SAMPLE_ENDS,
					     .key = key };

	session_log(&end, sizeof(end), "", NULL);
}
