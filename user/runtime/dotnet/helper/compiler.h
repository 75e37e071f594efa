/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_DOTNET_HELPER_COMPILER_H
#define JITPROF_RUNTIME_DOTNET_HELPER_COMPILER_H

#include <glib.h>

#include "format/nettrace/stream.h"
#include "journal/runtime-event.h"

/* Turns the JIT's events into compilations and inlining decisions. All times are the process's own. */

/* KEYWORD_JIT, and the one for inlining */
#define COMPILER_KEYWORDS 0x1010
#define COMPILER_TOPICS (TOPIC_COMPILATIONS | TOPIC_INLINING)

struct dotnet_compiler {
	runtime_event_fn *emit;
	void *context;
	/* By thread, the compilations that have begun. One may have to wait for another. */
	GHashTable *begun;
	bool has_lost;
};

/* The context is the struct dotnet_compiler. */
extern const struct nettrace_ops dotnet_compiler_ops;

void dotnet_compiler_init(struct dotnet_compiler *compiler,
			  runtime_event_fn *emit, void *context);
void dotnet_compiler_exit(struct dotnet_compiler *compiler);

#endif
