/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_PROFILE_KIND_H
#define JITPROF_PROFILE_KIND_H

#include <stdbool.h>

/* The kinds of code that CPU time is split into. name/kinds.c has the rules. */
enum code_kind {
	KIND_UNKNOWN, /* an unnamed leaf, or the code of a runtime whose tiers are not known */
	KIND_INTERPRETER,
	KIND_QUICK,
	KIND_OPTIMIZED,
	KIND_COMPILER,
	KIND_COLLECTOR,
	KIND_RUNTIME,
	KIND_NATIVE,
	KIND_KERNEL,
	KINDS
};

static inline const char *kind_name(enum code_kind kind)
{
	static const char *const names[KINDS] = {
		"other",     "interpreter", "quick tiers",
		"optimized", "compiler",    "collector",
		"runtime",   "native",	    "kernel",
	};

	return names[kind];
}

/* Whether such time should end once the program has warmed up. */
static inline bool kind_is_cold(enum code_kind kind)
{
	return kind == KIND_INTERPRETER || kind == KIND_QUICK ||
	       kind == KIND_COMPILER;
}

#endif
