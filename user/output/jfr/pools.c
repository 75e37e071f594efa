// SPDX-License-Identifier: GPL-2.0-only
/*
 * A function from outside Java is written as a method without arguments, whose class is its library
 * or script.
 */

#include "format/jfr/encode.h"
#include "output/jfr/metadata.h"
#include "output/jfr/names.h"
#include "output/jfr/pools.h"

#define NOT_KNOWN (-1)

static const char *const frame_types[FRAME_TYPES] = {
	[FRAME_INTERPRETED] = "Interpreted",
	[FRAME_COMPILED] = "JIT compiled",
	[FRAME_INLINED] = "Inlined",
	[FRAME_NATIVE] = "Native",
	[FRAME_CPP] = "C++",
	[FRAME_KERNEL] = "Kernel",
	[FRAME_BASELINE] = "C1 compiled",
	[FRAME_UNKNOWN] = "Unknown",
};

static const char *const states[JFR_STATES] = {
	[JFR_STATE_DEFAULT] = "STATE_DEFAULT",
	[JFR_STATE_RUNNABLE] = "STATE_RUNNABLE",
	[JFR_STATE_SLEEPING] = "STATE_SLEEPING",
	[JFR_STATE_PREEMPTED] = "STATE_PREEMPTED",
	[JFR_STATE_UNINTERRUPTIBLE] = "STATE_UNINTERRUPTIBLE",
	[JFR_STATE_UNMOUNTED] = "STATE_UNMOUNTED",
	[JFR_STATE_PINNED] = "STATE_PINNED",
};

struct pools {
	GString *out;
	u32 count;
	struct jfr_keys *keys;
};

/* The JDK refuses an empty pool. */
static void begin_pool(struct pools *pools, enum jfr_type type, size_t entries)
{
	if (entries) {
		jfr_put(pools->out, type);
		jfr_put(pools->out, entries);
		pools->count++;
	}
}

static void put_threads(struct pools *pools, const GPtrArray *threads)
{
	begin_pool(pools, JFR_THREAD, threads->len);
	for (guint i = 0; i < threads->len; i++) {
		const struct thread *thread = threads->pdata[i];

		jfr_put(pools->out, pools->keys->threads[i]);
		jfr_put_string(pools->out, thread->name);
		jfr_put(pools->out, thread->tid);
		jfr_put_string(pools->out,
			       thread->runtime_id ? thread->name : NULL);
		jfr_put(pools->out, thread->runtime_id);
	}
}

static void put_stacks(struct pools *pools, const GPtrArray *stacks)
{
	begin_pool(pools, JFR_STACK_TRACE, stacks->len);
	for (guint i = 0; i < stacks->len; i++) {
		const struct stack *stack = stacks->pdata[i];
		/* A leaf that is a state or a class is omitted, as the event has a field for it. */
		u32 first = stack->frames[0]->type == FRAME_STATE;

		jfr_put(pools->out, pools->keys->stacks[stack->id]);
		jfr_put(pools->out, stack->cut);
		jfr_put(pools->out, stack->depth - first);
		for (u32 j = first; j < stack->depth; j++) {
			const struct frame *frame = stack->frames[j];

			jfr_put(pools->out, pools->keys->methods[frame->id]);
			jfr_put_int(pools->out, (int)frame->line ?: NOT_KNOWN);
			jfr_put_int(pools->out, (int)frame->bytecode_index);
			jfr_put(pools->out,
				pools->keys->types[jfr_frame_type(frame)]);
		}
	}
}

static void put_methods(struct pools *pools)
{
	struct jfr_keys *keys = pools->keys;

	begin_pool(pools, JFR_METHOD, keys->method_frames.by_id->len);
	for (guint i = 0; i < keys->method_frames.by_id->len; i++) {
		const struct frame *frame = keys->method_frames.by_id->pdata[i];
		const struct function *function = frame->function;
		g_autofree char *holder = jfr_holder_name(function);
		g_autofree char *name = jfr_method_name(function);
		g_autofree char *descriptor = jfr_descriptor(frame->signature);

		jfr_put(pools->out, jfr_key(i));
		jfr_put(pools->out, jfr_key_of(&keys->classes, holder));
		jfr_put(pools->out, jfr_key_of(&keys->symbols, name));
		jfr_put(pools->out, jfr_key_of(&keys->symbols, descriptor));
		jfr_put(pools->out, 0); /* modifiers */
		jfr_put(pools->out, false); /* hidden */
	}
}

static void put_classes(struct pools *pools)
{
	const GPtrArray *names = pools->keys->classes.by_id;

	begin_pool(pools, JFR_CLASS, names->len);
	for (guint i = 0; i < names->len; i++) {
		jfr_put(pools->out, jfr_key(i));
		jfr_put(pools->out, 0); /* loader */
		jfr_put(pools->out,
			jfr_key_of(&pools->keys->symbols, names->pdata[i]));
		jfr_put(pools->out, 0); /* package */
		jfr_put(pools->out, 0); /* modifiers */
	}
}

static void put_strings(struct pools *pools, enum jfr_type type,
			const char *const *strings, size_t count, u32 first_key)
{
	begin_pool(pools, type, count);
	for (size_t i = 0; i < count; i++) {
		jfr_put(pools->out, first_key + i);
		jfr_put_string(pools->out, strings[i]);
	}
}

static void put_frame_types(struct pools *pools)
{
	const struct jfr_keys *keys = pools->keys;
	size_t count = 0;

	for (int type = 0; type < FRAME_TYPES; type++)
		count += keys->has_type[type];
	begin_pool(pools, JFR_FRAME_TYPE, count);
	for (int type = 0; type < FRAME_TYPES; type++) {
		if (!keys->has_type[type])
			continue;
		jfr_put(pools->out, keys->types[type]);
		jfr_put_string(pools->out, frame_types[type]);
	}
}

static void put_all(struct pools *pools, const struct profile *profile)
{
	const GPtrArray *symbols = pools->keys->symbols.by_id;

	put_frame_types(pools);
	put_strings(pools, JFR_THREAD_STATE, states, JFR_STATES, 0);
	put_threads(pools, profile->threads);
	put_stacks(pools, profile->stacks.by_id);
	put_methods(pools);
	put_classes(pools);
	put_strings(pools, JFR_SYMBOL, (const char *const *)symbols->pdata,
		    symbols->len, jfr_key(0));
}

void jfr_put_pools(GString *out, const struct profile *profile,
		   struct jfr_keys *keys)
{
	struct pools pools = { .out = out, .keys = keys };
	size_t event = jfr_begin_event(out, JFR_CHECKPOINT), count_at;

	jfr_put(out, 0); /* start */
	jfr_put(out, 0); /* duration */
	jfr_put(out, 0); /* no checkpoint comes before */
	jfr_put(out, 0); /* flags */
	/* The count of pools is not known yet, but is small enough for one byte. */
	count_at = out->len;
	jfr_put(out, 0);
	put_all(&pools, profile);
	out->str[count_at] = (char)pools.count;
	jfr_end_event(out, event);
}
