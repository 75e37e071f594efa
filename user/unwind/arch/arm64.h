/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_UNWIND_ARCH_ARM64_H
#define JITPROF_UNWIND_ARCH_ARM64_H

#include <elf.h>
#include <string.h>

#include "base/types.h"

/* The unwinder's definitions for arm64. unwind/frame.h explains each of them. */

#define UNWIND_MACHINE EM_AARCH64
#define UNWIND_HAS_LINK true
#define UNWIND_CODE_ALIGNMENT 4

enum unwind_register {
	UNWIND_BP = 29,
	UNWIND_RETURN = 30,
	UNWIND_SP = 31,
	UNWIND_PC = 32,
};

typedef u64 unwind_set;

/* x19 to x29 */
#define UNWIND_PRESERVED 0x3ff80000U

#define UNWIND_PERF_REGS 0x1ffffffffULL

static inline u32 unwind_perf_register(u32 nth)
{
	return nth;
}

/* XPACLRI, which does nothing where there is no pointer authentication. */
static inline u64 unwind_strip(u64 address)
{
	register u64 link __asm__("x30") = address;

	__asm__("hint #7" : "+r"(link));
	return link;
}

#define UNWIND_CALL_MAX 4

static inline u32 instruction_before(const u8 *end)
{
	u32 word;

	memcpy(&word, end - sizeof(word), sizeof(word));
	return word;
}

/* bl, blr, or one of the four kinds of blr that authenticate */
static inline bool unwind_call_ends_at(const u8 *end)
{
	u32 word = instruction_before(end);

	return (word & 0xfc000000) == 0x94000000 ||
	       (word & 0xfffffc1f) == 0xd63f0000 ||
	       (word & 0xfefff800) == 0xd63f0800;
}

/* Go's nop is mov x0, x0. */
static inline bool unwind_nop_ends_at(const u8 *end)
{
	return instruction_before(end) == 0xd503201f ||
	       instruction_before(end) == 0xaa0003e0;
}

/* bti c, or the nop that glibc uses instead */
static inline bool unwind_is_landing_pad(u32 word)
{
	return word == 0xd503245f || word == 0xd503201f;
}

/* mov x8, #139; svc #0 */
#define UNWIND_SIGNAL_RETURN "\x68\x11\x80\xd2\x01\x00\x00\xd4"
/* Past a siginfo_t, the head of a ucontext_t and the fault's address */
#define UNWIND_SIGNAL_REGS (128 + 176 + 8)

static inline u32 unwind_signal_register(u32 nth)
{
	return nth;
}

#endif
