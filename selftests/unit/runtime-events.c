// SPDX-License-Identifier: GPL-2.0-only
/* The parsers of runtimes' events, on what real runtimes seldom send. */

#include <elf.h>
#include <endian.h>

#include "base/error.h"
#include "format/jfr/header.h"
#include "format/jfr/read.h"
#include "format/machine-code/loops.h"
#include "runtime/v8/deopt-line.h"
#include "unit.h"

UNIT_TEST(an_unknown_version_of_jfr_is_refused_by_name)
{
	struct jfr_header header = { JFR_MAGIC, htobe16(3), htobe16(1) };
	struct cursor file = { (const u8 *)&header, sizeof(header) };
	g_autofree char *message = NULL;
	struct jfr_chunk *chunk;

	ck_assert_int_eq(jfr_chunk_open(&file, NULL, &chunk), -1);
	message = failure_take();
	ck_assert_str_eq(message,
			 "JFR's version is 3.1, and jitprof knows only 2");
}

UNIT_TEST(a_deoptimization_has_its_innermost_place)
{
	char line[] =
		"code-deopt,1,64,0x7f00,0,9,deopt-eager,</a\\x2C b:\\\\c.js:3:12> inlined at </d.js:4:58>,wrong map";
	char unknown[] =
		"code-deopt,1,64,0x7f00,-1,-1,deopt-lazy,<unknown>,exit from OSR'd inner loop";
	char cut[] = "code-deopt,1,64,0x7f00";
	struct runtime_event_record event = { 0 };
	struct v8_deopt deopt;

	ck_assert(v8_deopt_parse(line, &event, &deopt));
	ck_assert_str_eq(deopt.script, "/a, b:\\c.js");
	ck_assert_str_eq(deopt.reason, "wrong map");
	ck_assert_uint_eq(event.numbers.site.addr, 0x7f00);
	ck_assert_uint_eq(event.numbers.site.line, 3);
	ck_assert_uint_eq(event.numbers.site.column, 12);
	ck_assert(event.flags & RUNTIME_IN_INLINED);

	ck_assert(v8_deopt_parse(unknown, &event, &deopt));
	ck_assert_str_eq(deopt.script, "");
	ck_assert(event.flags & RUNTIME_ROUTINE);
	ck_assert(!v8_deopt_parse(cut, &event, &deopt));
}

/* Returns a letter for each instruction: L if it may be in a loop. */
static char *loops_of(const char *bytes)
{
	struct machine_code code = { EM_X86_64, 0x1000, (const u8 *)bytes,
				     strlen(bytes) };
	g_autoptr(GArray) all = machine_code_decode(&code, NULL);
	g_autofree bool *is_in_loop = machine_code_find_loops(all, code.addr);
	char *letters = g_strnfill(all->len, '-');

	for (guint i = 0; i < all->len; i++)
		letters[i] = is_in_loop[i] ? 'L' : '-';
	return letters;
}

UNIT_TEST(a_jump_backwards_is_not_always_a_loop)
{
	/* nop; 1: nop; jne 1b; ret */
	g_autofree char *loop = loops_of("\x90\x90\x75\xfd\xc3");
	/* jne 2f; 1: nop; ret; 2: nop; jmp 1b */
	g_autofree char *rare_path = loops_of("\x75\x02\x90\xc3\x90\xeb\xfb");
	/* nop; 1: jmp *%rax; nop; jmp 1b; ret */
	g_autofree char *table = loops_of("\x90\xff\xe0\x90\xeb\xfb\xc3");

	ck_assert_str_eq(loop, "-LL-");
	ck_assert_str_eq(rare_path, "-----");
	ck_assert_str_eq(table, "-LLL-");
}
