/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_PROTOCOL_TREE_H
#define JITPROF_PROTOCOL_TREE_H

#include <linux/jitprof.h>

#include "base/code.h"

/* Validates a tree of inlined frames, and converts the tree to and from a note. */

bool tree_is_sound(const struct jitprof_tree *tree, size_t code_size);

/* @tree may be NULL. */
size_t tree_note_size(const struct jitprof_tree *tree);
/* Returns the note's size. */
size_t tree_note_write(const struct jitprof_tree *tree,
		       struct jitprof_tree_note *note);
/* Ignores a malformed note. @code->tree points into @note, and the caller frees the tree. */
int tree_note_read(struct code *code, const struct jitprof_tree_note *note);

#endif
