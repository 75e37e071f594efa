/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _JITPROF_UPROBES_H
#define _JITPROF_UPROBES_H

#include <linux/types.h>

/* A call of a function with a uretprobe, which has not returned yet. */
struct jitprof_uretprobe {
	u64 entry_sp; /* the stack pointer at the function's first instruction */
	u64 return_address; /* the one that the trampoline's has replaced */
};

#ifdef CONFIG_UPROBES
const u8 *jitprof_uprobe_instruction(void);
bool jitprof_uretprobe_above(u64 sp, struct jitprof_uretprobe *ret);
#else
static inline const u8 *jitprof_uprobe_instruction(void)
{
	return NULL;
}

static inline bool jitprof_uretprobe_above(u64 sp,
					   struct jitprof_uretprobe *ret)
{
	return false;
}
#endif

#endif /* _JITPROF_UPROBES_H */
