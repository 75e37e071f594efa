/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_V8_FRAMES_TREE_H
#define JITPROF_RUNTIME_V8_FRAMES_TREE_H

#include "base/code.h"
#include "runtime/v8/heap/code.h"
#include "runtime/v8/heap/functions.h"

/* Builds the lines and the tree of inlined frames of one piece of code. */

/* What the functions are read from. */
struct v8_sources {
	struct v8_heap *heap;
	struct v8_scripts *scripts;
	GBytes *bytecode_sizes; /* see struct v8_image */
};

struct v8_tree {
	struct v8_sources sources;
	enum v8_tier tier;
	GStringChunk *texts;
	GArray *functions; /* these four are of the structs in jitprof.h */
	GArray *frames;
	GArray *ranges;
	GArray *lines;
	GArray *columns; /* of each frame */
	bool has_columns; /* some of those are not 0 */
	GPtrArray *scripts; /* of each function */
	GHashTable *by_shared; /* each function's index, plus one */
	GHashTable *by_place; /* each frame's number */
	struct jitprof_tree result;
};

void v8_tree_init(struct v8_tree *tree, struct v8_sources sources,
		  enum v8_tier tier);
void v8_tree_exit(struct v8_tree *tree);

/* Returns the index of a function, or -1 if it cannot be read. The code's own comes first. */
int v8_tree_function(struct v8_tree *tree, u64 shared);
/* Returns the number of a frame that is inlined into frame @caller, or 0 if the tree is full. */
u32 v8_tree_frame(struct v8_tree *tree, int function, s32 position, u32 caller);
/* Puts the code from @offset on into frame @number, or into none if that is 0. Offsets must rise. */
void v8_tree_add_range(struct v8_tree *tree, u32 offset, u32 number);
/* Sets the name, the lines and the tree of @code, which then points into @tree. */
void v8_tree_finish(struct v8_tree *tree, struct code *code);

#endif /* JITPROF_RUNTIME_V8_FRAMES_TREE_H */
