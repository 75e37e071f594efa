/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_RUNTIME_LIST_H
#define JITPROF_RUNTIME_LIST_H

/*
 * The runtimes that jitprof switches on. For each name, a folder defines runtime_NAME, which
 * runtime.h describes, and switch_NAME, which switch.h describes. If one process has several
 * runtimes, the first in this list counts.
 */
#define SWITCHED_RUNTIMES(X) \
	X(NODE, node)        \
	X(DOTNET, dotnet)    \
	X(CPYTHON, cpython)  \
	X(ERLANG, erlang)    \
	X(MONO, mono)        \
	X(JVM, jvm)          \
	X(DENO, deno)        \
	X(BUN, bun)          \
	X(JULIA, julia)      \
	X(PHP, php)

#define RUNTIME_ID(id, name) RUNTIME_##id,
enum runtime_id {
	SWITCHED_RUNTIMES(RUNTIME_ID) NR_SWITCHED_RUNTIMES
};

#endif /* JITPROF_RUNTIME_LIST_H */
