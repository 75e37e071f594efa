// SPDX-License-Identifier: MIT

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "preload/event-log.h"
#include "protocol/agent-log.h"
#include "protocol/logfile.h"

/* The mutex guards the other three. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct logfile log_file = { .fd = -1 };
static bool was_created;
static u64 lost;

static bool append(const struct jitprof_record *record)
{
	const char *spool = was_created ? NULL : spool_choose();
	struct stat st;

	was_created = true;
	if (spool)
		return !logfile_create(&log_file, spool, EVENT_LOG_SUFFIX,
				       record, record->size);
	return logfile_is_open(&log_file) && !fstat(log_file.fd, &st) &&
	       !file_is_abandoned(&st) &&
	       !logfile_append(&log_file, record, record->size);
}

/* @record is NULL for an event that is lost. */
static void append_or_count(const struct jitprof_record *record)
{
	struct jitprof_lost_record losses = { { AGENT_EVENTS_LOST,
						sizeof(losses) } };

	pthread_mutex_lock(&mutex);
	lost += !record || !append(record);
	losses.count = lost;
	if (lost && append(&losses.record))
		lost = 0;
	pthread_mutex_unlock(&mutex);
}

void event_log_add(const struct runtime_event_record *head,
		   const char *const texts[NR_RUNTIME_TEXTS])
{
	struct jitprof_record *record;
	size_t size = sizeof(*head);
	int saved = errno;

	for (int i = 0; i < NR_RUNTIME_TEXTS; i++)
		size += strlen(texts[i] ?: "") + 1;
	record = calloc(1, ALIGN8(size));
	if (record) {
		char *end = mempcpy(record, head, sizeof(*head));

		for (int i = 0; i < NR_RUNTIME_TEXTS; i++)
			end = stpcpy(end, texts[i] ?: "") + 1;
		record->type = AGENT_RUNTIME_EVENT;
		record->size = ALIGN8(size);
	}
	append_or_count(record);
	free(record);
	errno = saved;
}

void event_log_lose(void)
{
	append_or_count(NULL);
}
