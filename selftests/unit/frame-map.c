// SPDX-License-Identifier: GPL-2.0-only

#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

#include "symbols/binary.h"
#include "unit.h"
#include "unwind/frame-map.h"

#ifdef __x86_64__

#define START 0x1000

/* Returns how far the caller's stack pointer lies above @reg, or -1 if the rule does not go by @reg. */
static s64 distance_by(struct rule *rule, u32 reg)
{
	s64 distance = rule && rule->steps->reg == reg ? rule->steps->number :
							 -1;

	g_free(rule);
	return distance;
}

static struct frame_map *map_of(const void *code, u32 size, u64 addr)
{
	g_autoptr(GArray) starts = g_array_new(FALSE, FALSE, sizeof(u64));

	return frame_map_create(code, size, addr, starts);
}

/* zlib is plain C, and its compiler has said where each frame is. */
UNIT_TEST(frames_without_symbols_are_where_the_compiler_says)
{
	u64 same = 0, different = 0, unknown = 0;
	g_autofree u8 *code = NULL;
	struct frame_map *map;
	struct binary binary;
	GElf_Shdr text;
	Dwarf_CFI *cfi;
	Dl_info zlib;

	ck_assert(dladdr(zlibVersion(), &zlib));
	binary_open(&binary, open(zlib.dli_fname, O_RDONLY));
	ck_assert(gelf_getshdr(elf_section(binary.elf, ".text"), &text));
	code = g_malloc(text.sh_size);
	ck_assert(binary_read(&binary, text.sh_addr, code, text.sh_size));
	map = map_of(code, text.sh_size, text.sh_addr);
	cfi = dwarf_getcfi_elf(binary.elf);
	for (u64 at = text.sh_addr; at < text.sh_addr + text.sh_size; at++) {
		s64 theirs = distance_by(rule_from_cfi(cfi, at), UNWIND_SP);
		s64 ours = distance_by(frame_map_rule(map, at), UNWIND_SP);

		same += theirs > 0 && ours == theirs;
		different += theirs > 0 && ours > 0 && ours != theirs;
		unknown += theirs > 0 && ours < 0;
	}
	/* No path leads to the padding inside functions. */
	ck_assert_uint_lt(unknown, same / 20);
	ck_assert_uint_lt(different, same / 1000);
	dwarf_cfi_end(cfi);
	frame_map_destroy(map);
	close(binary.fd);
	binary_close(&binary);
}

UNIT_TEST(a_function_may_follow_a_call_that_never_returns)
{
	/* push rbx; call rax; then push rbp; call rax; pop rbp; ret */
	static const u8 code[] = { 0x53, 0xff, 0xd0, 0x55,
				   0xff, 0xd0, 0x5d, 0xc3 };
	struct frame_map *map = map_of(code, sizeof(code), START);

	ck_assert_int_eq(distance_by(frame_map_rule(map, START + 2), UNWIND_SP),
			 16);
	ck_assert_int_eq(distance_by(frame_map_rule(map, START + 3), UNWIND_SP),
			 8);
	ck_assert_int_eq(distance_by(frame_map_rule(map, START + 5), UNWIND_SP),
			 16);
	frame_map_destroy(map);
}

UNIT_TEST(a_frame_that_may_have_grown_goes_by_its_frame_pointer)
{
	/* push rbp; mov rbp, rsp; jz past the sub; sub rsp, rax; nop; leave; ret */
	static const u8 code[] = { 0x55, 0x48, 0x89, 0xe5, 0x74, 0x03,
				   0x48, 0x29, 0xc4, 0x90, 0xc9, 0xc3 };
	struct frame_map *map = map_of(code, sizeof(code), START);

	ck_assert_int_eq(distance_by(frame_map_rule(map, START + 9), UNWIND_BP),
			 16);
	ck_assert_int_eq(distance_by(frame_map_rule(map, START + 11),
				     UNWIND_SP),
			 8);
	frame_map_destroy(map);
}

/* Each call leads to further calls, whose ends the search would look for again and again. */
UNIT_TEST(calls_of_calls_take_no_more_than_their_steps)
{
	const u32 calls = 20000, size = 5 * calls + 1;
	u8 *code = g_malloc(size);
	struct frame_map *map;

	for (u32 at = 0; at + 1 < size; at += 5) {
		s32 distance = (s32)(size - 1 - 5 * 64 - (at + 5));

		code[at] = 0xe8;
		memcpy(code + at + 1, &distance, sizeof(distance));
	}
	code[size - 1] = 0xc3;
	map = map_of(code, size, START);
	/* The steps run out before this code, which gets no guessed rule. */
	ck_assert_ptr_null(frame_map_rule(map, START + size - 1));
	frame_map_destroy(map);
	g_free(code);
}

#endif
