/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_DOTNET_HELPER_PRECOMPILED_H
#define JITPROF_RUNTIME_DOTNET_HELPER_PRECOMPILED_H

#include <glib.h>

#include "base/range-map.h"
#include "process/view.h"

/*
 * When a precompiled (ReadyToRun) method is first used, the runtime tells where the method begins,
 * but not how long it is. The length is in the table of functions in the method's PE file.
 */

struct precompiled {
	pid_t pid;
	const struct view *view;
	/* The executable mappings that have been looked at */
	struct range_map sections;
	size_t held; /* the bytes of their tables */
};

void precompiled_init(struct precompiled *all, pid_t pid,
		      const struct view *view);
void precompiled_exit(struct precompiled *all);
/* Forgets all mappings, since a module has been unloaded. */
void precompiled_forget(struct precompiled *all);

/*
 * Returns the size of the function that begins at @addr, or 0. The function's catch and finally
 * blocks are functions of their own in the table, and are not included.
 */
u32 precompiled_size(struct precompiled *all, u64 addr);

/*
 * Returns the table of functions of the PE file @fd, or NULL. Sets *@rva to the address, relative
 * to the image, of the byte at @offset in the file.
 */
GBytes *precompiled_read_table(int fd, u64 offset, u32 *rva);

#endif /* JITPROF_RUNTIME_DOTNET_HELPER_PRECOMPILED_H */
