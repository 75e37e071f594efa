/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_UNWIND_ARCH_X86_64_H
#define JITPROF_UNWIND_ARCH_X86_64_H

#include <elf.h>

#include "base/types.h"

/* The unwinder's definitions for x86-64. unwind/frame.h explains each of them. */

#define UNWIND_MACHINE EM_X86_64
#define UNWIND_HAS_LINK false
#define UNWIND_CODE_ALIGNMENT 1

enum unwind_register {
	UNWIND_BP = 6,
	UNWIND_SP = 7,
	UNWIND_PC = 16,
	UNWIND_RETURN = UNWIND_PC,
};

typedef u32 unwind_set;

/* rbx, rbp, and r12 to r15 */
#define UNWIND_PRESERVED 0xf048U

/* rax, rbx, rcx, rdx, rsi, rdi, rbp, rsp, rip, and r8 to r15, in that order. */
#define UNWIND_PERF_REGS 0xff01ffULL

static inline u32 unwind_perf_register(u32 nth)
{
	static const u8 numbers[] = { 0, 3, 2,	1,  4,	5,  6,	7, 16,
				      8, 9, 10, 11, 12, 13, 14, 15 };

	return numbers[nth];
}

static inline u64 unwind_strip(u64 address)
{
	return address;
}

#define UNWIND_CALL_MAX 7

static inline bool unwind_call_ends_at(const u8 *end)
{
	static const u8 displacements[] = { 0, 1, 4, 0 };

	for (int size = 2; size <= UNWIND_CALL_MAX; size++) {
		u8 mode = end[1 - size] >> 6, base = end[1 - size] & 7;
		bool has_index = mode != 3 && base == 4;

		if (end[-size] != 0xff || (end[1 - size] >> 3 & 7) != 2 ||
		    (has_index && size == 2))
			continue;
		base = has_index ? end[2 - size] & 7 : base;
		if (size ==
		    2 + has_index +
			    (!mode && base == 5 ? 4 : displacements[mode]))
			return true;
	}
	return end[-5] == 0xe8;
}

static inline bool unwind_nop_ends_at(const u8 *end)
{
	return end[-1] == 0x90;
}

static inline bool unwind_is_landing_pad(u32 word)
{
	return false;
}

/* mov rax, 15; syscall. glibc has unwind data for that, and musl has none. */
#define UNWIND_SIGNAL_RETURN "\x48\xc7\xc0\x0f\x00\x00\x00\x0f\x05"
/* Past the head of a ucontext_t */
#define UNWIND_SIGNAL_REGS 40

/* r8 to r15, rdi, rsi, rbp, rbx, rdx, rax, rcx, rsp and rip */
static inline u32 unwind_signal_register(u32 nth)
{
	static const u8 numbers[] = { 8, 9, 10, 11, 12, 13, 14, 15, 5,
				      4, 6, 3,	1,  0,	2,  7,	16 };

	return numbers[nth];
}

#endif
