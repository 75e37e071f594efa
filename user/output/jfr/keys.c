// SPDX-License-Identifier: GPL-2.0-only

#include "output/jfr/keys.h"
#include "base/search.h"

/* No tid is this high. */
#define SPARE_THREAD_KEYS (1U << 22)

/* async-profiler's flame graphs keep the low four bits of a frame type's key. */
#define TYPE_KEYS_WRAP 16

u32 jfr_key_of(struct table *strings, const char *string)
{
	return jfr_key(table_add_copy(strings, string, strlen(string) + 1));
}

/*
 * async-profiler's converter shows keys as tids, so the first thread with a tid gets that tid as
 * its key.
 */
static void number_threads(struct jfr_keys *keys, const GPtrArray *threads)
{
	g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);

	for (guint i = 0; i < threads->len; i++) {
		u32 tid = ((struct thread *)threads->pdata[i])->tid;
		bool usable = tid && tid < SPARE_THREAD_KEYS &&
			      g_hash_table_add(taken, GUINT_TO_POINTER(tid));

		keys->threads[i] = usable ? tid : SPARE_THREAD_KEYS + i;
	}
}

static int busier_first(const void *a, const void *b, void *counts)
{
	return COMPARE(((u64 *)counts)[*(const u32 *)b],
		       ((u64 *)counts)[*(const u32 *)a]);
}

/* Small keys take fewer bytes, so they go to the stacks of the most samples. */
static void number_stacks(struct jfr_keys *keys, const struct profile *profile)
{
	guint count = profile->stacks.by_id->len;
	g_autofree u64 *samples = g_new0(u64, count + 1);
	g_autofree u32 *ids = g_new(u32, count + 1);

	for (guint i = 0; i < profile->traces.by_id->len; i++) {
		const struct trace *trace = profile->traces.by_id->pdata[i];

		samples[trace->stack->id] += trace->count;
	}
	for (guint i = 0; i < count; i++)
		ids[i] = i;
	g_qsort_with_data(ids, (int)count, sizeof(*ids), busier_first, samples);
	for (guint i = 0; i < count; i++)
		keys->stacks[ids[i]] = jfr_key(i);
	for (guint i = 0; i < profile->traces.by_id->len; i++) {
		const struct trace *trace = profile->traces.by_id->pdata[i];

		keys->traces[i] = keys->stacks[trace->stack->id];
	}
}

static guint hash_method(const void *key)
{
	const struct frame *frame = key;

	return hash_mix(g_direct_hash(frame->signature),
			(uintptr_t)frame->function);
}

static gboolean same_method(const void *left, const void *right)
{
	const struct frame *a = left, *b = right;

	return a->function == b->function && a->signature == b->signature;
}

/* Overloads are one function in the profile, but separate methods in JFR. */
u32 jfr_key_of_method(struct jfr_keys *keys, const struct frame *frame)
{
	return jfr_key(table_add(&keys->method_frames, frame));
}

static void number_methods(struct jfr_keys *keys, const GPtrArray *frames)
{
	table_init(&keys->method_frames, hash_method, same_method);
	for (guint i = 0; i < frames->len; i++)
		keys->methods[i] = jfr_key_of_method(keys, frames->pdata[i]);
}

/*
 * The JDK and Mission Control identify a frame type by its name. async-profiler's converter uses
 * the key, and has no key for an unknown type. The closest is the key of native code, for which the
 * converter adds no suffix to a name. So unknown frames take the native key if it is free, and
 * otherwise a key that wraps around to it. The converter drops the class of a native frame if the
 * kernel's type is declared, so the native key is not used either when a class would be lost.
 */
static void number_types(struct jfr_keys *keys, const GPtrArray *frames)
{
	bool *has = keys->has_type, classes_at_stake = false;

	for (guint i = 0; i < frames->len; i++) {
		const struct frame *frame = frames->pdata[i];

		has[jfr_frame_type(frame)] = true;
		classes_at_stake |= frame->type == FRAME_UNKNOWN &&
				    frame->function->is_member;
	}
	has[FRAME_STATE] = false;
	has[FRAME_KERNEL] |= has[FRAME_NATIVE];

	for (int type = 0; type < FRAME_TYPES; type++)
		keys->types[type] = type;
	keys->types[FRAME_UNKNOWN] = FRAME_NATIVE;
	if (has[FRAME_NATIVE] || (has[FRAME_KERNEL] && classes_at_stake))
		keys->types[FRAME_UNKNOWN] += TYPE_KEYS_WRAP;
}

void jfr_keys_init(struct jfr_keys *keys, const struct profile *profile)
{
	*keys = (struct jfr_keys){
		.threads = g_new(u32, profile->threads->len),
		.stacks = g_new(u32, profile->stacks.by_id->len),
		.traces = g_new(u32, profile->traces.by_id->len),
		.methods = g_new(u32, profile->frames.by_id->len),
	};
	table_init_for_strings(&keys->classes);
	table_init_for_strings(&keys->symbols);
	number_types(keys, profile->frames.by_id);
	number_threads(keys, profile->threads);
	number_stacks(keys, profile);
	number_methods(keys, profile->frames.by_id);
}

void jfr_keys_exit(struct jfr_keys *keys)
{
	table_exit(&keys->symbols);
	table_exit(&keys->classes);
	table_exit(&keys->method_frames);
	g_free(keys->methods);
	g_free(keys->traces);
	g_free(keys->stacks);
	g_free(keys->threads);
}
