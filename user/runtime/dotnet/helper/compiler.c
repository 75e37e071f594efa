// SPDX-License-Identifier: GPL-2.0-only
/* The runtime does not number its compilations, so each gets the time at which it began as its id. */

#include "runtime/dotnet/helper/compiler.h"
#include "base/clock.h"
#include "runtime/dotnet/helper/events.h"

#define EVENT_INLINED 185
#define EVENT_NOT_INLINED 192
#define THREADS_MAX 4096
#define NESTING_MAX 16

struct begun {
	u64 method;
	u64 time;
};

void dotnet_compiler_init(struct dotnet_compiler *compiler,
			  runtime_event_fn *emit, void *context)
{
	*compiler = (struct dotnet_compiler){
		emit, context,
		g_hash_table_new_full(NULL, NULL, NULL,
				      (GDestroyNotify)g_array_unref)
	};
}

void dotnet_compiler_exit(struct dotnet_compiler *compiler)
{
	g_hash_table_unref(compiler->begun);
}

static GArray *begun_in(const struct dotnet_compiler *compiler, u64 thread)
{
	return g_hash_table_lookup(compiler->begun, GSIZE_TO_POINTER(thread));
}

/* A compilation that fails has no end, so the tables are bounded. */
static void take_start(struct dotnet_compiler *compiler,
		       const struct nettrace_event *event)
{
	GArray *stack = begun_in(compiler, event->thread);
	struct begun begun = { .time = event->time };
	struct cursor in = event->payload;

	if (!stack) {
		if (g_hash_table_size(compiler->begun) >= THREADS_MAX)
			g_hash_table_remove_all(compiler->begun);
		stack = g_array_new(FALSE, FALSE, sizeof(begun));
		g_hash_table_insert(compiler->begun,
				    GSIZE_TO_POINTER(event->thread), stack);
	}
	if (stack->len == NESTING_MAX)
		g_array_remove_index(stack, 0);
	if (cursor_read(&in, &begun.method, sizeof(begun.method)))
		g_array_append_val(stack, begun);
}

/* Returns when the method's compilation began, or 0. */
static u64 end_compilation(struct dotnet_compiler *compiler, u64 thread,
			   u64 method)
{
	GArray *stack = begun_in(compiler, thread);

	for (guint i = stack ? stack->len : 0; i--;) {
		struct begun begun = g_array_index(stack, struct begun, i);

		if (begun.method != method)
			continue;
		g_array_set_size(stack, i);
		if (!i)
			g_hash_table_remove(compiler->begun,
					    GSIZE_TO_POINTER(thread));
		return begun.time;
	}
	return 0;
}

static void take_load(struct dotnet_compiler *compiler,
		      const struct nettrace_event *event)
{
	struct runtime_event_record head = { .tid = event->thread,
					     .kind = RUNTIME_COMPILATION };
	struct cursor in = event->payload;
	g_autofree char *name = NULL;
	struct method_event method;

	if (!cursor_read(&in, &method, sizeof(method)))
		return;
	head.id = end_compilation(compiler, event->thread, method.id);
	name = method_take_announced_name(&in);
	if (!head.id || !name)
		return;
	head.record.time = head.id;
	head.duration = event->time - head.id;
	head.flags = strstr(method_tier(&method), "OSR") ? RUNTIME_OSR : 0;
	head.numbers.code.addr = method.start;
	head.numbers.code.size = method.size;
	compiler->emit(compiler->context, &head,
		       (struct runtime_texts){
			       name, .detail = method_tier(&method) });
}

/* The event names the method that is being compiled, the caller and the callee. */
static void take_decision(struct dotnet_compiler *compiler,
			  const struct nettrace_event *event)
{
	const GArray *stack = begun_in(compiler, event->thread);
	struct runtime_event_record head = {
		.record.time = event->time,
		.tid = event->thread,
		.kind = RUNTIME_INLINING,
		.flags = RUNTIME_NO_BYTECODE_INDEX
	};
	struct cursor in = event->payload;
	g_autofree char *root = method_take_announced_name(&in);
	g_autofree char *caller = method_take_announced_name(&in);
	g_autofree char *callee = method_take_announced_name(&in);
	g_autofree char *reason = NULL;

	if (!stack || !stack->len || !root || !caller || !callee)
		return;
	head.id = g_array_index(stack, struct begun, stack->len - 1).time;
	if (event->id == EVENT_INLINED)
		head.flags |= RUNTIME_SUCCEEDED;
	else if (cursor_take(&in, sizeof(u32)))
		reason = nettrace_take_text(&in);
	if (reason &&
	    (strstr(reason, "virtual") || strstr(reason, "not direct")))
		head.flags |= RUNTIME_VIRTUAL;
	compiler->emit(compiler->context, &head,
		       (struct runtime_texts){ caller, callee, reason });
}

static void take_event(void *compiler, const struct nettrace_event *event)
{
	if (strcmp(event->provider, RUNTIME_PROVIDER) != 0)
		return;
	if (event->id == EVENT_JITTING_STARTED)
		take_start(compiler, event);
	else if (event->id == EVENT_METHOD_LOAD)
		take_load(compiler, event);
	else if (event->id == EVENT_INLINED || event->id == EVENT_NOT_INLINED)
		take_decision(compiler, event);
}

static void take_beginning(void *context, u64 time)
{
	struct dotnet_compiler *compiler = context;
	struct runtime_event_record watch = { .record.time = time,
					      .kind = RUNTIME_WATCH,
					      .duration = TIME_NEVER,
					      .numbers.topics =
						      COMPILER_TOPICS };

	compiler->emit(compiler->context, &watch, (struct runtime_texts){ 0 });
}

/* Each thread's events are in order, and that is all that is needed. */
static void take_completion(void *compiler, u64 time)
{
}

static void take_loss(void *compiler, u64 since, u64 until)
{
	((struct dotnet_compiler *)compiler)->has_lost = true;
}

const struct nettrace_ops dotnet_compiler_ops = { take_beginning, take_event,
						  take_completion, take_loss };
