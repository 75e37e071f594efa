/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_PROTOCOL_TREE_H
#define JITPROF_PROTOCOL_TREE_H

#include <linux/jitprof.h>

#include "base/code.h"

/* Inlined frames as a note. */

bool tree_is_sound(const struct jitprof_tree *tree, size_t code_size);

/* @tree may be NULL. */
size_t tree_note_size(const struct jitprof_tree *tree);
/* Returns its size. */
size_t tree_note_write(const struct jitprof_tree *tree,
		       struct jitprof_tree_note *note);
/* Ignores a note that is malformed. The tree points into it, and the caller frees it. */
int tree_note_read(struct code *code, const struct jitprof_tree_note *note);

#endif
