/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_JIT_NAME_H
#define JITPROF_RUNTIME_JIT_NAME_H

#include "profile/profile.h"

/* What is wrong with the line table that comes with a piece of V8's code. */
enum line_fault {
	LINES_SOUND,
	LINES_OF_BYTECODE, /* its offsets are not those of the machine code */
	LINES_MISFILED, /* the lines of inlined functions have the wrong file */
};

/* What a runtime packs into the name of a piece of code. */
struct jit_name {
	const char *function;
	const char *module; /* or NULL, for the file's base name */
	const char *file; /* or NULL */
	u32 line; /* where it is defined, or 0 */
	enum frame_type type;
	const char *tier;
	bool is_local;
	bool is_member;
	enum role role;
	const char *signature; /* or NULL */
	u32 column; /* where on @line it is defined, or 0 */
	enum line_fault line_fault;
};

/* @file is what its lines say, or "". */
struct jit_name jit_name_parse(char *name, const char *file);

#endif
