/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_JIT_NAME_H
#define JITPROF_NAME_JIT_NAME_H

#include "profile/profile.h"

/* What a runtime packs into the name of a piece of code. */
struct jit_name {
	const char *function;
	const char *module; /* or NULL, for the file's base name */
	const char *file; /* or NULL */
	u32 line; /* where it is defined, or 0 */
	enum frame_type type;
	const char *tier;
	bool is_local;
};

/* On success, @name has been cut into the pieces that @ret points to. */
bool v8_name_parse(char *name, struct jit_name *ret);
struct jit_name jit_name_parse(char *name);

#endif
