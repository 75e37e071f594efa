// SPDX-License-Identifier: GPL-2.0-only

#include "profile/path.h"

/*
 * A profile of the whole machine always has a root for each process. A reversed path has that root
 * last, unless threads are shown separately. The page's script does the same.
 */
void path_of(const struct profile *profile, const struct trace *trace,
	     struct grouping grouping, bool reverse, GPtrArray *labels)
{
	const struct stack *stack = trace->stack;
	guint first = 0;

	g_ptr_array_set_size(labels, 0);
	if (grouping.processes)
		g_ptr_array_add(labels, (void *)trace->thread->process_label);
	else if (profile->whole_machine)
		g_ptr_array_add(labels, (void *)trace->thread->process_name);
	if (grouping.threads) {
		g_ptr_array_add(labels,
				(void *)groups_thread_label(trace->thread,
							    grouping));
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
