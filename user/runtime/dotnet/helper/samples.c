// SPDX-License-Identifier: GPL-2.0-only

#include "runtime/dotnet/helper/samples.h"
#include "base/clock.h"
#include "process/proc.h"
#include "process/timens.h"
#include "runtime/dotnet/helper/events.h"
#include "runtime/dotnet/helper/pauses.h"

#define KEYWORD_CONTENTION 0x4000ULL
#define KEYWORD_RANDOM_SAMPLING 0x80000000000ULL
#define VERSION_WITH_RANDOM_SAMPLING 10
#define RANDOM_INTERVAL (100 << 10)
/* The runtime records no more frames than this. */
#define FRAMES_MAX 100
#define TIDS_MAX 65536
/* No event tells the class of a lock. */
#define LOCK_CLASS "[lock]"

enum {
	EVENT_ALLOCATION_TICK = 10,
	EVENT_CONTENTION_START = 81,
	EVENT_CONTENTION_STOP = 91,
	EVENT_ALLOCATION_SAMPLED = 303,
};

/* These are the fields before the type's name. */
struct allocation_tick {
	u32 short_amount;
	u32 heap_kind;
	u16 instance;
	u64 amount; /* since the last tick */
	u64 type;
} __attribute__((packed));

struct allocation_sampled {
	u32 heap_kind;
	u16 instance;
	u64 type;
} __attribute__((packed));

/* Before .NET 8, the event ends after @instance. */
struct contention_start {
	u8 is_native;
	u16 instance;
	u64 lock;
	u64 object;
	u64 owner;
} __attribute__((packed));

u64 dotnet_samples_keywords(u32 events, u32 version)
{
	u64 for_allocations = version >= VERSION_WITH_RANDOM_SAMPLING ?
				      KEYWORD_RANDOM_SAMPLING :
				      KEYWORD_COLLECTOR;

	return (events & SAMPLED_ALLOC ? for_allocations : 0) |
	       (events & SAMPLED_LOCK ? KEYWORD_CONTENTION : 0);
}

void dotnet_samples_init(struct dotnet_samples *samples, struct outbox *outbox,
			 u32 events)
{
	*samples =
		(struct dotnet_samples){ outbox, events & DOTNET_SAMPLES,
					 .tids = g_hash_table_new(NULL, NULL) };
}

void dotnet_samples_exit(struct dotnet_samples *samples)
{
	g_hash_table_unref(samples->tids);
}

/* A thread that has ended by now is remembered as 0. */
static u32 readers_tid(struct dotnet_samples *samples, u32 inner_tid)
{
	const struct diagnostics *target = samples->outbox->target;
	void *key = GUINT_TO_POINTER(inner_tid);
	g_autoptr(GArray) tids = NULL;

	if (!inner_tid || target->view.inner_pid == (u32)target->pid)
		return inner_tid;
	if (g_hash_table_contains(samples->tids, key))
		return GPOINTER_TO_UINT(
			g_hash_table_lookup(samples->tids, key));

	if (g_hash_table_size(samples->tids) > TIDS_MAX)
		g_hash_table_remove_all(samples->tids);
	g_hash_table_insert(samples->tids, key, NULL);
	tids = g_array_new(FALSE, FALSE, sizeof(pid_t));
	proc_list_threads(target->pid, tids);
	for (guint i = 0; i < tids->len; i++) {
		pid_t tid = g_array_index(tids, pid_t, i);

		g_hash_table_insert(samples->tids,
				    GUINT_TO_POINTER(
					    proc_inner_tid(target->pid, tid)),
				    GINT_TO_POINTER(tid));
	}
	return GPOINTER_TO_UINT(g_hash_table_lookup(samples->tids, key));
}

static void emit(struct dotnet_samples *samples,
		 const struct nettrace_event *event,
		 struct runtime_sample_record head, const char *text)
{
	const struct diagnostics *target = samples->outbox->target;
	size_t depth =
		head.flags & SAMPLE_ENDS ? 0 : event->stack.left / sizeof(u64);
	g_autofree struct runtime_sample_record *sample = NULL;

	head.record.time = event->time - target->view.clock_offset;
	head.pid = target->pid;
	head.tid = readers_tid(samples, event->thread);
	head.depth = MIN(depth, SAMPLE_FRAMES_MAX);
	head.flags |= SAMPLE_MACHINE_CODE |
		      (depth >= FRAMES_MAX ? SAMPLE_CUT : 0);
	sample = runtime_sample_create(&head, event->stack.pos, text);
	outbox_add(samples->outbox, &sample->record);
}

static void take_tick(struct dotnet_samples *samples,
		      const struct nettrace_event *event)
{
	struct cursor fields = event->payload;
	struct allocation_tick tick;
	g_autofree char *type = cursor_read(&fields, &tick, sizeof(tick)) ?
					nettrace_take_text(&fields) :
					NULL;

	if (type)
		emit(samples, event,
		     (struct runtime_sample_record){ .kind = SAMPLE_ALLOCATION,
						     .amount = tick.amount },
		     type);
}

/* The object's address and size follow the type's name. */
static void take_sampled(struct dotnet_samples *samples,
			 const struct nettrace_event *event)
{
	struct runtime_sample_record head = { .kind = SAMPLE_ALLOCATION,
					      .interval = RANDOM_INTERVAL };
	struct cursor fields = event->payload;
	g_autofree char *type =
		cursor_take(&fields, sizeof(struct allocation_sampled)) ?
			nettrace_take_text(&fields) :
			NULL;

	if (type && cursor_take(&fields, sizeof(u64)) &&
	    cursor_read(&fields, &head.amount, sizeof(head.amount)))
		emit(samples, event, head, type);
}

/* The runtime's own locks are not the program's. */
static void take_contention(struct dotnet_samples *samples,
			    const struct nettrace_event *event)
{
	struct runtime_sample_record head = { .kind = SAMPLE_MONITOR,
					      .key = event->thread,
					      .amount = TIME_NEVER };
	struct contention_start start = { 0 };

	memcpy(&start, event->payload.pos,
	       MIN(event->payload.left, sizeof(start)));
	if (start.is_native)
		return;
	if (event->id == EVENT_CONTENTION_STOP) {
		head.flags = SAMPLE_ENDS;
		emit(samples, event, head, "");
		return;
	}
	head.lock.address = start.lock;
	head.lock.owner_tid = readers_tid(samples, start.owner);
	emit(samples, event, head, LOCK_CLASS);
}

static void take_event(void *context, const struct nettrace_event *event)
{
	struct dotnet_samples *samples = context;
	bool is_random = samples->version >= VERSION_WITH_RANDOM_SAMPLING;

	if (strcmp(event->provider, RUNTIME_PROVIDER) != 0)
		return;
	if (event->id == EVENT_CONTENTION_START ||
	    event->id == EVENT_CONTENTION_STOP)
		take_contention(samples, event);
	else if (event->id == EVENT_ALLOCATION_SAMPLED && is_random)
		take_sampled(samples, event);
	else if (event->id == EVENT_ALLOCATION_TICK && !is_random)
		take_tick(samples, event);
}

static void describe_source(struct dotnet_samples *samples, u64 time,
			    u32 events, const char *why_not)
{
	emit(samples, &(struct nettrace_event){ .time = time },
	     (struct runtime_sample_record){ .kind = SAMPLE_SOURCE,
					     .amount = events },
	     why_not);
}

void dotnet_samples_refuse(struct dotnet_samples *samples, const char *reason)
{
	if (!samples->events)
		return;
	if (samples->began)
		outbox_note(
			samples->outbox,
			".NET %u STOPPED giving its allocations and locks: %s",
			samples->outbox->target->pid, reason);
	else
		describe_source(samples,
				kernel_time_ns() + samples->outbox->target->view
							   .clock_offset,
				0, reason);
}

static void take_beginning(void *context, u64 time)
{
	struct dotnet_samples *samples = context;

	samples->began = time;
	describe_source(samples, time, samples->events, "");
}

static void take_completion(void *context, u64 time)
{
}

static void take_loss(void *samples, u64 since, u64 until)
{
	((struct dotnet_samples *)samples)->has_lost = true;
}

const struct nettrace_ops dotnet_samples_ops = { take_beginning, take_event,
						 take_completion, take_loss,
						 .wants_stacks = true };
