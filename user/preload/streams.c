// SPDX-License-Identifier: MIT
/*
 * The lock is held from before a write until the write's records are announced. So the bytes are
 * seen in the file's order, and the writer cannot run code that the module has not stamped. When
 * anything is amiss, the stream is dropped, and the reader finds the later records in the file.
 */

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "preload/abandoned.h"
#include "preload/announce.h"
#include "preload/streams.h"
#include "runtime/report.h"
#include "runtime/switch.h"

#define STREAMS_MAX 4
#define UNCHECKED_MAX (64U << 10)

/*
 * A writer with a buffer of its own passes on records whose code is running already, and the
 * records' own times are then better than the module's stamps. Such a writer is recognized by an
 * old record. The limit is lower if more records follow in the same write.
 */
#define AGE_MAX (10 * NSEC_PER_SEC)
#define AGE_MAX_IN_BATCH (10 * NSEC_PER_MSEC)

struct stream {
	struct assembler assembler;
	off_t seen; /* the bytes that the hooks have seen */
	/* The file's position minus @seen, which must not change within a record */
	off_t unseen;
	size_t unchecked; /* bytes since we looked whether the dump is abandoned */
	bool is_dropped;
	int fd_plus_1; /* 0 in a free slot; also read without the lock */
	/* During a write */
	int cancel_state;
	FILE *file;
};

static struct stream streams[STREAMS_MAX];
pid_t streams_owner;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
/* Keeps a signal handler, or a hook that we call, from waiting for itself. */
static __thread bool inside __attribute__((tls_model("initial-exec")));

static sigset_t holders_signals;

static struct stream *find(int fd)
{
	for (size_t i = 0; i < STREAMS_MAX; i++) {
		if (__atomic_load_n(&streams[i].fd_plus_1, __ATOMIC_RELAXED) ==
		    fd + 1)
			return &streams[i];
	}
	return NULL;
}

static void assign(struct stream *stream, int fd)
{
	assembler_reset(&stream->assembler);
	stream->is_dropped = false;
	__atomic_store_n(&stream->fd_plus_1, fd + 1, __ATOMIC_RELAXED);
}

/*
 * Signals are blocked because a garbage collector may suspend this thread by a signal, and then
 * need the lock. Within stdio, libc's own lock rules that out already.
 */
static void enter(bool in_stdio)
{
	sigset_t all, before;

	if (!in_stdio) {
		sigfillset(&all);
		pthread_sigmask(SIG_BLOCK, &all, &before);
	}
	inside = true;
	pthread_mutex_lock(&lock);
	if (!in_stdio)
		holders_signals = before;
}

static void leave(bool in_stdio)
{
	sigset_t before = holders_signals;

	pthread_mutex_unlock(&lock);
	inside = false;
	if (!in_stdio)
		pthread_sigmask(SIG_SETMASK, &before, NULL);
}

/*
 * fork() must not wait for our lock, since fork() would take stdio's locks after ours, while the
 * hooks take stdio's locks first. If another thread held our lock at the fork, the streams are
 * inconsistent. The program's own fork handlers may use a dump before this handler is called.
 */
static void notice_fork(void)
{
	int saved = errno;

	if (!streams_owner || streams_owner == getpid())
		return;
	if (pthread_mutex_trylock(&lock))
		memset(streams, 0, sizeof(streams));
	pthread_mutex_init(&lock, NULL);
	streams_owner = getpid();
	announce_enter_child();
	errno = saved;
}

/* pthread_atfork() is a stub around a function that only glibc has, and musl would not load us. */
static int at_fork_in_child(void (*handler)(void))
{
	typedef void handler_fn(void);
	int (*add)(handler_fn *, handler_fn *, handler_fn *, void *) =
		dlsym(RTLD_DEFAULT, "__register_atfork") ?:
			dlsym(RTLD_DEFAULT, "pthread_atfork");

	return add ? add(NULL, NULL, handler, NULL) : ENOSYS;
}

/* A child of vfork() shares our memory, but closes descriptors of its own. */
void streams_closing(unsigned int first, unsigned int last)
{
	int saved = errno;

	for (size_t i = 0; i < STREAMS_MAX; i++) {
		int fd = __atomic_load_n(&streams[i].fd_plus_1,
					 __ATOMIC_RELAXED) -
			 1;

		if (fd < 0 || (unsigned int)fd < first ||
		    (unsigned int)fd > last || inside ||
		    getpid() != streams_owner)
			continue;
		enter(false);
		if (streams[i].fd_plus_1 == fd + 1)
			assign(&streams[i], -1);
		leave(false);
	}
	errno = saved;
}

void stream_opened_dump(int fd, bool is_stamped)
{
	struct stream *stream;
	int saved = errno;

	if (fd < 0 || inside)
		return;

	notice_fork();
	stream_closing(fd);
	enter(false);
	if (!streams_owner && !at_fork_in_child(notice_fork))
		streams_owner = getpid();
	stream = find(-1);
	if (stream && streams_owner) {
		assign(stream, fd);
		stream->is_dropped = !is_stamped;
	}
	leave(false);
	errno = saved;
}

/* The descriptor's number may have been closed in a way that we do not see. */
void stream_opened(int fd, const char *path)
{
	if (fd >= 0 && path_has_own_dump_name(path))
		stream_opened_dump(fd, true);
	else
		stream_closing(fd);
}

static void end_write(FILE *file, int cancel_state)
{
	leave(file);
	if (file)
		funlockfile(file);
	pthread_setcancelstate(cancel_state, NULL);
}

struct stream *stream_begin_write(int fd, FILE *file)
{
	struct stream *stream;
	int cancel_state;

	if (fd < 0 || !find(fd) || inside)
		return NULL;

	if (!file) {
		notice_fork();
		pthread_testcancel();
	}
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	/* The program may hold the file's lock already, so the file's lock is taken before ours. */
	if (file)
		flockfile(file);
	enter(file);

	stream = find(fd);
	if (!stream) {
		end_write(file, cancel_state);
		return NULL;
	}
	stream->file = file;
	stream->cancel_state = cancel_state;
	return stream;
}

void streams_report_failure(void)
{
	static bool was_reported;
	int saved = errno;

	if (!__atomic_exchange_n(&was_reported, true, __ATOMIC_RELAXED))
		report_send(&(struct report){ .is_about_sender = true,
					      .lost_dump = true });
	errno = saved;
}

static off_t count_unseen(const struct stream *stream)
{
	off_t position = stream->file ?
				 ftello(stream->file) :
				 lseek(stream->fd_plus_1 - 1, 0, SEEK_CUR);

	return position - stream->seen;
}

static bool is_late(const struct stream *stream, const struct assembled *record)
{
	u64 limit = record->more_follows ? AGE_MAX_IN_BATCH : AGE_MAX;

	return !(stream->assembler.dump.header.flags &
		 JITDUMP_FLAG_CPU_COUNTER) &&
	       record->time + limit < monotonic_ns();
}

/* Returns false if the stream has to be dropped. */
static bool pass_on(struct stream *stream)
{
	struct assembled record;
	enum jitdump_status status;

	while ((status = assembler_next(&stream->assembler, &record)) ==
	       JITDUMP_WHOLE) {
		bool late = is_late(stream, &record);

		/*
		 * The file is then the only copy of the record, so flush the file in case the
		 * program is killed.
		 */
		if ((late || !announce(&record)) && stream->file &&
		    fflush(stream->file))
			streams_report_failure();
		if (record.type == JITDUMP_LOAD)
			free((void *)record.code.lines);
		if (late && record.more_follows)
			return false;
	}
	return status == JITDUMP_PARTIAL;
}

/*
 * Bytes can bypass the hooks, through an inlined putc(), fprintf() or another process. Bytes that
 * are missed within a record would corrupt the record, so the count is compared with the file's
 * position.
 */
static bool take_in(struct stream *stream, const struct iovec *pieces,
		    size_t size)
{
	struct assembler *assembler = &stream->assembler;
	bool was_midway = assembler_is_midway(assembler);

	stream->seen += (off_t)size;
	for (; size; pieces++) {
		size_t part = pieces->iov_len < size ? pieces->iov_len : size;

		if (part && !assembler_add(assembler, pieces->iov_base, part))
			return false;
		size -= part;
	}

	if (was_midway && !assembler_has_record(assembler))
		return true;
	if ((was_midway && count_unseen(stream) != stream->unseen) ||
	    !pass_on(stream))
		return false;
	if (assembler_is_midway(assembler))
		stream->unseen = count_unseen(stream);
	return true;
}

/* The first @written bytes of @pieces went to the file. */
void stream_end_write(struct stream *stream, const struct iovec *pieces,
		      ssize_t written)
{
	int saved;

	if (!stream)
		return;
	saved = errno;
	if (written > 0 && !stream->is_dropped &&
	    !take_in(stream, pieces, written)) {
		assembler_reset(&stream->assembler);
		stream->is_dropped = true;
	}
	stream->unchecked += written > 0 ? written : 0;
	if (stream->unchecked >= UNCHECKED_MAX) {
		stream->unchecked = 0;
		if (silence_if_abandoned(stream->fd_plus_1 - 1))
			assign(stream, -1);
	}
	end_write(stream->file, stream->cancel_state);
	errno = saved;
}
