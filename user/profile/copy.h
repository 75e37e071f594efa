/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_PROFILE_COPY_H
#define JITPROF_PROFILE_COPY_H

#include "profile/profile.h"

/*
 * Copies frames, threads, stacks and traces from one profile to another. Each object is copied
 * once, when it is first asked for.
 */
struct copy {
	struct profile *to;
	GHashTable *done; /* the copies, by the addresses of their originals */
	bool folds; /* traces keep only the program's own frames; see own.h */
	/* If set, this returns the function of @to that replaces an original function. */
	const struct function *(*rename)(struct copy *copy,
					 const struct function *function);
};

void copy_init(struct copy *copy, struct profile *to);
void copy_exit(struct copy *copy);

const struct frame *copy_frame(struct copy *copy, const struct frame *frame);
const struct thread *copy_thread(struct copy *copy,
				 const struct thread *thread);
const struct stack *copy_stack(struct copy *copy, const struct stack *stack,
			       const char *root);
const struct trace *copy_trace(struct copy *copy, const struct trace *trace);

static inline bool copy_has(const struct copy *copy, const void *original)
{
	return g_hash_table_contains(copy->done, original);
}

#endif
