// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"
#include "process/proc.h"
#include "process/timens.h"
#include "runtime/hotspot/flight/deliveries.h"
#include "runtime/hotspot/flight/events.h"
#include "runtime/hotspot/agent/no-parks.h"

#define POLL_TIME (5 * NSEC_PER_MSEC)
#define WAITING_POLL_US 10000
/* The process that closes a journal reads the same files, so the latest ones stay for this long. */
#define KEEP_FOR_CLOSER (5 * NSEC_PER_SEC)
#define KEPT_MAX 8
#define DELIVERY_MAX (1L << 30)

struct deliveries {
	struct journal_writer *journal;
	u32 pid;
	u32 inner_pid;
	s64 clock_offset;
	uid_t uid;
	int dir;
	struct flight_events events;
	struct flight_parks parks;

	GBytes *current; /* the delivery that is being read, or NULL */
	u32 next; /* the number of the next delivery */
	u32 removed; /* how many of their files have been removed */
	u64 taken_at; /* when the latest was opened */
	u64 delivered; /* when the agent made the latest that has been read */
	u64 asked; /* when the last journal ended, or 0 */
	bool has_ended; /* no more will be read */
	bool was_asked_last;
	bool has_told_of_other;
};

static void write_event(void *context, struct runtime_event_record *head,
			struct runtime_texts texts)
{
	struct deliveries *deliveries = context;
	g_autofree struct runtime_event_record *record =
		runtime_event_create(head, texts);

	record->pid = deliveries->pid;
	record->record.time -= deliveries->clock_offset;
	journal_append(deliveries->journal, &record->record);
}

static void write_park(void *context, struct runtime_sample_record *park)
{
	struct deliveries *deliveries = context;

	park->pid = deliveries->pid;
	park->record.time -= deliveries->clock_offset;
	journal_append(deliveries->journal, &park->record);
}

static void write_method(void *context, const struct agent_method *method)
{
	struct deliveries *deliveries = context;

	journal_append_sampled_method(deliveries->journal, deliveries->pid,
				      method->record.time -
					      deliveries->clock_offset,
				      method);
}

static void refuse(struct deliveries *deliveries, const char *reason)
{
	struct runtime_event_record head = {
		.record.time = kernel_time_ns() + deliveries->clock_offset,
		.kind = RUNTIME_REFUSAL,
		.flags = deliveries->has_ended ? 0 : RUNTIME_PASSING,
		.numbers.topics = FLIGHT_TOPICS,
	};

	if (deliveries->events.emit)
		write_event(deliveries, &head,
			    (struct runtime_texts){ .reason = reason });
	if (deliveries->events.parks)
		journal_remark(deliveries->journal, kernel_time_ns(),
			       "JVM %u: " FLIGHT_NO_PARKS, deliveries->pid,
			       reason);
}

struct deliveries *deliveries_create(const struct process *process,
				     const char *log,
				     const struct live_runtimes *live)
{
	struct deliveries *deliveries = g_new(struct deliveries, 1);
	g_autofree char *dir = g_path_get_dirname(log);

	*deliveries = (struct deliveries){
		live->journal,
		process->pid,
		process->view.inner_pid,
		process->view.clock_offset,
		process->view.uid,
		view_find(&process->view, dir, O_DIRECTORY)
	};
	flight_events_init(&deliveries->events,
			   live->options.runtime_events ? write_event : NULL,
			   deliveries);
	flight_parks_init(&deliveries->parks, write_park, write_method,
			  deliveries);
	if (live->options.samples & SAMPLED_LOCK)
		deliveries->events.parks = &deliveries->parks;
	if (deliveries->dir >= 0)
		return deliveries;

	refuse(deliveries,
	       "the agent's directory could not be opened; raise 'ulimit -Hn'");
	deliveries_destroy(deliveries);
	return NULL;
}

static void remove_read_files(struct deliveries *deliveries, u32 spared)
{
	for (; deliveries->removed + spared < deliveries->next;
	     deliveries->removed++) {
		g_autofree char *name = g_strdup_printf(FLIGHT_DELIVERY,
							deliveries->inner_pid,
							deliveries->removed);

		unlinkat(deliveries->dir, name, 0);
	}
}

void deliveries_destroy(struct deliveries *deliveries)
{
	remove_read_files(deliveries, 0);
	flight_events_exit(&deliveries->events);
	flight_parks_exit(&deliveries->parks);
	g_bytes_unref(deliveries->current);
	if (deliveries->dir >= 0)
		close(deliveries->dir);
	g_free(deliveries);
}

/* In a shared spool, only the file's owner can remove the file. */
static void ask(const struct deliveries *deliveries, bool for_last)
{
	g_autofree char *name =
		g_strdup_printf(for_last ? FLIGHT_ASK_LAST : FLIGHT_ASK,
				deliveries->inner_pid);
	int fd = openat(deliveries->dir, name, O_CREAT | O_EXCL | O_CLOEXEC,
			0600);

	if (fd < 0)
		return;
	(void)!fchown(fd, deliveries->uid, -1);
	close(fd);
}

/* The file is the JVM's, which could shorten it under a mapping. Returns 0 if the file is not there yet. */
static int open_next(struct deliveries *deliveries)
{
	g_autofree char *name = g_strdup_printf(FLIGHT_DELIVERY,
						deliveries->inner_pid,
						deliveries->next);
	struct cursor bytes = { 0 };
	struct stat st;
	int fd = view_open_found(openat(deliveries->dir, name,
					O_PATH | O_NOFOLLOW | O_CLOEXEC),
				 &st);

	if (fd < 0)
		return 0;
	deliveries->next++;
	deliveries->taken_at = monotonic_ns();
	if (st.st_size <= DELIVERY_MAX) {
		void *room = g_malloc(st.st_size);

		bytes = (struct cursor){ room, read(fd, room, st.st_size) };
		deliveries->current = g_bytes_new_take(room, st.st_size);
	}
	close(fd);
	if (bytes.left != (size_t)st.st_size)
		return fail("a delivery is unreadable, or larger than 1 GiB");
	return flight_events_begin(&deliveries->events, bytes) ?: 1;
}

static void end_delivery(struct deliveries *deliveries)
{
	struct flight_events *events = &deliveries->events;

	deliveries->delivered =
		events->trailer.last.time - deliveries->clock_offset;
	deliveries->has_ended = events->trailer.flags & FLIGHT_IS_LAST;
	if (events->has_lost)
		journal_remark(
			deliveries->journal, kernel_time_ns(),
			"JVM %u's flight recorder DROPPED EVENTS, so the counts of -e jit and -e lock are too low; start it with -XX:FlightRecorderOptions:memorysize=100m",
			deliveries->pid);
	if (events->has_other_recording && !deliveries->has_told_of_other)
		journal_remark(
			deliveries->journal, kernel_time_ns(),
			"JVM %u has a flight recording of its own, which keeps its settings, and also got the events that jitprof asked for meanwhile",
			deliveries->pid);
	deliveries->has_told_of_other |= events->has_other_recording;
	events->has_lost = false;
	events->has_other_recording = false;
}

static void give_up(struct deliveries *deliveries)
{
	g_autofree char *failure = failure_take();
	g_autofree char *reason =
		g_strconcat("its flight recording cannot be read: ", failure,
			    NULL);

	deliveries_ask_last(deliveries);
	deliveries->has_ended = true;
	refuse(deliveries, reason);
}

/* Returns whether there was anything to do. */
static bool step(struct deliveries *deliveries)
{
	bool is_reading = deliveries->current;
	int ret;

	if (deliveries->has_ended)
		return false;
	ret = is_reading ? flight_events_step(&deliveries->events) :
			   open_next(deliveries);
	if (ret < 0)
		give_up(deliveries);
	else if (!ret && is_reading)
		end_delivery(deliveries);
	if (ret <= 0)
		g_clear_pointer(&deliveries->current, g_bytes_unref);
	return ret || is_reading;
}

void deliveries_poll(struct deliveries *deliveries)
{
	u64 now = monotonic_ns();

	remove_read_files(deliveries,
			  now > deliveries->taken_at + KEEP_FOR_CLOSER ?
				  0 :
				  KEPT_MAX);
	while (step(deliveries) && monotonic_ns() < now + POLL_TIME)
		;
}

void deliveries_end_journal(struct deliveries *deliveries)
{
	deliveries->asked = kernel_time_ns();
	deliveries->has_told_of_other = false;
	flight_parks_forget(&deliveries->parks);
	ask(deliveries, false);
}

/* Returns false if the JVM has ended, or the deadline has come, before a delivery from after @time. */
static bool await(struct deliveries *deliveries, u64 time, u64 deadline)
{
	for (;; g_usleep(WAITING_POLL_US)) {
		bool is_running = proc_is_running((pid_t)deliveries->pid);

		while (deliveries->delivered < time && step(deliveries))
			;
		if (deliveries->has_ended || deliveries->delivered >= time)
			return true;
		if (!is_running || monotonic_ns() > deadline)
			return false;
	}
}

void deliveries_complete_journal(struct deliveries *deliveries, u64 deadline)
{
	if (!await(deliveries, deliveries->asked, deadline))
		refuse(deliveries,
		       "it did not deliver its last events in time");
}

void deliveries_ask_last(struct deliveries *deliveries)
{
	if (!deliveries->has_ended && !deliveries->was_asked_last)
		ask(deliveries, true);
	deliveries->was_asked_last = true;
}

void deliveries_finish(struct deliveries *deliveries, u64 deadline)
{
	if (await(deliveries, TIME_NEVER,
		  deliveries->was_asked_last ? deadline : 0))
		return;
	refuse(deliveries,
	       deliveries->was_asked_last &&
			       proc_is_running((pid_t)deliveries->pid) ?
		       "it did not deliver its last events in time" :
		       "it ended without its shutdown hooks, as when it is killed, and its last events were lost; end the recording first");
	deliveries->has_ended = true;
}
