// SPDX-License-Identifier: GPL-2.0-only

#include "unit.h"
#include "unwind/instructions.h"

UNIT_TEST(equal_code_shares_a_copy_and_other_code_does_not)
{
	struct instructions *first = instructions_copy("same", 4);
	struct instructions *between = instructions_copy("longer", 6);
	struct instructions *second = instructions_copy("same", 4);
	struct instructions *other = instructions_copy("sane", 4);

	ck_assert_ptr_eq(first, second);
	instructions_put(first);
	ck_assert_mem_eq(second->bytes, "same", 4);
	ck_assert_mem_eq(other->bytes, "sane", 4);
	instructions_put(second);
	instructions_put(between);
	instructions_put(other);

	other = instructions_copy("sane", 4);
	ck_assert_mem_eq(other->bytes, "sane", 4);
	instructions_put(other);
}

UNIT_TEST(copies_stay_within_their_limit)
{
	size_t size = INSTRUCTIONS_SIZE_MAX / 2 + 1;
	u8 *code = g_malloc0(size);
	struct instructions *copy = instructions_copy(code, size);

	ck_assert_ptr_nonnull(copy);
	ck_assert_ptr_eq(instructions_copy(code, size), copy);
	instructions_put(copy);
	code[size - 1] = 1;
	ck_assert_ptr_null(instructions_copy(code, size));

	instructions_put(copy);
	copy = instructions_copy(code, size);
	ck_assert_ptr_nonnull(copy);
	instructions_put(copy);
	g_free(code);
}
