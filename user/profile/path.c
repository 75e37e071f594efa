// SPDX-License-Identifier: GPL-2.0-only

#include "profile/path.h"

/*
 * In a profile of the whole machine, the process's name is the root of each stack. A reversed path
 * has that name last, unless threads are shown separately. The page's script does the same.
 */
void path_of(const struct profile *profile, const struct trace *trace,
	     bool per_thread, bool reverse, GPtrArray *labels)
{
	const struct stack *stack = trace->stack;
	guint first = 0;

	g_ptr_array_set_size(labels, 0);
	if (profile->whole_machine)
		g_ptr_array_add(labels, (void *)trace->thread->process_name);
	if (per_thread) {
		g_ptr_array_add(labels, (void *)trace->thread->label);
		first = labels->len;
	}
	if (stack->cut)
		g_ptr_array_add(labels, (void *)NAME_CUT);
	for (u32 i = stack->depth; i--;)
		g_ptr_array_add(labels,
				(void *)stack->frames[i]->function->label);

	for (guint last = labels->len - 1; reverse && first < last;
	     first++, last--) {
		void *label = labels->pdata[first];

		labels->pdata[first] = labels->pdata[last];
		labels->pdata[last] = label;
	}
}
