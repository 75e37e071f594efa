/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_V8_FRAMES_IMAGE_H
#define JITPROF_RUNTIME_V8_FRAMES_IMAGE_H

#include "runtime/v8/heap/layout.h"
#include "symbols/symtab.h"

/*
 * What the file that holds V8 says about V8: the layout of its objects, and its builtins, which are
 * code that V8 generated when it was built. All processes that map the file share one struct.
 */

struct v8_image {
	u32 id; /* the journal's number for the file */
	u32 users;
	int fd; /* -1 once the file has been read */

	char *refusal; /* why this V8 cannot be read, or NULL */
	struct v8_layout layout;
	/* By offset in the file, under the names that V8 announces. Empty if the file is stripped. */
	struct symtab *builtins;
	/* The first of the interpreter's handlers, which are in the order of their opcodes; or NULL */
	const struct symbol *first_handler;
	GBytes *bytecode_sizes; /* or NULL */
};

/* Whether the file of @fd exports V8's layout symbols. The answer for @id is remembered. */
bool v8_image_has_v8(u32 id, int fd);
/* @fd stays the caller's. */
struct v8_image *v8_image_get(u32 id, int fd);
void v8_image_put(struct v8_image *image);
/* Reads the file, unless that has been done. */
void v8_image_read(struct v8_image *image);

#endif /* JITPROF_RUNTIME_V8_FRAMES_IMAGE_H */
