// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "process/ledger.h"
#include "runtime/hotspot/attach/map-request.h"
#include "runtime/hotspot/perf-map.h"

#define INTERVAL_FIRST (NSEC_PER_SEC / 2)
#define INTERVAL_MAX (32 * NSEC_PER_SEC)
/* How long the end of a recording waits for the last maps of all JVMs together. */
#define LAST_PATIENCE (10 * NSEC_PER_SEC)
#define POLL_US 2000

enum map_action {
	MAP_FIND,
	MAP_LIST,
	MAP_REMOVE
};

/* Returns whether the perf map of @process was there. */
static bool handle_map(const struct process *process, enum map_action action,
		       int ledger)
{
	g_autofree char *name =
		g_strdup_printf("perf-%u.map", process->view.inner_pid);
	int tmp = view_find(&process->view, "/tmp", O_DIRECTORY);
	bool found;

	if (tmp < 0)
		return false;

	found = !faccessat(tmp, name, F_OK, AT_SYMLINK_NOFOLLOW);
	if (action == MAP_LIST)
		ledger_add(ledger, process->pid, tmp, name);
	else if (action == MAP_REMOVE)
		unlinkat(tmp, name, 0);
	close(tmp);
	return found;
}

void map_requests_begin(struct map_requests *requests, bool is_unresponsive)
{
	*requests = (struct map_requests){
		.has_begun = true,
		.due = is_unresponsive ? TIME_NEVER :
					 monotonic_ns() + INTERVAL_FIRST,
		.interval = INTERVAL_FIRST,
	};
}

bool map_requests_were_answered(const struct map_requests *requests)
{
	return requests->interval > INTERVAL_FIRST;
}

bool map_requests_are_due(const struct map_requests *requests)
{
	return monotonic_ns() >= requests->due;
}

void map_requests_look_for_map(struct map_requests *requests,
			       const struct process *process)
{
	if (!map_requests_were_answered(requests))
		requests->had_map = handle_map(process, MAP_FIND, -1);
}

void map_requests_cancel(struct map_requests *requests)
{
	if (requests->helper && !kill(requests->helper, SIGKILL))
		TEMP_FAILURE_RETRY(waitpid(requests->helper, NULL, 0));
	requests->helper = 0;
}

static void collect_answer(struct map_requests *requests,
			   const struct live_runtimes *all,
			   const struct process *process)
{
	int status;

	if (!requests->helper ||
	    waitpid(requests->helper, &status, WNOHANG) <= 0)
		return;

	requests->helper = 0;
	requests->gave_map |= !status;
	requests->interval = MIN(2 * requests->interval, INTERVAL_MAX);
	requests->due = status ? TIME_NEVER :
				 monotonic_ns() + requests->interval;
	if (!status && !requests->had_map)
		handle_map(process, MAP_LIST, all->options.ledger);
}

void map_requests_poll(struct map_requests *requests, struct live_runtimes *all,
		       const struct process *process, bool wants_map)
{
	collect_answer(requests, all, process);
	if (wants_map && !requests->helper && !process_has_exited(process) &&
	    map_requests_are_due(requests))
		requests->helper = map_request_begin((pid_t)process->pid);
}

static void await_answer(struct map_requests *requests,
			 struct live_runtimes *all,
			 const struct process *process)
{
	all->deadline = all->deadline ?: monotonic_ns() + LAST_PATIENCE;
	while (requests->helper && monotonic_ns() < all->deadline &&
	       !interrupted()) {
		g_usleep(POLL_US);
		collect_answer(requests, all, process);
	}
	requests->was_late |= requests->helper;
	map_requests_cancel(requests);
}

void map_requests_flush(struct map_requests *requests,
			struct live_runtimes *all,
			const struct process *process, bool wants_map)
{
	collect_answer(requests, all, process);
	if (process_has_exited(process)) {
		map_requests_cancel(requests);
		return;
	}

	await_answer(requests, all, process);
	if (wants_map && process->sampled && !requests->was_late &&
	    requests->due != TIME_NEVER) {
		requests->helper = map_request_begin((pid_t)process->pid);
		await_answer(requests, all, process);
	}
}

void map_requests_remove_map(const struct map_requests *requests,
			     const struct live_runtimes *all,
			     const struct process *process)
{
	if (!requests->gave_map || requests->had_map)
		return;

	handle_map(process, MAP_REMOVE, -1);
	ledger_remove_process(all->options.ledger, process->pid);
}
