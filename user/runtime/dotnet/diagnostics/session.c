// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <unistd.h>

#include "base/error.h"
#include "runtime/dotnet/diagnostics/session.h"

#define FORMAT_NETTRACE 1
#define LEVEL_INFORMATIONAL 4
#define LEVEL_VERBOSE 5

/* The machines that we run on are little-endian, like the protocol. */
static void put(GByteArray *out, u64 number, size_t size)
{
	g_byte_array_append(out, (const u8 *)&number, size);
}

static void put_text(GByteArray *out, const char *text)
{
	put(out, strlen(text) + 1, sizeof(u32));
	do {
		put(out, *text, sizeof(u16));
	} while (*text++);
}

/*
 * From .NET 9 on, a session can choose what the rundown lists, and can do without the stacks of
 * events, whose walks the program would pay for.
 */
static enum command put_options(GByteArray *out,
				const struct session_options *options)
{
	bool can_choose = options->version >= 9;

	put(out, options->buffer_mb, sizeof(u32));
	put(out, FORMAT_NETTRACE, sizeof(u32));
	if (can_choose) {
		put(out, options->rundown_keywords, sizeof(u64));
		put(out, options->has_stacks, sizeof(u8));
	} else {
		put(out, !!options->rundown_keywords, sizeof(u8));
	}

	put(out, 1, sizeof(u32)); /* the number of providers */
	put(out, options->keywords, sizeof(u64));
	put(out, options->is_brief ? LEVEL_INFORMATIONAL : LEVEL_VERBOSE,
	    sizeof(u32));
	put_text(out, options->provider);
	put(out, 0, sizeof(u32)); /* no arguments for the provider */
	return can_choose ? COMMAND_COLLECT_TRACING_4 :
			    COMMAND_COLLECT_TRACING_2;
}

int session_begin(struct session *session, const struct diagnostics *target,
		  const struct session_options *options,
		  const struct nettrace_ops *ops, void *context)
{
	g_autoptr(GByteArray) payload = g_byte_array_new();
	enum command command = put_options(payload, options);

	*session = SESSION_NONE;
	session->trace = nettrace_create(ops, context);
	return request_send(&session->start, target, command, payload->data,
			    payload->len);
}

static int read_reply(struct session *session)
{
	struct request *start = &session->start;

	if (request_read(start))
		return -1;
	if (!start->is_answered)
		return 0;
	if (start->is_refused ||
	    !cursor_read(&start->answer, &session->id, sizeof(session->id)))
		return fail(
			"it refused a session, as when it has too many; end other tools' sessions");
	session->has_started = true;
	return 1;
}

int session_read(struct session *session)
{
	u8 bytes[1 << 16];
	ssize_t got;

	if (session->start.fd < 0)
		return 0;
	if (!session->has_started)
		return read_reply(session);

	got = read(session->start.fd, bytes, sizeof(bytes));
	if (got < 0 && errno == EAGAIN)
		return 0;
	if (got > 0 && nettrace_feed(session->trace, bytes, got))
		return -1;
	if (got <= 0 || nettrace_has_ended(session->trace))
		request_close(&session->start);
	return 1;
}

/* The reply comes only after the last event, and says no more than the end of the events does. */
int session_stop(struct session *session, const struct diagnostics *target)
{
	if (!session->has_started || session->start.fd < 0 ||
	    session->stop.reply)
		return 0;
	return request_send(&session->stop, target, COMMAND_STOP_TRACING,
			    &session->id, sizeof(session->id));
}

void session_close(struct session *session)
{
	request_close(&session->start);
	request_close(&session->stop);
	g_clear_pointer(&session->trace, nettrace_destroy);
	*session = SESSION_NONE;
}
