// SPDX-License-Identifier: GPL-2.0-only

#include "unwind/way-out.h"
#include "unit.h"

#ifdef __x86_64__

#define START 0x1000

static size_t read_hex(void *hex, u64 addr, void *ret, size_t size)
{
	g_auto(GStrv) bytes = g_strsplit(hex, " ", 0);
	size_t got = 0;

	for (; got < size && addr - START + got < g_strv_length(bytes); got++)
		((u8 *)ret)[got] = strtoul(bytes[addr - START + got], NULL, 16);
	return got;
}

static char *describe(struct whereabouts value)
{
	return g_strdup_printf(value.kind == VALUE_ON_STACK ? "sp+%d" : "r%d",
			       value.at);
}

/* Gives where the return address and the caller's frame pointer are. */
static void check(const char *hex, bool interrupted, const char *expected)
{
	struct way_out way =
		way_out_find(read_hex, (void *)hex, START, interrupted);
	g_autofree char *pc = describe(way.return_address),
			*bp = describe(way.frame_pointer);
	g_autofree char *both = g_strjoin(" ", pc, bp, NULL);

	ck_assert_msg(!strcmp(way.is_known ? both : "frame pointer", expected),
		      "%s gives %s", hex, both);
}

UNIT_TEST(instructions_tell_where_the_caller_is)
{
	static const char *const cases[][2] = {
		/* push rbp; mov rbp, rsp */
		{ "55 48 89 e5", "sp+0 r6" },
		{ "48 89 e5", "sp+8 sp+0" },
		/* sub rsp, 24; lea rbp, [rsp + 32], after two pushes */
		{ "48 83 ec 18 48 8d 6c 24 20", "sp+16 sp+8" },
		/* mov rsp, rbp; pop rbp; ret */
		{ "48 89 ec 5d c3", "frame pointer" },
		{ "5d c3", "sp+8 sp+0" },
		/* 1: dec ecx; jnz 1b; ret */
		{ "ff c9 75 fc c3", "sp+0 r6" },
		/* V8 drops arguments: lea rsp, [rsp + rbx + 8]; push rcx; ret */
		{ "48 8d 64 1c 08 51 c3", "r2 r6" },
		/* A bytecode handler: mov rcx, [r15 + rbx * 8]; jmp rcx */
		{ "49 8b 0c df ff e1", "sp+0 r6" },
		/* Jump tables: jmp [r10 + rax * 8], and add rcx, rdx; jmp rcx */
		{ "41 ff 24 c2", "frame pointer" },
		{ "48 01 d1 ff e1", "frame pointer" },
		/* call 1f; leave; 1: pop r15; push rbp; mov rbp, rsp */
		{ "e8 01 00 00 00 c9 41 5f 55 48 89 e5", "sp+0 r6" },
		/* push r14; call 1f; leave; 1: pop rcx; ret, as if it had dropped arguments */
		{ "41 56 e8 01 00 00 00 c9 59 c3", "frame pointer" },
		/* A call that never returns, before the next function's prologue */
		{ "ff d0 55 48 89 e5", "frame pointer" },
		/* The same before one without a frame: lea eax, [rdi + 1]; ret */
		{ "ff d0 8d 47 01 c3", "frame pointer" },
		/* push r14; call rax; ret */
		{ "41 56 ff d0 c3", "frame pointer" },
		/* push rax; call rax; pop rcx; ret */
		{ "50 ff d0 59 c3", "sp+0 r6" },
		/* The same, but the call never returns, and zeros lie before the remains of freed code */
		{ "50 ff d0 00 00 59 c3", "frame pointer" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		check(cases[i][0], true, cases[i][1]);
	/* After a call: add rsp, 8; ret */
	check("48 83 c4 08 c3", false, "sp+8 r6");
	/* The next function: push rbx; call rax; pop rbx; ret */
	check("53 ff d0 5b c3", false, "frame pointer");
	check("ff e1", false, "frame pointer");
	/* jbe 1f; lea rbp, [rbp]; leave; ret; 1: a call that throws, and then data */
	check("76 09 48 8d ad 00 00 00 00 c9 c3 ff d0 59 c3", false,
	      "frame pointer");
}

#endif
