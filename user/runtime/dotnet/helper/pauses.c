// SPDX-License-Identifier: GPL-2.0-only
/* One thread may stop the program and another restart it, so the events wait until they can be sorted. */

#include "runtime/dotnet/helper/pauses.h"
#include "base/clock.h"
#include "base/search.h"
#include "runtime/dotnet/helper/events.h"

enum {
	EVENT_COLLECTION_START = 1,
	EVENT_COLLECTION_END = 2,
	EVENT_RESTARTING = 7,
	EVENT_SUSPENDED = 8,
	EVENT_SUSPENDING = 9,
};

#define SUSPEND_FOR_COLLECTION 1
#define SUSPEND_FOR_BACKGROUND 6
#define TYPE_BACKGROUND 1
#define STEPS_MAX (1U << 20)
#define REQUESTS_MAX 4096

struct step {
	u64 time;
	u32 thread;
	u32 event;
	union {
		u32 why_suspending;
		struct {
			u32 number;
			u32 generation;
			u32 cause;
			u32 type;
		} collection;
	};
};

/* The runtime's names, by its numbers */
static const char *const causes[] = {
	"AllocSmall",	     "Induced",
	"LowMemory",	     "Empty",
	"AllocLarge",	     "OutOfSpaceSOH",
	"OutOfSpaceLOH",     "InducedNotForced",
	"Internal",	     "InducedLowMemory",
	"InducedCompacting", "LowMemoryHost",
};

void dotnet_pauses_init(struct dotnet_pauses *pauses, runtime_event_fn *emit,
			void *context)
{
	*pauses = (struct dotnet_pauses){
		emit, context, g_array_new(FALSE, FALSE, sizeof(struct step)),
		.requests = g_hash_table_new_full(NULL, NULL, NULL, g_free)
	};
}

void dotnet_pauses_exit(struct dotnet_pauses *pauses)
{
	g_array_unref(pauses->steps);
	g_hash_table_unref(pauses->requests);
}

static void start_collection(struct dotnet_pauses *pauses,
			     const struct step *step)
{
	static const char *const names[] = { "Gen 0", "Gen 1", "Gen 2" };
	bool is_background = step->collection.type == TYPE_BACKGROUND;

	*(is_background ? &pauses->background :
			  &pauses->foreground) = (struct open_collection){
		{ .record.time = step->time,
		  .tid = step->thread,
		  .kind = RUNTIME_COLLECTION,
		  .id = step->collection.number },
		is_background ? "Background Gen 2" :
				names[MIN(step->collection.generation, 2)],
		step->collection.cause < ARRAY_SIZE(causes) ?
			causes[step->collection.cause] :
			"",
	};
}

static void end_collection(struct open_collection *open,
			   const struct step *step)
{
	if (!open->head.kind || open->head.id != step->collection.number)
		return;
	open->head.duration = step->time - open->head.record.time;
	open->has_ended = true;
}

static void emit_if_ended(struct dotnet_pauses *pauses,
			  struct open_collection *open)
{
	if (!open->has_ended || pauses->pause.kind)
		return;
	pauses->emit(pauses->context, &open->head,
		     (struct runtime_texts){ open->name,
					     .reason = open->cause });
	*open = (struct open_collection){ 0 };
}

/* A thread may ask for a pause while another's is still going on. */
static void start_pause(struct dotnet_pauses *pauses, const struct step *step)
{
	const struct step *request =
		g_hash_table_lookup(pauses->requests,
				    GUINT_TO_POINTER(step->thread));
	u64 start;

	if (!request)
		return;
	start = MIN(MAX(request->time, pauses->last_restart), step->time);
	pauses->pause = (struct runtime_event_record){
		.record.time = start,
		.tid = step->thread,
		.kind = request->why_suspending == SUSPEND_FOR_COLLECTION ||
					request->why_suspending ==
						SUSPEND_FOR_BACKGROUND ?
				RUNTIME_COLLECTION_PAUSE :
				RUNTIME_SAFEPOINT,
		.numbers.safepoint.stopping = step->time - start,
	};
	g_hash_table_remove(pauses->requests, GUINT_TO_POINTER(step->thread));
}

/* A collection begins inside its first pause, and is stretched to cover all its pauses. */
static void charge(struct open_collection *open,
		   struct runtime_event_record *pause)
{
	struct runtime_event_record *head = &open->head;
	u64 end = MAX(head->record.time + head->duration,
		      pause->record.time + pause->duration);

	pause->id = head->id;
	head->record.time = MIN(head->record.time, pause->record.time);
	head->duration = end - head->record.time;
	head->numbers.collection.paused += pause->duration;
	head->numbers.collection.longest_pause =
		MAX(head->numbers.collection.longest_pause, pause->duration);
}

/* The end of the restart would be too late: the threads that it wakes may take the restarting thread's core. */
static void end_pause(struct dotnet_pauses *pauses, const struct step *step)
{
	struct runtime_event_record *pause = &pauses->pause;
	struct open_collection *open = pauses->foreground.head.kind ?
					       &pauses->foreground :
					       &pauses->background;
	const char *name = "Suspension";

	pauses->last_restart = step->time;
	if (!pause->kind)
		return;
	pause->duration = step->time - pause->record.time;
	if (pause->kind == RUNTIME_COLLECTION_PAUSE) {
		name = open->name ?: "Collection";
		if (open->head.kind)
			charge(open, pause);
	}
	pauses->emit(pauses->context, pause, (struct runtime_texts){ name });
	pause->kind = 0;
}

static void take_step(struct dotnet_pauses *pauses, const struct step *step)
{
	switch (step->event) {
	case EVENT_SUSPENDING:
		if (g_hash_table_size(pauses->requests) >= REQUESTS_MAX)
			g_hash_table_remove_all(pauses->requests);
		g_hash_table_insert(pauses->requests,
				    GUINT_TO_POINTER(step->thread),
				    g_memdup2(step, sizeof(*step)));
		break;
	case EVENT_SUSPENDED:
		start_pause(pauses, step);
		break;
	case EVENT_RESTARTING:
		end_pause(pauses, step);
		break;
	case EVENT_COLLECTION_START:
		start_collection(pauses, step);
		break;
	default:
		end_collection(&pauses->foreground, step);
		end_collection(&pauses->background, step);
	}
	emit_if_ended(pauses, &pauses->foreground);
	emit_if_ended(pauses, &pauses->background);
}

static int compare_steps(const void *a, const void *b)
{
	return COMPARE(((const struct step *)a)->time,
		       ((const struct step *)b)->time);
}

void dotnet_pauses_advance(struct dotnet_pauses *pauses, u64 time)
{
	const struct step *steps = (const void *)pauses->steps->data;
	guint count = 0;

	g_array_sort(pauses->steps, compare_steps);
	while (count < pauses->steps->len && steps[count].time < time)
		take_step(pauses, &steps[count++]);
	if (count)
		g_array_remove_range(pauses->steps, 0, count);
}

static void take_event(void *context, const struct nettrace_event *event)
{
	struct step step = { event->time, event->thread, event->id };
	struct dotnet_pauses *pauses = context;

	if (strcmp(event->provider, RUNTIME_PROVIDER) != 0 ||
	    (event->id != EVENT_COLLECTION_START &&
	     event->id != EVENT_COLLECTION_END &&
	     (event->id < EVENT_RESTARTING || event->id > EVENT_SUSPENDING)))
		return;
	memcpy(&step.collection, event->payload.pos,
	       MIN(event->payload.left, sizeof(step.collection)));
	if (pauses->steps->len < STEPS_MAX)
		g_array_append_val(pauses->steps, step);
	else
		pauses->has_lost = true;
}

static void take_beginning(void *context, u64 time)
{
	struct dotnet_pauses *pauses = context;
	struct runtime_event_record watch = { .record.time = time,
					      .kind = RUNTIME_WATCH,
					      .duration = TIME_NEVER,
					      .numbers.topics = PAUSE_TOPICS };

	pauses->emit(pauses->context, &watch, (struct runtime_texts){ 0 });
}

/* This comes with most events, so it sorts only when many have gathered. */
static void take_completion(void *context, u64 time)
{
	struct dotnet_pauses *pauses = context;

	if (pauses->steps->len && !(pauses->steps->len % 4096))
		dotnet_pauses_advance(pauses, time);
}

static void take_loss(void *pauses, u64 since, u64 until)
{
	((struct dotnet_pauses *)pauses)->has_lost = true;
}

const struct nettrace_ops dotnet_pauses_ops = { take_beginning, take_event,
						take_completion, take_loss };
