// SPDX-License-Identifier: GPL-2.0-only

#include "profile/copy.h"
#include "profile/own.h"

void copy_init(struct copy *copy, struct profile *to)
{
	*copy = (struct copy){ to, g_hash_table_new(NULL, NULL) };
}

void copy_exit(struct copy *copy)
{
	g_hash_table_unref(copy->done);
}

static const void *remember(struct copy *copy, const void *original,
			    const void *made)
{
	g_hash_table_insert(copy->done, (void *)original, (void *)made);
	return made;
}

static const struct function *copy_function(struct copy *copy,
					    const struct function *function)
{
	const struct function *made = g_hash_table_lookup(copy->done, function);

	if (made)
		return made;
	made = copy->rename ? copy->rename(copy, function) :
			      profile_function(copy->to, *function);
	return remember(copy, function, made);
}

const struct frame *copy_frame(struct copy *copy, const struct frame *frame)
{
	const struct frame *made = g_hash_table_lookup(copy->done, frame);
	struct frame key = *frame;

	if (made)
		return made;
	key.function = copy_function(copy, frame->function);
	return remember(copy, frame, profile_frame(copy->to, key));
}

const struct thread *copy_thread(struct copy *copy, const struct thread *thread)
{
	const struct thread *made = g_hash_table_lookup(copy->done, thread);

	return made  ?:
		       remember(copy, thread,
				profile_add_thread(copy->to, *thread));
}

/* If @root is not NULL, the copy gets an additional outermost frame of that name. */
const struct stack *copy_stack(struct copy *copy, const struct stack *stack,
			       const char *root)
{
	struct stack *key = g_malloc(stack_size(stack->depth + 2));
	const struct stack *made;

	key->cut = stack->cut && !root;
	key->depth = stack->depth;
	for (u32 i = 0; i < stack->depth; i++)
		key->frames[i] = copy_frame(copy, stack->frames[i]);
	if (root && stack->cut)
		key->frames[key->depth++] = profile_marker(copy->to, NAME_CUT);
	if (root)
		key->frames[key->depth++] = profile_marker(copy->to, root);
	made = profile_stack(copy->to, key);
	g_free(key);
	return made;
}

/* Gives @key the folded stack of @trace, and the place in that stack. */
static void fold(struct copy *copy, const struct trace *trace,
		 struct trace *key)
{
	const struct stack *stack = trace->stack;
	struct stack *folded = g_malloc(stack_size(stack->depth + 1));
	u32 next = 0;

	*folded = (struct stack){ .cut = stack->cut };
	if (own_placed_state(trace))
		folded->frames[folded->depth++] =
			copy_frame(copy, stack->frames[next++]);
	key->own = (struct own_part){ LAYER_KERNEL, folded->depth };
	if (own_stand_in(trace))
		folded->frames[folded->depth++] =
			profile_marker(copy->to, own_stand_in(trace));
	for (; next < stack->depth; next++) {
		if (!own_keeps(trace, stack->frames[next]))
			continue;
		if (next == trace->own.place)
			key->own.place = folded->depth;
		folded->frames[folded->depth++] =
			copy_frame(copy, stack->frames[next]);
	}
	key->stack = profile_stack(copy->to, folded);
	g_free(folded);
}

const struct trace *copy_trace(struct copy *copy, const struct trace *trace)
{
	const struct trace *made = g_hash_table_lookup(copy->done, trace);
	struct trace key = *trace;

	if (made)
		return made;
	key.thread = copy_thread(copy, trace->thread);
	if (copy->folds)
		fold(copy, trace, &key);
	else
		key.stack = copy_stack(copy, trace->stack, NULL);
	return remember(copy, trace, profile_trace(copy->to, key));
}
