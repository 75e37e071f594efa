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
	u32 users;
	int fd; /* -1 once the file has been read */
	bool is_read;

	char *refusal; /* why this V8 cannot be read, or NULL */
	struct v8_layout layout;
	/* By offset in the file, under the names that V8 announces. Empty if the file is stripped. */
	struct symtab *builtins;
	/* The first of the interpreter's handlers, which are in the order of their opcodes; or NULL */
	const struct symbol *first_handler;
	GBytes *bytecode_sizes; /* or NULL */
};

/* Whether the file of @fd exports V8's layout symbols. The answer is remembered. */
bool v8_image_has_v8(int fd);
/* @fd stays the caller's. */
struct v8_image *v8_image_get(int fd);
void v8_image_put(struct v8_image *image);
/* Reads the file, unless that has been done. Several threads may call this function at once. */
void v8_image_read(struct v8_image *image);

#endif /* JITPROF_RUNTIME_V8_FRAMES_IMAGE_H */
