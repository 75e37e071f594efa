// SPDX-License-Identifier: MIT
/*
 * libjitprof-preload.so interposes on libc's functions for opening and writing files, so that the
 * module stamps each record of a program's jitdump before the call that completes the record
 * returns. A call goes on to libc unchanged, unless it is about a file that exists only for us. In
 * a process without a jitdump, a write hook jumps to libc, so the hook costs next to nothing and
 * leaves no frame in a profile.
 */

/* Otherwise the headers would rename open() to open64(), and so on. */
#undef _FILE_OFFSET_BITS

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <string.h>
#include <linux/close_range.h>

#include "preload/hook.h"
#include "preload/own-dump.h"
#include "preload/python-dump.h"
#include "preload/self-switch.h"
#include "preload/streams.h"
#include "preload/v8-events.h"

/* The mode is only there if the flags call for one. */
#define MODE_AFTER(flags)                                                \
	({                                                               \
		mode_t mode_ = 0;                                        \
		va_list args_;                                           \
		va_start(args_, flags);                                  \
		if ((flags)&O_CREAT || ((flags)&O_TMPFILE) == O_TMPFILE) \
			mode_ = va_arg(args_, mode_t);                   \
		va_end(args_);                                           \
		mode_;                                                   \
	})

static int opened(int fd, const char *path)
{
	stream_opened(fd, path);
	return fd;
}

/*
 * Returns true if @path is a dump that exists only for us. *@fd is then the result for the program.
 */
static bool open_own_dump(const char *path, int flags, int *fd)
{
	if (!own_dump_open(path, flags, fd))
		return false;

	stream_opened_dump(*fd, !(self_switch() && self_switch()->writes_late));
	return true;
}

static int open_path(int (*next)(const char *, int, ...), const char *path,
		     int flags, mode_t mode, const void *caller)
{
	int fd;

	if (open_own_dump(path, flags, &fd))
		return fd;
	if (!python_dump_open(path, flags, mode, caller, &fd))
		fd = next(path, flags, mode);
	return opened(fd, path);
}

HOOK(int, open, const char *path, int flags, ...)
{
	return open_path(NEXT(open), path, flags, MODE_AFTER(flags),
			 __builtin_return_address(0));
}

HOOK(int, open64, const char *path, int flags, ...)
{
	return open_path(NEXT(open64), path, flags, MODE_AFTER(flags),
			 __builtin_return_address(0));
}

HOOK(int, openat, int dir, const char *path, int flags, ...)
{
	return opened(NEXT(openat)(dir, path, flags, MODE_AFTER(flags)), path);
}

HOOK(int, openat64, int dir, const char *path, int flags, ...)
{
	return opened(NEXT(openat64)(dir, path, flags, MODE_AFTER(flags)),
		      path);
}

HOOK(int, creat, const char *path, mode_t mode)
{
	return opened(NEXT(creat)(path, mode), path);
}

HOOK(int, creat64, const char *path, mode_t mode)
{
	return opened(NEXT(creat64)(path, mode), path);
}

HOOK(int, mkostemp, char *pattern, int flags)
{
	int fd;

	return open_own_dump(pattern, flags | O_CREAT, &fd) ?
		       fd :
		       NEXT(mkostemp)(pattern, flags);
}

HOOK(int, mkostemps, char *pattern, int suffix_length, int flags)
{
	int fd;

	return open_own_dump(pattern, flags | O_CREAT, &fd) ?
		       fd :
		       NEXT(mkostemps)(pattern, suffix_length, flags);
}

HOOK(int, mkdir, const char *path, mode_t mode)
{
	return own_dump_skips_directory(path) ? 0 : NEXT(mkdir)(path, mode);
}

/* Bun would wait for the disk after each record. */
HOOK(int, fsync, int fd)
{
	return own_dump_is(fd) ? 0 : NEXT(fsync)(fd);
}

HOOK(int, close, int fd)
{
	/* The program gets the answer that it would get without us. */
	if (python_dump_among(fd, fd) >= 0)
		return NEXT(close)(-1);
	stream_closing(fd);
	return NEXT(close)(fd);
}

static int close_all(int (*next)(unsigned int, unsigned int, int),
		     unsigned int first, unsigned int last, int flags)
{
	if (!(flags & CLOSE_RANGE_CLOEXEC))
		streams_closing(first, last);
	return next(first, last, flags);
}

HOOK(int, close_range, unsigned int first, unsigned int last, int flags)
{
	int found = python_dump_among(first, last), ret = 0;
	unsigned int kept = found;

	if (found < 0)
		return close_all(NEXT(close_range), first, last, flags);
	if (first < kept)
		ret = close_all(NEXT(close_range), first, kept - 1, flags);
	if (!ret && kept < last)
		ret = close_all(NEXT(close_range), kept + 1, last, flags);
	return ret;
}

HOOK(void, closefrom, int first)
{
	int kept;

	first = first < 0 ? 0 : first;
	kept = python_dump_among(first, ~0U);
	for (; first <= kept; first++)
		hook_close(first);
	streams_closing(first, ~0U);
	NEXT(closefrom)(first);
}

static void replacing(int from, int to)
{
	if (from == to)
		return;
	python_dump_give_way(to);
	stream_closing(to);
}

HOOK(int, dup2, int from, int to)
{
	replacing(from, to);
	return NEXT(dup2)(from, to);
}

HOOK(int, dup3, int from, int to, int flags)
{
	replacing(from, to);
	return NEXT(dup3)(from, to, flags);
}

/* Defines the hook @name, and begins the definition of what it does in a process with a jitdump or V8's log. */
#define WRITE_HOOK(type, name, arguments, ...)                           \
	static __attribute__((noinline)) type watch_##name(__VA_ARGS__); \
	HOOK(type, name, __VA_ARGS__)                                    \
	{                                                                \
		return (streams_exist() || v8_events_have_logs() ?       \
				watch_##name :                           \
				NEXT(name)) arguments;                   \
	}                                                                \
	static type watch_##name(__VA_ARGS__)

WRITE_HOOK(ssize_t, write, (fd, bytes, size), int fd, const void *bytes,
	   size_t size)
{
	struct stream *stream = stream_begin_write(fd, NULL);
	ssize_t ret = NEXT(write)(fd, bytes, size);

	stream_end_write(stream, &(struct iovec){ (void *)bytes, size }, ret);
	if (stream && ret != (ssize_t)size)
		streams_report_failure();
	return own_dump_written(fd, size, ret);
}

WRITE_HOOK(ssize_t, writev, (fd, pieces, count), int fd,
	   const struct iovec *pieces, int count)
{
	struct stream *stream = stream_begin_write(fd, NULL);
	ssize_t ret = NEXT(writev)(fd, pieces, count);

	stream_end_write(stream, pieces, ret);
	return ret;
}

/* A stream in memory has no descriptor, and asking for it sets errno. */
static int descriptor_of(FILE *file)
{
	int saved = errno, fd = file ? fileno_unlocked(file) : -1;

	errno = saved;
	return fd;
}

static FILE *open_file(fopen_fn *next, const char *path, const char *mode)
{
	FILE *file;

	if (!self_switch_allows_file(path)) {
		errno = ENOENT;
		return NULL;
	}

	file = v8_files_open_log(next, path)		 ?:
		       v8_events_open_traces(next, path) ?:
							   next(path, mode);
	stream_opened(descriptor_of(file), path);
	return file;
}

HOOK(FILE *, fopen, const char *path, const char *mode)
{
	return open_file(NEXT(fopen), path, mode);
}

HOOK(FILE *, fopen64, const char *path, const char *mode)
{
	return open_file(NEXT(fopen64), path, mode);
}

HOOK(int, fclose, FILE *file)
{
	if (v8_events_closing(file))
		return 0;
	python_dump_closed(descriptor_of(file));
	stream_closing(descriptor_of(file));
	return NEXT(fclose)(file);
}

static size_t put_items(size_t (*next)(const void *, size_t, size_t, FILE *),
			const void *items, size_t size, size_t count,
			FILE *file)
{
	struct stream *stream;
	size_t ret;

	if (v8_events_take(file, items, size * count))
		return count;
	stream = stream_begin_write(descriptor_of(file), file);
	ret = next(items, size, count, file);
	python_dump_written(file, descriptor_of(file));
	stream_end_write(stream, &(struct iovec){ (void *)items, size * ret },
			 (ssize_t)(size * ret));
	if (stream && size && ret < count)
		streams_report_failure();
	return ret;
}

WRITE_HOOK(size_t, fwrite, (items, size, count, file), const void *items,
	   size_t size, size_t count, FILE *file)
{
	return put_items(NEXT(fwrite), items, size, count, file);
}

WRITE_HOOK(size_t, fwrite_unlocked, (items, size, count, file),
	   const void *items, size_t size, size_t count, FILE *file)
{
	return put_items(NEXT(fwrite_unlocked), items, size, count, file);
}

static int put_byte(int (*next)(int, FILE *), int byte, FILE *file)
{
	struct stream *stream;
	int ret;

	if (v8_events_take(file, &(u8){ byte }, 1))
		return (u8)byte;
	stream = stream_begin_write(descriptor_of(file), file);
	ret = next(byte, file);
	stream_end_write(stream, &(struct iovec){ &(u8){ byte }, 1 },
			 ret != EOF);
	return ret;
}

WRITE_HOOK(int, fputc, (byte, file), int byte, FILE *file)
{
	return put_byte(NEXT(fputc), byte, file);
}

WRITE_HOOK(int, putc, (byte, file), int byte, FILE *file)
{
	return put_byte(NEXT(putc), byte, file);
}

/* What putc() compiled to before glibc 2.28. */
WRITE_HOOK(int, _IO_putc, (byte, file), int byte, FILE *file)
{
	return put_byte(NEXT(_IO_putc), byte, file);
}

WRITE_HOOK(int, fputs, (text, file), const char *text, FILE *file)
{
	struct stream *stream = stream_begin_write(descriptor_of(file), file);
	int ret = NEXT(fputs)(text, file);
	size_t size = stream && ret != EOF ? strlen(text) : 0;

	stream_end_write(stream, &(struct iovec){ (void *)text, size },
			 (ssize_t)size);
	return ret;
}
