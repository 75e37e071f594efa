// SPDX-License-Identifier: GPL-2.0-only
/* The table that interns a profile's objects. */

#include <stdio.h>

#include "profile/table.h"
#include "unit.h"

static void check_ids(struct table *table, u32 count)
{
	char text[16];

	for (u32 i = 0; i < 2 * count; i++) {
		size_t size = snprintf(text, sizeof(text), "%u", i % count) + 1;

		ck_assert(table_find(table, text) ==
			  (i < count ? TABLE_ABSENT : i - count));
		ck_assert(table_add_copy(table, text, size) == i % count);
		ck_assert(!strcmp(table_at(table, i % count), text));
	}
	ck_assert_uint_eq(table->by_id->len, count);
	table_exit(table);
}

UNIT_TEST(a_table_keeps_its_ids_while_it_grows)
{
	struct table table;

	table_init_for_strings(&table);
	check_ids(&table, 2000);
}

static guint hash_nothing(const void *key)
{
	return 0;
}

UNIT_TEST(a_table_tells_entries_of_one_hash_apart)
{
	struct table table;

	table_init(&table, hash_nothing, g_str_equal);
	check_ids(&table, 200);
}
