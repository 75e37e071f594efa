// SPDX-License-Identifier: MIT

#include <errno.h>
#include <fcntl.h>
#include <linux/jitprof.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "lib/device.h"
#include "protocol/notes.h"

static int request(int fd, unsigned long command, void *req)
{
	int ret = ioctl(fd, command, req);

	return ret < 0 ? -errno : ret;
}

/* Returns the descriptor. */
int device_open(void)
{
	const char *unwanted = secure_getenv("JITPROF_NO_MODULE");
	struct jitprof_request req = { .size = sizeof(req) };
	int device, fd;

	if (unwanted && *unwanted)
		return -ENODEV;

	device = open(JITPROF_DEVICE, O_RDONLY | O_CLOEXEC);
	if (device < 0)
		return -errno;
	fd = request(device, JITPROF_IOC_CODE_OPEN, &req);
	close(device);
	return fd;
}

/*
 * The program may have closed the descriptor and reused its number for another file. Only the
 * module answers an unload of address 0 with one of these errors.
 */
void device_close(int fd)
{
	int ret = device_unload(fd, 0);

	if (ret == -ENOENT || ret == -EPERM)
		close(fd);
}

/* Whether @ret, the result of a valid request, shows that the request did not reach the module. */
bool device_is_gone(int ret)
{
	return ret == -EBADF || ret == -ENOTTY || ret == -EPERM;
}

int device_load(int fd, const struct code *code)
{
	size_t size = notes_size(code);
	struct jitprof_load req = {
		.size = sizeof(req),
		.flags = code->bytes ? 0 : JITPROF_LOAD_NO_BYTES,
		.addr = code->addr,
		.bytes = (uintptr_t)code->bytes,
		.name = (uintptr_t)code->name,
		.code_size = code->size,
		.name_size = code->name_size,
		.notes_size = size,
	};
	void *notes = NULL;
	int ret;

	if (size > JITPROF_NOTES_MAX)
		return -EMSGSIZE;
	if (size) {
		notes = calloc(1, size);
		if (!notes)
			return -ENOMEM;
		notes_write(code, notes);
		req.notes = (uintptr_t)notes;
	}
	ret = request(fd, JITPROF_IOC_LOAD, &req);
	free(notes);
	return ret;
}

int device_move(int fd, u64 from, u64 to)
{
	struct jitprof_move req = { sizeof(req), .from = from, .to = to };

	return request(fd, JITPROF_IOC_MOVE, &req);
}

int device_unload(int fd, u64 addr)
{
	struct jitprof_unload req = { sizeof(req), .addr = addr };

	return request(fd, JITPROF_IOC_UNLOAD, &req);
}
