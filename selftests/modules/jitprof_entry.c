// SPDX-License-Identifier: GPL-2.0-only
/*
 * For x86-64 guests only. An emulator has no counter that raises an NMI, so this
 * module makes up the registers of NMIs that interrupt the kernel's entry code.
 * It loads only if the sampler trusts the user's registers in the right cases.
 * KUnit's threads have no user registers; the process that loads a module does.
 */

#include <linux/module.h>
#include <asm/cpu_entry_area.h>

#include "../../kernel/stack.c"
#ifdef CONFIG_UPROBES
#include "../../kernel/uprobes.c"
#endif

static int failures;

static void expect(const char *where, unsigned long sp, bool is_saved)
{
	struct pt_regs regs = { .cs = __KERNEL_CS, .sp = sp };
	struct pt_regs *wanted = is_saved ? task_pt_regs(current) : NULL;
	bool ok = jitprof_stack_user_regs(&regs) == wanted;

	if (!ok)
		pr_err("wrong user registers %s\n", where);
	failures += !ok;
}

static void try_entry_area(void)
{
	struct cpu_entry_area *area = get_cpu_entry_area(smp_processor_id());
	unsigned long top = (unsigned long)(&area->entry_stack_page + 1);

	expect("at the top of the entry stack", top, false);
	expect("on the entry stack", top - sizeof(struct pt_regs), false);
	expect("on the debug exception's stack",
	       (unsigned long)&area->estacks.DB_stack[64], false);
}

static int __init entry_init(void)
{
	static unsigned long other_stack[8];
	struct pt_regs *saved = task_pt_regs(current);
	unsigned long first = (unsigned long)saved;
	unsigned long sp;

	preempt_disable();
	expect("on the user's stack", saved->sp, false);
	expect("while page tables are switched", __read_cr3(), false);
	expect("while they are switched without a flush",
	       __read_cr3() | X86_CR3_PCID_NOFLUSH, false);
	try_entry_area();
	for (sp = first + sizeof(*saved); sp > first; sp -= sizeof(long))
		expect("while they are pushed", sp, false);

	expect("after the last push", first, true);
	expect("in a system call", current_stack_pointer, true);
	expect("on an interrupt's stack", (unsigned long)&other_stack[4], true);
	preempt_enable();
	return failures ? -EINVAL : 0;
}
module_init(entry_init);

static void __exit entry_exit(void)
{
}
module_exit(entry_exit);

MODULE_DESCRIPTION("Tests jitprof's guard against NMIs in the entry code");
MODULE_LICENSE("GPL");
