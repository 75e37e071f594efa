// SPDX-License-Identifier: GPL-2.0-only
/*
 * What uprobes have done to the current task. Only the task itself changes this
 * state, so no lock is needed, but a sample can interrupt any such change.
 */

#include <linux/sched.h>
#include <linux/uaccess.h>
#include <linux/uprobes.h>

#include "uprobes.h"

/* At exit and exec, older kernels free the state before they clear the pointer. */
static struct uprobe_task *current_utask(void)
{
	if (current->flags & PF_EXITING || current->in_execve)
		return NULL;
	return READ_ONCE(current->utask);
}

/*
 * Returns the original instruction of the uprobe whose handlers are running.
 * Returns NULL if none are, and on a kernel that does not record the uprobe.
 */
const u8 *jitprof_uprobe_instruction(void)
{
#ifdef JITPROF_HAVE_AUPROBE
	struct uprobe_task *utask = current_utask();
	struct arch_uprobe *auprobe = utask ? READ_ONCE(utask->auprobe) : NULL;

	if (auprobe)
		return (const u8 *)&auprobe->insn;
#endif
	return NULL;
}

/*
 * Finds the pending uretprobe whose function was entered closest to @sp, at or
 * above it. The position in the list does not tell, because the list keeps the
 * calls that longjmp() has abandoned.
 *
 * Some kernels free an entry before they unlink it. So entries are read without
 * faults, and their number is bounded.
 */
bool jitprof_uretprobe_above(u64 sp, struct jitprof_uretprobe *ret)
{
	struct uprobe_task *utask = current_utask();
	struct return_instance *next, call;
	bool found = false;
	int depth;

	next = utask ? READ_ONCE(utask->return_instances) : NULL;
	for (depth = 0; next && depth < MAX_URETPROBE_DEPTH; depth++) {
		if (copy_from_kernel_nofault(&call, next, sizeof(call)))
			break;
		next = call.next;
		if (call.stack < sp || (found && call.stack >= ret->entry_sp) ||
		    call.orig_ret_vaddr >= TASK_SIZE_MAX)
			continue;
		ret->entry_sp = call.stack;
		ret->return_address = call.orig_ret_vaddr;
		found = true;
	}
	return found;
}
