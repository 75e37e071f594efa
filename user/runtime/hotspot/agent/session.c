// SPDX-License-Identifier: MIT

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/clock.h"
#include "protocol/logfile.h"
#include "protocol/agent-library.h"
#include "protocol/extras.h"
#include "runtime/hotspot/agent/session.h"

/* How long the previous session may take to notice that its reader has gone. */
#define CLOSING_SECONDS 5

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t closed = PTHREAD_COND_INITIALIZER;

/* The mutex guards all of this. */
static struct {
	char *text; /* what @options point into; NULL between sessions */
	struct options options;
	int lock;
	struct jitprof *jp;
	struct logfile log;
	u64 lost[2]; /* events and loads, not yet logged */
} session = { .lock = -1, .log.fd = -1 };

static int parse_options(char *text, struct options *ret)
{
	*ret = (struct options){ 0 };
	while (text && *text) {
		const char *word;

		if (!strncmp(text, "dir=", 4)) {
			ret->dir = text + 4;
			break;
		}
		word = strsep(&text, ",");
		if (!strcmp(word, "own"))
			ret->owns_dir = true;
		else if (!strcmp(word, "perf"))
			ret->avoids_module = true;
		else if (!strcmp(word, "lock"))
			ret->samples |= SAMPLED_LOCK;
		else if (!strcmp(word, "waits"))
			ret->samples |= SAMPLED_WAITS;
		else if (!strcmp(word, "jit"))
			ret->runtime_events = true;
		else if (sscanf(word, "alloc=%d", &ret->alloc_interval) == 1)
			ret->samples |= SAMPLED_ALLOC;
		else if (sscanf(word, "live=%d", &ret->alloc_interval) == 1)
			ret->samples |= SAMPLED_LIVE;
		else
			return -EINVAL;
	}
	return 0;
}

/* A JVM may start after the recording has ended. */
static int meet_reader(const char *dir)
{
	struct agent_begin first = { { AGENT_BEGIN, sizeof(first),
				       monotonic_ns() },
				     session.options.alloc_interval };
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/" SPOOL_LOCK_NAME, dir);
	session.lock = open(path, O_RDONLY | O_CLOEXEC);
	if (session.lock < 0)
		return -errno;
	if (!flock(session.lock, LOCK_SH | LOCK_NB))
		return -ESRCH;
	return logfile_create(&session.log, dir, AGENT_LOG_SUFFIX, &first,
			      sizeof(first));
}

static void close_all(void)
{
	jitprof_close(session.jp);
	logfile_close(&session.log);
	if (session.lock >= 0)
		close(session.lock);
	free(session.text);
	session = (typeof(session)){ .lock = -1, .log.fd = -1 };
}

static int open_all(const char *options_text)
{
	struct options *options = &session.options;
	int ret;

	session.text = strdup(options_text);
	ret = session.text ? parse_options(session.text, options) : -ENOMEM;
	options->runtime_events &= !!options->dir;
	options->samples = options->dir ? options->samples : 0;
	if (!ret && options->dir)
		ret = meet_reader(options->dir);
	ret = ret   ?:
		      jitprof_open_in(options->dir, options->avoids_module,
				      &session.jp);
	if (ret)
		close_all();
	return ret;
}

int session_open(const char *options_text, struct options *ret)
{
	struct timespec deadline;
	int err = 0;

	clock_gettime(CLOCK_REALTIME, &deadline);
	deadline.tv_sec += CLOSING_SECONDS;

	pthread_mutex_lock(&mutex);
	while (session.options.dir && !err)
		err = pthread_cond_timedwait(&closed, &mutex, &deadline);
	err = session.text ? -EBUSY : open_all(options_text ?: "");
	*ret = session.options;
	pthread_mutex_unlock(&mutex);
	return err;
}

void session_wait(void)
{
	TEMP_FAILURE_RETRY(flock(session.lock, LOCK_SH));
}

bool session_reader_is_gone(void)
{
	return !flock(session.lock, LOCK_SH | LOCK_NB) || errno != EWOULDBLOCK;
}

static void remove_file(const char *dir, const char *name)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s", dir, name);
	unlink(path);
}

/* A reader that ends normally has removed the directory, but a reader that was killed has not. */
static void remove_dir(const char *dir)
{
	static const char *const suffixes[] = { ".dump", EXTRAS_SUFFIX,
						AGENT_LOG_SUFFIX };
	char name[32];

	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++) {
		snprintf(name, sizeof(name), "jit-%d%s", getpid(), suffixes[i]);
		remove_file(dir, name);
	}
	remove_file(dir, SPOOL_LOCK_NAME);
	rmdir(dir);
}

void session_close(void)
{
	struct stat st;

	pthread_mutex_lock(&mutex);
	/*
	 * If the lock file has been unlinked, the directory is gone or belongs to another reader.
	 */
	if (session.options.owns_dir && !fstat(session.lock, &st) &&
	    st.st_nlink)
		remove_dir(session.options.dir);
	close_all();
	pthread_cond_broadcast(&closed);
	pthread_mutex_unlock(&mutex);
}

static void log_losses(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(session.lost); i++) {
		struct jitprof_lost_record lost = {
			{ AGENT_LOST + i, sizeof(lost) }, session.lost[i]
		};

		if (lost.count &&
		    !logfile_append(&session.log, &lost, sizeof(lost)))
			session.lost[i] = 0;
	}
}

void session_lose(enum agent_record_type kind)
{
	pthread_mutex_lock(&mutex);
	if (session.log.fd >= 0) {
		session.lost[kind - AGENT_LOST]++;
		log_losses();
	}
	pthread_mutex_unlock(&mutex);
}

void session_load(const struct jitprof_code *code)
{
	int err;

	pthread_mutex_lock(&mutex);
	err = session.jp ? jitprof_load(session.jp, code) : 0;
	pthread_mutex_unlock(&mutex);
	if (err)
		session_lose(AGENT_CODE_LOST);
}

void session_unload(const void *start)
{
	pthread_mutex_lock(&mutex);
	if (session.jp)
		jitprof_unload(session.jp, start);
	pthread_mutex_unlock(&mutex);
}

static bool append(const struct jitprof_record *record)
{
	bool done = true;

	pthread_mutex_lock(&mutex);
	if (session.log.fd >= 0) {
		log_losses();
		done = !logfile_append(&session.log, record, record->size);
	}
	pthread_mutex_unlock(&mutex);
	return done;
}

bool session_log(const void *head, size_t head_size, const char *text,
		 const char *more)
{
	size_t size = ALIGN8(head_size + strlen(text) + strlen(more ?: "") + 2);
	struct jitprof_record *record = calloc(1, size);
	bool done = record;

	if (record) {
		stpcpy(stpcpy(mempcpy(record, head, head_size), text) + 1,
		       more ?: "");
		record->size = size;
		done = append(record);
	}
	free(record);
	if (!done)
		session_lose(AGENT_LOST);
	return done;
}

void session_remark(const char *text)
{
	struct agent_remark remark = { .record.type = AGENT_REMARK };

	session_log(&remark, sizeof(remark), text, NULL);
}
