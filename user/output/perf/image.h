/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_OUTPUT_PERF_IMAGE_H
#define JITPROF_OUTPUT_PERF_IMAGE_H

#include <glib.h>

#include "base/code.h"
#include "base/folder.h"

/*
 * Writes one process's JIT code as a shared object, from which perf reads names, instructions and
 * lines. Addresses in the object equal file offsets.
 */
struct jit_image {
	char *name; /* of its file, without a directory or a prefix */
	u32 machine;
	GArray *bodies;
	GHashTable *offsets; /* of the bodies, by the code and its part */
	u64 end;
};

/* The @size bytes of @code from @skipped on. */
struct jit_body {
	const struct code *code;
	u32 skipped;
	u32 size;
	u64 offset;
};

/* Takes over @name. */
struct jit_image *jit_image_create(char *name, u32 machine);
void jit_image_destroy(struct jit_image *image);

/* Returns the body that has the byte of @code at @position. @code must outlive @image. */
struct jit_body jit_image_add(struct jit_image *image, const struct code *code,
			      u32 position);
int jit_image_write(const struct jit_image *image, const struct folder *folder,
		    const char *name);

#endif
