// SPDX-License-Identifier: GPL-2.0-only
/* The input is one line of V8's log. */

#include "lib/harness.h"
#include "runtime/v8/deopt-line.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	g_autofree char *line = g_strndup(size ? (const char *)data : "", size);
	struct runtime_event_record event = { 0 };
	struct v8_deopt deopt;

	if (v8_deopt_parse(line, &event, &deopt))
		g_assert(strlen(deopt.script) + strlen(deopt.reason) +
				 strlen(deopt.kind) <
			 size);
	return 0;
}
