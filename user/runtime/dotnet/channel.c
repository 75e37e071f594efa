// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "journal/record.h"
#include "journal/table.h"
#include "process/priority.h"
#include "runtime/dotnet/channel.h"
#include "runtime/dotnet/helper/helper.h"

/* The most that is taken at once. The helper's records are smaller. */
#define TAKE_MAX (4U << 20)
/* The process that closes a journal reads on in the spool, so records stay for this long. */
#define KEEP_FOR_CLOSER (10 * NSEC_PER_SEC)

static int spawn_helper(struct channel *channel, const char *argument,
			int control)
{
	char *argv[] = { DOTNET_HELPER, (char *)argument, NULL };
	posix_spawn_file_actions_t actions;
	pid_t helper = 0;
	int error;

	posix_spawn_file_actions_init(&actions);
	error = posix_spawn_file_actions_adddup2(&actions, control,
						 HELPER_CONTROL_FD);
	if (!error)
		error = posix_spawn_file_actions_adddup2(&actions,
							 channel->spool,
							 HELPER_SPOOL_FD);
	if (!error)
		error = priority_spawn(&helper, "/proc/self/exe", &actions,
				       NULL, argv);
	posix_spawn_file_actions_destroy(&actions);
	channel->helper = error ? 0 : helper;
	return error;
}

int channel_open(struct channel *channel, const char *argument)
{
	int pair[2], error;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair))
		return errno;
	channel->control = pair[0];
	channel->spool = memfd_create(DOTNET_HELPER, MFD_CLOEXEC);
	channel->is_open = channel->spool >= 0;
	error = channel->is_open ? spawn_helper(channel, argument, pair[1]) :
				   errno;
	close(pair[1]);
	if (!channel->is_open)
		close(pair[0]);
	return error;
}

void channel_close(struct channel *channel, bool kills)
{
	if (channel->helper && kills) {
		kill(channel->helper, SIGKILL);
		channel_reap(channel, 0);
	}
	if (channel->is_open) {
		close(channel->control);
		close(channel->spool);
	}
}

void channel_dismiss(const struct channel *channel)
{
	shutdown(channel->control, SHUT_WR);
}

int channel_await(const struct channel *channel, u64 deadline)
{
	struct pollfd control = { channel->control, POLLIN };
	char byte;

	if (!channel->helper)
		return 0;
	do {
		u64 left = deadline - MIN(deadline, monotonic_ns());

		if (poll(&control, 1, (int)(left / NSEC_PER_MSEC) + !!left) > 0)
			return read(channel->control, &byte, 1) > 0;
	} while (monotonic_ns() < deadline);
	return -1;
}

bool channel_has_hung_up(const struct channel *channel)
{
	struct pollfd control = { channel->control };

	return !channel->helper || poll(&control, 1, 0) > 0;
}

bool channel_reap(struct channel *channel, int options)
{
	int status = 0;

	if (channel->helper &&
	    TEMP_FAILURE_RETRY(waitpid(channel->helper, &status, options)))
		channel->helper = 0;
	return status;
}

bool channel_take(struct channel *channel, record_fn *take, void *context)
{
	const struct jitprof_record *record;
	off_t before = channel->taken;
	g_autofree u8 *bytes = NULL;
	struct cursor rest;
	struct stat st;
	ssize_t size;

	if (!channel->is_open || fstat(channel->spool, &st) ||
	    st.st_size <= before)
		return false;
	size = MIN(st.st_size - before, TAKE_MAX);
	bytes = g_malloc(size);
	size = pread(channel->spool, bytes, size, before);
	rest = (struct cursor){ bytes, MAX(size, 0) };
	while ((record = record_take(&rest)) && record_is_sound(record)) {
		take(context, (struct jitprof_record *)record);
		channel->taken += record->size;
	}
	return channel->taken > before;
}

void channel_trim(struct channel *channel)
{
	u64 now = monotonic_ns();

	if (now < channel->mark_time + KEEP_FOR_CLOSER)
		return;
	if (channel->mark)
		fallocate(channel->spool,
			  FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0,
			  channel->mark);
	channel->mark = channel->taken;
	channel->mark_time = now;
}
