// SPDX-License-Identifier: GPL-2.0-only
/*
 * The checkpoint event, with the constants that samples refer to. A function is
 * a method without arguments, and its library or script is the method's class.
 */

#include "output/jfr/pools.h"
#include "output/jfr/encode.h"
#include "output/jfr/metadata.h"

/* No tid is this high. */
#define SPARE_THREAD_KEYS (1U << 22)
#define NOT_KNOWN (-1)

static const char *const frame_types[] = {
	[FRAME_INTERPRETED] = "Interpreted",
	[FRAME_COMPILED] = "JIT compiled",
	[FRAME_INLINED] = "Inlined",
	[FRAME_NATIVE] = "Native",
	[FRAME_CPP] = "C++",
	[FRAME_KERNEL] = "Kernel",
	[FRAME_BASELINE] = "C1 compiled",
};

static const char *const states[JFR_STATES] = {
	[JFR_STATE_DEFAULT] = "STATE_DEFAULT",
	[JFR_STATE_RUNNABLE] = "STATE_RUNNABLE",
	[JFR_STATE_SLEEPING] = "STATE_SLEEPING",
	[JFR_STATE_PREEMPTED] = "STATE_PREEMPTED",
	[JFR_STATE_UNINTERRUPTIBLE] = "STATE_UNINTERRUPTIBLE",
};

/* Numbers strings, by their address, in the order of their first use. */
struct numbering {
	GHashTable *keys;
	GPtrArray *strings;
};

struct pools {
	GString *out;
	u32 count;
	struct numbering classes;
	struct numbering symbols;
};

static u32 key_of(struct numbering *numbering, const char *string)
{
	void *key = g_hash_table_lookup(numbering->keys, string);

	if (!key) {
		key = GUINT_TO_POINTER(jfr_key(numbering->strings->len));
		g_ptr_array_add(numbering->strings, (void *)string);
		g_hash_table_insert(numbering->keys, (void *)string, key);
	}
	return GPOINTER_TO_UINT(key);
}

/* The JDK refuses an empty pool. */
static void begin_pool(struct pools *pools, enum jfr_type type, size_t entries)
{
	if (entries) {
		jfr_put(pools->out, type);
		jfr_put(pools->out, entries);
		pools->count++;
	}
}

/*
 * Returns each thread's key, to be freed with g_free(). async-profiler's
 * converter shows keys as tids, so a tid's first thread gets that.
 */
u32 *jfr_thread_keys(const struct profile *profile)
{
	g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
	u32 *keys = g_new(u32, profile->threads->len);

	for (guint i = 0; i < profile->threads->len; i++) {
		u32 tid = ((struct thread *)profile->threads->pdata[i])->tid;
		bool usable = tid && tid < SPARE_THREAD_KEYS &&
			      g_hash_table_add(taken, GUINT_TO_POINTER(tid));

		keys[i] = usable ? tid : SPARE_THREAD_KEYS + i;
	}
	return keys;
}

static void put_threads(struct pools *pools, const GPtrArray *threads,
			const u32 *keys)
{
	begin_pool(pools, JFR_THREAD, threads->len);
	for (guint i = 0; i < threads->len; i++) {
		const struct thread *thread = threads->pdata[i];

		jfr_put(pools->out, keys[i]);
		jfr_put_string(pools->out, thread->name);
		jfr_put(pools->out, thread->tid);
		jfr_put_string(pools->out, NULL); /* Java name */
		jfr_put(pools->out, 0); /* Java id */
	}
}

static void put_stacks(struct pools *pools, const GPtrArray *stacks)
{
	begin_pool(pools, JFR_STACK_TRACE, stacks->len);
	for (guint i = 0; i < stacks->len; i++) {
		const struct stack *stack = stacks->pdata[i];
		/* An event has the state in a field. */
		u32 first = stack->frames[0]->type == FRAME_STATE;

		jfr_put(pools->out, jfr_key(stack->id));
		jfr_put(pools->out, stack->cut);
		jfr_put(pools->out, stack->depth - first);
		for (u32 j = first; j < stack->depth; j++) {
			const struct frame *frame = stack->frames[j];

			jfr_put(pools->out, jfr_key(frame->function->id));
			jfr_put_int(pools->out, (int)frame->line ?: NOT_KNOWN);
			jfr_put(pools->out, 0); /* bytecode index */
			jfr_put(pools->out, frame->type);
		}
	}
}

static void put_methods(struct pools *pools, const GPtrArray *functions)
{
	static const char descriptor[] = "()V";

	begin_pool(pools, JFR_METHOD, functions->len);
	for (guint i = 0; i < functions->len; i++) {
		const struct function *function = functions->pdata[i];

		jfr_put(pools->out, jfr_key(function->id));
		jfr_put(pools->out, key_of(&pools->classes, function->module));
		jfr_put(pools->out, key_of(&pools->symbols, function->name));
		jfr_put(pools->out, key_of(&pools->symbols, descriptor));
		jfr_put(pools->out, 0); /* modifiers */
		jfr_put(pools->out, false); /* hidden */
	}
}

static void put_classes(struct pools *pools)
{
	const GPtrArray *names = pools->classes.strings;

	begin_pool(pools, JFR_CLASS, names->len);
	for (guint i = 0; i < names->len; i++) {
		jfr_put(pools->out, jfr_key(i));
		jfr_put(pools->out, 0); /* loader */
		jfr_put(pools->out, key_of(&pools->symbols, names->pdata[i]));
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

static void put_all(struct pools *pools, const struct profile *profile,
		    const u32 *thread_keys)
{
	const GPtrArray *symbols = pools->symbols.strings;

	put_strings(pools, JFR_FRAME_TYPE, frame_types, ARRAY_SIZE(frame_types),
		    0);
	put_strings(pools, JFR_THREAD_STATE, states, JFR_STATES, 0);
	put_threads(pools, profile->threads, thread_keys);
	put_stacks(pools, profile->stacks.by_id);
	put_methods(pools, profile->functions.by_id);
	put_classes(pools);
	put_strings(pools, JFR_SYMBOL, (const char *const *)symbols->pdata,
		    symbols->len, jfr_key(0));
}

void jfr_put_pools(GString *out, const struct profile *profile,
		   const u32 *thread_keys)
{
	g_autoptr(GHashTable) class_keys = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) symbol_keys = g_hash_table_new(NULL, NULL);
	g_autoptr(GPtrArray) classes = g_ptr_array_new();
	g_autoptr(GPtrArray) symbols = g_ptr_array_new();
	g_autoptr(GString) body = g_string_new(NULL);
	struct pools pools = {
		.out = body,
		.classes = { class_keys, classes },
		.symbols = { symbol_keys, symbols },
	};
	size_t event;

	put_all(&pools, profile, thread_keys);

	event = jfr_begin_event(out, JFR_CHECKPOINT);
	jfr_put(out, 0); /* start */
	jfr_put(out, 0); /* duration */
	jfr_put(out, 0); /* no checkpoint comes before */
	jfr_put(out, 0); /* flags */
	jfr_put(out, pools.count);
	g_string_append_len(out, body->str, (gssize)body->len);
	jfr_end_event(out, event);
}
