/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_JIT_NAME_H
#define JITPROF_RUNTIME_JIT_NAME_H

#include "profile/profile.h"

/* The names that runtimes announce their code under. */

#define NAME_ANONYMOUS "(anonymous)"

/* What is wrong with the line table that comes with a piece of code. */
enum line_fault {
	LINES_SOUND,
	LINES_OF_BYTECODE, /* its offsets are not those of the machine code */
	LINES_MISFILED, /* the lines of inlined functions have the wrong file */
	LINES_ROUGH, /* the same, and some instructions have the line of a place nearby */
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
	/* A parser sets this only for a stub of the runtime's own, to LAYER_NATIVE. */
	enum layer layer;
	u8 stage; /* see struct frame */
	bool starts_at_first_line; /* the line table begins where the function is defined */
	bool is_in_script; /* @file is a script, which may have a source map */
	bool is_root; /* the runtime's stacks begin here */
	bool hides_caller; /* on x86-64, the frame pointers lead past the true caller */
};

/*
 * Takes an announced name apart, and may cut @name into the pieces that the result points to. A
 * name of no known form is the function's. @file is what the code's lines say, or "".
 */
struct jit_name jit_name_parse(char *name, const char *file);

/*
 * Removes from @name the numbers and addresses that a runtime gives out as it runs, as in
 * "Shop$$Lambda$4". They differ from run to run, and so are no part of a function's identity.
 */
void jit_name_remove_serials(char *name);

/* Applies each runtime's shorten() to @function; see struct runtime_naming. */
void jit_name_shorten(char *function);

#endif
