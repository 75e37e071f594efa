// SPDX-License-Identifier: GPL-2.0-only
/*
 * The ids of modules and assemblies are addresses, which are used again after an unload, and the
 * events of different threads arrive out of order. So changes wait until no earlier one can come.
 *
 * The list shows what was there while it was being made. An entry is valid from the start of the
 * first session only if no change has touched the entry since. Otherwise the changes themselves
 * tell what came when, and the entry is dropped.
 */

#include <errno.h>
#include <sys/uio.h>

#include "base/clock.h"
#include "base/search.h"
#include "journal/record.h"
#include "journal/report.h"
#include "process/timens.h"
#include "runtime/dotnet/helper/history.h"

#define HELD_MAX (512U << 20)
#define IDS_MAX (1U << 18)
#define ASSEMBLY_NAME_MAX 256
#define BYTES_MAX (1U << 20) /* of one method */

void code_history_exit(struct code_history *history)
{
	g_ptr_array_unref(history->changes);
	g_ptr_array_unref(history->listed);
	g_hash_table_unref(history->assemblies);
	g_hash_table_unref(history->modules);
	precompiled_exit(&history->precompiled);
	decoder_exit(&history->decoder);
	dotnet_lines_exit(&history->lines);
}

/* The weight covers the fact's report too, which has the name of an assembly. */
static size_t weight_of(const struct fact *fact)
{
	return sizeof(*fact) + ASSEMBLY_NAME_MAX + strlen(fact->name ?: "") +
	       strlen(fact->result ?: "") + strlen(fact->path ?: "") +
	       (fact->bytes ? fact->size : 0) +
	       2 * sizeof(u32) * fact->nr_entries;
}

static void read_bytes(struct code_history *history, struct fact *fact)
{
	g_autofree void *bytes = g_malloc(fact->size);
	struct iovec ours = { bytes, fact->size },
		     theirs = { GSIZE_TO_POINTER(fact->id), fact->size };
	ssize_t got =
		process_vm_readv(history->target->pid, &ours, 1, &theirs, 1, 0);

	history->is_unreadable |= got < 0 && errno == EPERM;
	if (got == fact->size)
		fact->bytes =
			g_bytes_new_take(g_steal_pointer(&bytes), fact->size);
}

/* Returns whether the fact can be reported. */
static bool complete_code(struct code_history *history, struct fact *fact)
{
	if (!fact->size)
		fact->size = precompiled_size(&history->precompiled, fact->id);
	if (!fact->size || fact->size > JITPROF_CODE_MAX ||
	    fact->id >= JOURNAL_BYTECODE_BASE)
		return false;
	if (fact->name && fact->size <= BYTES_MAX && !history->only_lines)
		read_bytes(history, fact);
	fact->read_time = kernel_time_ns();
	return true;
}

static void hold(void *context, struct fact *fact)
{
	struct code_history *history = context;
	bool is_listed = fact->change == CHANGE_LISTED;

	if (fact->subject == SUBJECT_MODULE && fact->change == CHANGE_UNLOADED)
		precompiled_forget(&history->precompiled);
	if ((is_listed && history->has_list) ||
	    (fact->subject == SUBJECT_CODE && !complete_code(history, fact))) {
		fact_destroy(fact);
		return;
	}
	/* A silence was taken for the absence of changes, so the list was reported without this one. */
	if (!is_listed && history->has_merged &&
	    fact->time <= history->listed_by)
		history->lost_since = history->asked;
	if (is_listed)
		history->listed_by = MAX(history->listed_by, fact->time);
	g_ptr_array_add(is_listed ? history->listed : history->changes, fact);
	history->held += weight_of(fact);
	if (history->held > HELD_MAX)
		history->fault = "it told of more code than jitprof can hold";
}

void code_history_init(struct code_history *history, struct outbox *outbox,
		       bool only_lines)
{
	const struct diagnostics *target = outbox->target;

	*history = (struct code_history){
		target,
		outbox,
		only_lines,
		.asked = kernel_time_ns(),
		.changes = g_ptr_array_new_with_free_func(
			(GDestroyNotify)fact_destroy),
		.listed = g_ptr_array_new_with_free_func(
			(GDestroyNotify)fact_destroy),
		.assemblies = g_hash_table_new_full(NULL, NULL, NULL, g_free),
		.modules = g_hash_table_new(NULL, NULL),
		.listening = TIME_NEVER,
		.lost_since = TIME_NEVER,
	};
	decoder_init(&history->decoder, hold, history);
	dotnet_lines_init(&history->lines, outbox);
	precompiled_init(&history->precompiled, target->pid, &target->view);
}

/* A time outside the session shows a clock that is not ours, and would put names anywhere. */
static u64 our_time(struct code_history *history, u64 time)
{
	time -= history->target->view.clock_offset;
	if (time + NSEC_PER_SEC >= history->asked &&
	    time <= kernel_time_ns() + NSEC_PER_SEC)
		return time;
	history->fault = "its events have an unknown clock";
	return history->asked;
}

static void check_clock(void *history, u64 time)
{
	our_time(history, time);
}

static void take_event(void *context, const struct nettrace_event *theirs)
{
	struct code_history *history = context;
	struct nettrace_event event = *theirs;

	event.time = our_time(history, event.time);
	if (history->fault)
		return;
	if (event_is_from_jit(&event))
		history->listening = MIN(history->listening, event.time);
	if (!decoder_take(&history->decoder, &event))
		history->fault = "its events are malformed";
}

static void take_change(void *context, const struct nettrace_event *event)
{
	struct code_history *history = context;
	u64 time = our_time(history, event->time);

	history->latest = MAX(history->latest, time);
	take_event(history, event);
}

/* A session's last sequence point comes well after the runtime has stopped writing events. */
static void take_completion(void *context, u64 time)
{
	struct code_history *history = context;

	time = our_time(history, time);
	if (!history->fault)
		history->complete =
			MAX(history->complete, MIN(time, history->latest));
}

static void take_loss(void *context, u64 since, u64 until)
{
	struct code_history *history = context;

	since = our_time(history, since);
	history->lost_since = MIN(history->lost_since, since);
}

static void take_gap_in_list(void *history, u64 since, u64 until)
{
	((struct code_history *)history)->list_has_gaps = true;
}

const struct nettrace_ops code_history_changes = { check_clock, take_change,
						   take_completion, take_loss };
const struct nettrace_ops code_history_list = { check_clock, take_event,
						check_clock, take_gap_in_list };

/* Returns the name that the runtime's own jitdump would have, or NULL. Free it with g_free(). */
static char *name_of(const struct code_history *history,
		     const struct fact *fact)
{
	const char *assembly = g_hash_table_lookup(
		history->assemblies,
		g_hash_table_lookup(history->modules,
				    GSIZE_TO_POINTER(fact->owner)));

	if (!fact->result)
		return g_strdup(fact->name);
	return assembly ? g_strdup_printf("%s [%s] %s", fact->result, assembly,
					  fact->name) :
			  NULL;
}

/* Code whose name is not known still ends the code that it replaces. */
static void report_code(struct code_history *history, const struct fact *fact,
			u64 time)
{
	const struct diagnostics *target = history->target;
	g_autofree char *name = name_of(history, fact);
	bool has_our_ids = target->view.inner_pid == (u32)target->pid;
	struct journal_report head = {
		.record.time = time,
		.pid = target->pid,
		.tid = has_our_ids && fact->change != CHANGE_LISTED ?
			       fact->thread :
			       (u32)target->pid,
		.start = fact->id,
		.size = fact->size,
		.flags = (fact->is_dynamic ? 0 : JOURNAL_REPORT_PINNED) |
			 (fact->change == CHANGE_LISTED ?
				  JOURNAL_REPORT_EARLIER :
				  0),
		.read_time = fact->read_time,
		.overload = fact->overload,
	};
	g_autofree struct journal_report *record =
		report_create(&head, name,
			      fact->bytes ?
				      g_bytes_get_data(fact->bytes, NULL) :
				      NULL);

	outbox_add(history->outbox, &record->record);
}

static void report(struct code_history *history, const struct fact *fact,
		   u64 time)
{
	if (fact->subject == SUBJECT_IL_MAP)
		dotnet_lines_report(&history->lines, fact);
	else if (!history->only_lines)
		report_code(history, fact, time);
}

static void report_state(struct code_history *history, enum journal_type type,
			 u64 time, u64 since)
{
	struct journal_reports state = { RECORD_HEAD(state, type, time),
					 history->target->pid, .since = since };

	outbox_add(history->outbox, &state.record);
}

static GHashTable *table_of(const struct code_history *history,
			    const struct fact *fact)
{
	return fact->subject == SUBJECT_MODULE ? history->modules :
						 history->assemblies;
}

/* For a module or an assembly. */
static void remember(struct code_history *history, const struct fact *fact)
{
	GHashTable *table = table_of(history, fact);

	if (g_hash_table_size(table) >= IDS_MAX) {
		history->fault = "it told of more code than jitprof can hold";
		return;
	}
	g_hash_table_insert(table, GSIZE_TO_POINTER(fact->id),
			    fact->name ?
				    g_strndup(fact->name, ASSEMBLY_NAME_MAX) :
				    GSIZE_TO_POINTER(fact->owner));
	if (fact->subject == SUBJECT_MODULE)
		dotnet_lines_add_module(&history->lines, fact);
}

static void forget(struct code_history *history, const struct fact *fact)
{
	g_hash_table_remove(table_of(history, fact),
			    GSIZE_TO_POINTER(fact->id));
	if (fact->subject == SUBJECT_MODULE)
		dotnet_lines_remove_module(&history->lines, fact->id);
}

static void apply_change(struct code_history *history, const struct fact *fact)
{
	if (fact_has_address(fact))
		report(history, fact, fact->time);
	else if (fact->change == CHANGE_LOADED)
		remember(history, fact);
	else
		forget(history, fact);
}

static int compare_times(const void *a, const void *b)
{
	return COMPARE((*(struct fact *const *)a)->time,
		       (*(struct fact *const *)b)->time);
}

/* A module or an assembly was there from the start unless its first mention is a load. */
static void remember_earlier(struct code_history *history,
			     const GPtrArray *facts, GHashTable *mentioned)
{
	for (guint i = 0; i < facts->len; i++) {
		const struct fact *fact = facts->pdata[i];

		if (!fact_has_address(fact) &&
		    g_hash_table_add(mentioned, GSIZE_TO_POINTER(fact->id)) &&
		    fact->change != CHANGE_LOADED)
			remember(history, fact);
	}
}

/* If changes from the time of the list may be missing, an entry holds only at its own time. */
static void report_list(struct code_history *history)
{
	static const struct range_ops ops = { sizeof(struct range) };
	bool knows_changes = history->complete >= history->listed_by &&
			     history->lost_since > history->listed_by;
	struct fact **changes = (struct fact **)history->changes->pdata;
	struct range_map touched;

	range_map_init(&touched, &ops);
	for (guint i = 0, next = 0; i < history->listed->len; i++) {
		const struct fact *entry = history->listed->pdata[i];

		for (; next < history->changes->len &&
		       changes[next]->time <= entry->time;
		     next++)
			range_map_insert(&touched,
					 &(struct range){
						 changes[next]->id,
						 changes[next]->id +
							 changes[next]->size });
		if (fact_has_address(entry) &&
		    !range_map_first_in(&touched, entry->id,
					entry->id + entry->size))
			report(history, entry,
			       knows_changes ?
				       MIN(history->listening, entry->time) :
				       entry->time);
		/* While a session begins, a load can come without its map. */
		else if (entry->subject == SUBJECT_IL_MAP)
			report(history, entry, entry->time);
		history->held -= weight_of(entry);
	}
	range_map_clear(&touched);
}

static void merge_list(struct code_history *history)
{
	g_autoptr(GHashTable) mentioned = g_hash_table_new(NULL, NULL);

	g_ptr_array_sort(history->listed, compare_times);
	remember_earlier(history, history->changes, mentioned);
	remember_earlier(history, history->listed, mentioned);
	report_list(history);
	g_ptr_array_set_size(history->listed, 0);
	history->has_merged = true;
}

static void report_until(struct code_history *history, u64 time)
{
	GPtrArray *changes = history->changes;
	guint count = 0;

	g_ptr_array_sort(changes, compare_times);
	if (!history->has_merged)
		merge_list(history);
	for (; count < changes->len; count++) {
		const struct fact *fact = changes->pdata[count];

		if (fact->time > time)
			break;
		apply_change(history, fact);
		history->held -= weight_of(fact);
	}
	if (count)
		g_ptr_array_remove_range(changes, 0, count);
}

static void report_progress(struct code_history *history)
{
	if (history->complete > history->reported)
		report_state(history, JOURNAL_REPORTS_WHOLE, history->complete,
			     0);
	history->reported = history->complete;
}

void code_history_advance(struct code_history *history)
{
	if (!history->has_list ||
	    history->complete < MAX(history->listed_by, history->reported + 1))
		return;
	report_until(history, history->complete);
	report_progress(history);
}

void code_history_end(struct code_history *history)
{
	report_until(history, TIME_NEVER);
	if (history->lost_since != TIME_NEVER)
		report_state(history, JOURNAL_REPORTS_LOST, kernel_time_ns(),
			     MIN(history->lost_since, history->complete));
	report_progress(history);
}
