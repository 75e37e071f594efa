// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/clock.h"
#include "check.h"
#include "format/jitdump/format.h"
#include "writer.h"

#define PIECE(object)                             \
	{                                         \
		(void *)&(object), sizeof(object) \
	}

static const char source[] = "source.txt";

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static const char *style;
static FILE *file;
static int fd;
static u64 next_index;
static char batch[1 << 20];
static size_t batched;

static bool is(const char *name)
{
	return !strcmp(style, name);
}

static void put(const u8 *bytes, size_t size)
{
	if (is("write")) {
		CHECK(write(fd, bytes, size) == (ssize_t)size);
	} else if (is("batched")) {
		CHECK(size <= sizeof(batch) - batched);
		memcpy(batch + batched, bytes, size);
		batched += size;
	} else if (is("fputc")) {
		/* The analyzer takes a struct's later bytes for unset. */
		for (size_t i = 0; i < size; i++)
			/* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage) */
			CHECK(fputc(bytes[i], file) != EOF);
	} else if (is("fprintf") && strnlen((char *)bytes, size) == size - 1) {
		CHECK(fprintf(file, "%s%c", bytes, 0) == (int)size);
	} else {
		CHECK(fwrite(bytes, size, 1, file) == 1);
	}
}

static void put_all(const struct iovec *pieces, int count)
{
	if (is("writev"))
		CHECK(writev(fd, pieces, count) > 0);
	for (int i = 0; i < count && !is("writev"); i++)
		put(pieces[i].iov_base, pieces[i].iov_len);
}

void writer_open(const char *wanted)
{
	struct jitdump_header header = {
		JITDUMP_MAGIC,	 JITDUMP_VERSION, sizeof(header),
		JITDUMP_MACHINE, .pid = getpid(), .time = monotonic_ns(),
	};
	char path[32];

	style = wanted;
	snprintf(path, sizeof(path), "jit-%d.dump", getpid());
	if (is("write") || is("writev") || is("batched")) {
		fd = open(path, O_RDWR | O_CREAT | O_TRUNC, 0644);
	} else {
		file = fopen(path, "w+");
		CHECK(file);
		fd = fileno(file);
	}
	if (is("unbuffered"))
		setbuf(file, NULL);
	CHECK(mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0) !=
	      MAP_FAILED);
	put_all(&(struct iovec)PIECE(header), 1);
}

void writer_load_at(const char *name, const void *code, size_t size, u64 time)
{
	u64 addr = (uintptr_t)code;
	struct jitdump_debug debug = { addr, 2 };
	struct jitdump_debug_entry first = { addr, 7 };
	struct jitdump_debug_entry last = { addr + size, 7 };
	struct jitdump_load load = { getpid(), gettid(), addr, addr, size };
	struct jitdump_prefix debug_head = {
		JITDUMP_DEBUG,
		sizeof(debug_head) + sizeof(debug) +
			2 * (sizeof(first) + sizeof(source)),
		time
	};
	struct jitdump_prefix load_head = { JITDUMP_LOAD,
					    sizeof(load_head) + sizeof(load) +
						    strlen(name) + 1 + size,
					    time };
	const struct iovec pieces[] = {
		PIECE(debug_head),
		PIECE(debug),
		PIECE(first),
		PIECE(source),
		PIECE(last),
		PIECE(source),
		PIECE(load_head),
		PIECE(load),
		{ (void *)name, strlen(name) + 1 },
		{ (void *)code, size },
	};

	pthread_mutex_lock(&lock);
	load.index = next_index++;
	put_all(pieces, ARRAY_SIZE(pieces));
	pthread_mutex_unlock(&lock);
}

/* The clock is read before the lock is taken, as many runtimes do. */
void writer_load(const char *name, const void *code, size_t size)
{
	writer_load_at(name, code, size, monotonic_ns());
}

void writer_move_last(int to_fd, const void *from, const void *to, size_t size)
{
	struct {
		struct jitdump_prefix head;
		struct jitdump_move move;
	} record = {
		{ JITDUMP_MOVE, sizeof(record), monotonic_ns() },
		{ getpid(), gettid(), (uintptr_t)to, (uintptr_t)from,
		  (uintptr_t)to, size, next_index - 1 },
	};

	CHECK(write(to_fd, &record, sizeof(record)) == sizeof(record));
}

/* A record of an unknown type, in one call and without the lock. */
void writer_write_filler(void)
{
	struct jitdump_prefix head = { 99, sizeof(head), monotonic_ns() };

	put_all(&(struct iovec)PIECE(head), 1);
}

void writer_close(void)
{
	CHECK(!batched || write(fd, batch, batched) == (ssize_t)batched);
	CHECK(!(file ? fclose(file) : close(fd)));
	file = NULL;
}

int writer_descriptor(void)
{
	return fd;
}
