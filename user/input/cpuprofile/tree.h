/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_INPUT_CPUPROFILE_TREE_H
#define JITPROF_INPUT_CPUPROFILE_TREE_H

/* The call tree of a .cpuprofile, whose nodes stand for the stacks of its samples. */

#include <jansson.h>

#include "input/builder.h"

/* How often a node was hit on a line. */
struct line_hits {
	u32 line;
	u64 up_to; /* the hits of this line and those before it */
	const struct stack *stack; /* or NULL, until a sample has needed it */
};

struct call {
	json_t *json;
	struct call *caller; /* or NULL */
	u64 samples; /* the user of the tree counts these, before it takes any stack */

	u64 position; /* among its samples, of the one that was taken last */
	u64 stride;
	GArray *lines; /* of struct line_hits; or NULL, until a sample has needed them */
	const struct frame *frame; /* or NULL, likewise */
};

struct call_tree {
	struct builder *builder;
	GPtrArray *calls; /* in the order of the file */
	GHashTable *by_id;
	bool is_nested; /* the old form, in which a node holds its children, and lines count from 1 */
};

/* Returns NULL, or what is wrong with @profile. Call call_tree_exit() in either case. */
const char *call_tree_init(struct call_tree *tree, struct builder *builder,
			   json_t *profile);
void call_tree_exit(struct call_tree *tree);

/* Returns NULL if there is no node with @id. */
struct call *call_tree_find(const struct call_tree *tree, const json_t *id);
/* Returns the stack for the next of the samples of @call. */
const struct stack *call_tree_take_stack(struct call_tree *tree,
					 struct call *call);

#endif
