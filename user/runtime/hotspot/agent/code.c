// SPDX-License-Identifier: MIT
/* Compiled methods and stubs. HotSpot reports a method when it may have run already. */

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "runtime/hotspot/agent/inlining.h"
#include "runtime/hotspot/agent/session.h"
#include "runtime/hotspot/vm/heaps.h"

struct stub {
	uintptr_t start;
	uintptr_t end;
};

bool code_logs_placements;

/* A tsearch() tree of the stubs that this thread's replay has announced, or NULL. */
static __thread void **replayed_stubs;
static __thread bool is_replaying;

/* Only a replay reports code from before the agent began to listen. */
static u32 timing_flags(u64 blob)
{
	return JITPROF_CODE_LATE | overtaking_flags(blob) |
	       (is_replaying ? 0 : JITPROF_CODE_RECENT);
}

static void log_placement(u64 blob, const void *start, u64 level)
{
	const struct hotspot *vm = self_tables();
	struct runtime_event_record placement = {
		{ AGENT_RUNTIME_EVENT, .time = monotonic_ns() },
		.kind = RUNTIME_PLACEMENT,
		.id = hotspot_field(vm, blob, HS_NMETHOD_ID),
		.numbers.code = { (uintptr_t)start, .level = level },
	};

	if ((s32)hotspot_field(vm, blob, HS_NMETHOD_ENTRY_BYTECODE) >= 0)
		placement.flags = RUNTIME_OSR;
	session_log(&placement, sizeof(placement), "", NULL);
}

void JNICALL on_method_load(jvmtiEnv *env, jmethodID method, jint size,
			    const void *start, jint map_length,
			    const jvmtiAddrLocationMap *map, const void *info)
{
	u64 blob = self_blob_at(start), level = self_level_of(blob);
	bool is_approximate = level && !self_describes_all_code(is_replaying);
	struct inlining inlining;

	size = self_size_of(blob, start, size);
	overtaking_note_method(blob, start, size);
	if (inlining_read(&inlining, method, start, size, info, is_approximate))
		session_load(&(struct jitprof_code){
			.size = sizeof(struct jitprof_code),
			.name = inlining.functions->name,
			.start = start,
			.length = size,
			.lines = inlining.lines,
			.nr_lines = inlining.nr_lines,
			.tree = &inlining.tree,
			.tier = hotspot_tier(level),
			.flags = timing_flags(blob) |
				 (is_approximate ? JITPROF_CODE_APPROXIMATE :
						   0) |
				 (hotspot_is_baseline(level) ?
					  JITPROF_CODE_BASELINE :
					  0),
		});
	else
		session_lose(AGENT_CODE_LOST);
	inlining_free(&inlining);
	if (level && code_logs_placements)
		log_placement(blob, start, level);
}

void JNICALL on_method_unload(jvmtiEnv *env, jmethodID method,
			      const void *start)
{
	session_unload(start);
	overtaking_note_unload(start);
}

/* Stubs that overlap compare equal. */
static int compare_stubs(const void *left, const void *right)
{
	const struct stub *a = left, *b = right;

	return a->end <= b->start ? -1 : a->start >= b->end;
}

/*
 * A replay gives the stubs first, and then the buffers that hold the stubs, which would hide them.
 */
static bool would_hide_another(const void *start, jint size)
{
	struct stub *stub = replayed_stubs ? malloc(sizeof(*stub)) : NULL,
		    **found;

	if (!stub)
		return false;
	*stub = (struct stub){ (uintptr_t)start, (uintptr_t)start + size };
	found = tsearch(stub, replayed_stubs, compare_stubs);
	if (found && *found == stub)
		return false;
	free(stub);
	return found;
}

void JNICALL on_stub(jvmtiEnv *env, const char *name, const void *start,
		     jint size)
{
	if (size <= 0 || would_hide_another(start, size))
		return;
	session_load(&(struct jitprof_code){
		.size = sizeof(struct jitprof_code),
		.name = name && *name ? name : "stub",
		.start = start,
		.length = size,
		.flags = timing_flags(self_blob_at(start)) |
			 (name && !strcmp(name, "Interpreter") ?
				  JITPROF_CODE_INTERPRETER :
				  0),
	});
}

/* Announces the code that exists already. The JVM calls back on this thread. */
void code_replay(void)
{
	void *stubs = NULL;

	is_replaying = true;
	replayed_stubs = &stubs;
	(*jvmti)->GenerateEvents(jvmti, JVMTI_EVENT_DYNAMIC_CODE_GENERATED);
	replayed_stubs = NULL;
	tdestroy(stubs, free);
	(*jvmti)->GenerateEvents(jvmti, JVMTI_EVENT_COMPILED_METHOD_LOAD);
	is_replaying = false;
}
