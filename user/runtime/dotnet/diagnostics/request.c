// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/error.h"
#include "format/nettrace/stream.h"
#include "runtime/dotnet/diagnostics/request.h"

#define MAGIC "DOTNET_IPC_V1"
#define REPLY_OK 0x00ff

struct message {
	char magic[sizeof(MAGIC)];
	u16 size; /* with this header */
	u16 command;
	u16 reserved;
};

/* A new connection has room for a whole request. */
int request_send(struct request *request, const struct diagnostics *target,
		 enum command command, const void *payload, size_t size)
{
	struct message head = { MAGIC, sizeof(head) + size, command };
	struct iovec parts[] = { { &head, sizeof(head) },
				 { (void *)payload, size } };
	struct msghdr message = { .msg_iov = parts, .msg_iovlen = 2 };

	*request = (struct request){ diagnostics_connect(target),
				     g_byte_array_new() };
	if (request->fd < 0)
		return -1;
	if (sendmsg(request->fd, &message, MSG_NOSIGNAL) != head.size)
		return fail("it hung up before it had read a request");
	return 0;
}

int request_read(struct request *request)
{
	GByteArray *reply = request->reply;

	while (!request->is_answered) {
		struct message head = { MAGIC, sizeof(head) };
		bool has_head = reply->len >= sizeof(head);
		u8 bytes[4096];
		ssize_t got;

		if (has_head)
			memcpy(&head, reply->data, sizeof(head));
		if (memcmp(head.magic, MAGIC, sizeof(MAGIC)) != 0 ||
		    head.size < sizeof(head))
			return fail("its reply is malformed");
		if (reply->len == head.size) {
			request->is_answered = true;
			request->is_refused = head.command != REPLY_OK;
			request->answer =
				(struct cursor){ reply->data + sizeof(head),
						 head.size - sizeof(head) };
			break;
		}
		got = read(request->fd, bytes,
			   MIN(sizeof(bytes), head.size - reply->len));
		if (got < 0 && errno == EAGAIN)
			break;
		if (got <= 0)
			return fail("it hung up without a reply");
		g_byte_array_append(reply, bytes, got);
	}
	return 0;
}

void request_close(struct request *request)
{
	if (request->fd >= 0)
		close(request->fd);
	g_clear_pointer(&request->reply, g_byte_array_unref);
	*request = REQUEST_NONE;
}

/* A text in a message is its number of UTF-16 units, which includes a NUL, and then the units. */
static bool take_units(struct cursor *in, struct cursor *ret)
{
	u32 count;

	if (!cursor_read(in, &count, sizeof(count)))
		return false;
	ret->left = 2 * (size_t)count;
	ret->pos = cursor_take(in, ret->left);
	return ret->pos;
}

u32 request_version(const struct request *request)
{
	struct cursor in = request->answer, units;
	g_autofree char *version = NULL;

	/* A pid and a cookie come first. */
	if (request->is_refused || !cursor_take(&in, 8 + 16))
		return 0;
	/* The command line, the system, the processor and the program precede the version. */
	for (int i = 0; i < 5; i++) {
		if (!take_units(&in, &units))
			return 0;
	}
	version = nettrace_take_text(&units);
	return version ? MIN(strtoul(version, NULL, 10), UINT32_MAX) : 0;
}
