// SPDX-License-Identifier: MIT

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/cursor.h"
#include "protocol/tree.h"

struct function_entry {
	u32 name;
	u32 file;
};

bool tree_is_sound(const struct jitprof_tree *tree, size_t code_size)
{
	if (!tree->nr_functions || !tree->functions ||
	    (tree->nr_frames && !tree->frames) ||
	    (tree->nr_ranges && !tree->ranges))
		return false;
	for (u32 i = 0; i < tree->nr_functions; i++) {
		if (!tree->functions[i].name || !tree->functions[i].file)
			return false;
	}
	for (u32 i = 0; i < tree->nr_frames; i++) {
		const struct jitprof_frame *frame = &tree->frames[i];

		if (frame->function >=
			    (frame->caller ? tree->nr_functions : 1) ||
		    frame->caller > i)
			return false;
	}
	for (u32 i = 0; i < tree->nr_ranges; i++) {
		const struct jitprof_range *range = &tree->ranges[i];

		if (range->frame > tree->nr_frames ||
		    range->offset > code_size ||
		    (i && range->offset < range[-1].offset))
			return false;
	}
	return true;
}

size_t tree_note_size(const struct jitprof_tree *tree)
{
	size_t size = sizeof(struct jitprof_tree_note);

	if (!tree)
		return 0;
	for (u32 i = 0; i < tree->nr_functions; i++)
		size += sizeof(struct function_entry) +
			strlen(tree->functions[i].name) +
			strlen(tree->functions[i].file) + 2;
	return size + tree->nr_frames * sizeof(*tree->frames) +
	       tree->nr_ranges * sizeof(*tree->ranges);
}

size_t tree_note_write(const struct jitprof_tree *tree,
		       struct jitprof_tree_note *note)
{
	struct jitprof_frame *frames = (void *)note->words;
	struct jitprof_range *ranges = (void *)(frames + tree->nr_frames);
	struct function_entry *functions = (void *)(ranges + tree->nr_ranges);
	char *end = (char *)(functions + tree->nr_functions);

	for (u32 i = 0; i < tree->nr_frames; i++)
		frames[i] = tree->frames[i];
	for (u32 i = 0; i < tree->nr_ranges; i++)
		ranges[i] = tree->ranges[i];
	for (u32 i = 0; i < tree->nr_functions; i++) {
		functions[i].name = end - (char *)note;
		end = stpcpy(end, tree->functions[i].name) + 1;
		functions[i].file = end - (char *)note;
		end = stpcpy(end, tree->functions[i].file) + 1;
	}
	*note = (struct jitprof_tree_note){ { JITPROF_NOTE_TREE,
					      end - (char *)note },
					    tree->nr_frames,
					    tree->nr_ranges,
					    tree->nr_functions };
	return note->note.size;
}

static const char *name_at(const struct jitprof_note *note, u32 offset)
{
	return offset < note->size ? (const char *)note + offset : NULL;
}

int tree_note_read(struct code *code, const struct jitprof_tree_note *note)
{
	struct cursor rest = { (const u8 *)note, note->note.size };
	const struct function_entry *entries;
	struct jitprof_function *functions;
	struct jitprof_tree found, *tree;

	/* A NUL at the very end terminates every name. */
	if (rest.pos[rest.left - 1] || !cursor_take(&rest, sizeof(*note)))
		return 0;
	found = (struct jitprof_tree){ .nr_functions = note->nr_functions,
				       .nr_frames = note->nr_frames,
				       .nr_ranges = note->nr_ranges };
	found.frames = cursor_take(&rest, (u64)found.nr_frames *
						  sizeof(*found.frames));
	found.ranges = cursor_take(&rest, (u64)found.nr_ranges *
						  sizeof(*found.ranges));
	entries =
		cursor_take(&rest, (u64)found.nr_functions * sizeof(*entries));
	if (!entries)
		return 0;

	tree = malloc(sizeof(*tree) + found.nr_functions * sizeof(*functions));
	if (!tree)
		return -ENOMEM;
	functions = (void *)(tree + 1);
	for (u32 i = 0; i < found.nr_functions; i++)
		functions[i] = (struct jitprof_function){
			name_at(&note->note, entries[i].name),
			name_at(&note->note, entries[i].file)
		};
	*tree = found;
	tree->functions = functions;
	if (tree_is_sound(tree, code->size))
		code->tree = tree;
	else
		free(tree);
	return 0;
}
