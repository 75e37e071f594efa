/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_HOTSPOT_PERF_MAP_H
#define JITPROF_RUNTIME_HOTSPOT_PERF_MAP_H

#include "runtime/live.h"

/* The requests for the perf map of one JVM that has no agent. */
struct map_requests {
	bool has_begun;
	u64 due; /* the time of the next request; TIME_NEVER once a request has failed */
	u64 interval;
	pid_t helper; /* the process that is making a request, or 0 */
	bool gave_map;
	bool was_late; /* the last map did not come in time */
	bool had_map; /* the file was there before we asked */
};

/* @is_unresponsive: the JVM has ignored another request, so no map is requested. */
void map_requests_begin(struct map_requests *requests, bool is_unresponsive);
bool map_requests_are_due(const struct map_requests *requests);
/* Whether any request has had its answer. */
bool map_requests_were_answered(const struct map_requests *requests);
/* Call this function once the process's files can be reached. */
void map_requests_look_for_map(struct map_requests *requests,
			       const struct process *process);

/* These two collect the answer to an earlier request, and make a new one only if @wants_map. */
void map_requests_poll(struct map_requests *requests, struct live_runtimes *all,
		       const struct process *process, bool wants_map);
/* map_requests_flush() waits for the answer, unless the process has ended. */
void map_requests_flush(struct map_requests *requests,
			struct live_runtimes *all,
			const struct process *process, bool wants_map);

/* Removes the map, if it exists only because we asked. */
void map_requests_remove_map(const struct map_requests *requests,
			     const struct live_runtimes *all,
			     const struct process *process);
void map_requests_cancel(struct map_requests *requests);

#endif /* JITPROF_RUNTIME_HOTSPOT_PERF_MAP_H */
