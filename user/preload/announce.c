// SPDX-License-Identifier: MIT
/*
 * The program does not know of our descriptor. The program may close the descriptor, and get the
 * same number for a file of its own. So a descriptor that stops answering is forgotten, and is
 * never closed.
 */

#include <errno.h>
#include <fcntl.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/device.h"
#include "preload/announce.h"

/* Our descriptor gets a high number, so that the program's descriptors keep their usual numbers. */
#define FD_MIN 900

static int code_fd = -1;
static bool unavailable;

static void open_device(void)
{
	int low = device_open(), high = MIN(FD_MIN, getdtablesize() - 1);

	unavailable = low == -ENOENT || low == -ENODEV;
	code_fd = low < 0 ? -1 :
			    (int)syscall(SYS_fcntl, low, F_DUPFD_CLOEXEC, high);
	if (code_fd >= 0)
		close(low);
	else if (low >= 0)
		code_fd = low;
}

static int try_announce(const struct assembled *record)
{
	if (code_fd < 0)
		return -EBADF;
	if (record->type == JITDUMP_LOAD)
		return device_load(code_fd, &record->code);
	return device_move(code_fd, record->move.old_addr,
			   record->move.new_addr);
}

/* Returns whether the module has stamped the record. */
bool announce(const struct assembled *record)
{
	int ret;

	if (unavailable)
		return false;

	ret = try_announce(record);
	if (device_is_gone(ret)) {
		open_device();
		ret = try_announce(record);
	}
	return !ret;
}

void announce_enter_child(void)
{
	device_close(code_fd);
	code_fd = -1;
}
