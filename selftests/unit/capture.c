// SPDX-License-Identifier: GPL-2.0-only

#include <unistd.h>

#include "capture/images/images.h"
#include "capture/order/merge.h"
#include "journal/record.h"
#include "process/processes.h"
#include "symbols/kallsyms.h"
#include "unit.h"
#include "unwind/cfi.h"

static void note_types(void *seen, struct jitprof_record **records,
		       size_t count)
{
	for (size_t i = 0; i < count; i++)
		g_string_append_c(seen, (char)records[i]->type);
}

UNIT_TEST(merge_holds_back_from_the_horizon_on)
{
	struct jitprof_record records[] = {
		{ 'd', 16, 30 }, { 'b', 16, 20 }, { 'a', 16, 10 },
		{ 'c', 16, 20 }, { 'f', 16, 50 },
	};
	g_autoptr(GString) seen = g_string_new(NULL);
	struct merge *merge = merge_create();

	for (size_t i = 0; i < ARRAY_SIZE(records); i++)
		merge_borrow(merge, &records[i]);
	merge_release(merge, 30, note_types, seen);
	ck_assert_str_eq(seen->str, "abc");

	memset(records, 0, sizeof(records));
	merge_add(merge, &(struct jitprof_record){ 'e', 16, 30 });
	merge_release(merge, 51, note_types, seen);
	ck_assert_str_eq(seen->str, "abcdef");
	merge_destroy(merge);
}

static void check_order(void *count, struct jitprof_record **records,
			size_t size)
{
	for (size_t i = 1; i < size; i++)
		g_assert(records[i - 1]->time < records[i]->time ||
			 (records[i - 1]->time == records[i]->time &&
			  records[i - 1]->type < records[i]->type));
	*(size_t *)count += size;
}

UNIT_TEST(merge_sorts_times_that_are_any_distance_apart_and_keeps_ties)
{
	struct merge *merge = merge_create();
	size_t count = 0;

	for (int bits = 1; bits <= 64; bits++) {
		for (u32 i = 0; i < 100; i++) {
			u64 time = (i % 50 * 0x9e3779b97f4a7c15ULL) >>
				   (64 - bits);

			merge_add(merge, &(struct jitprof_record){
						 i, 16, time + 500 });
		}
		merge_release(merge, UINT64_MAX, check_order, &count);
	}
	ck_assert_uint_eq(count, 6400);
	merge_destroy(merge);
}

static void map(struct processes *all, u32 image, u64 start, u64 size)
{
	struct journal_mmap record = { RECORD_HEAD(record, JOURNAL_MMAP, 1), 7,
				       image, start, size };

	processes_apply(all, &record.record);
}

UNIT_TEST(a_mapping_splits_what_it_covers)
{
	struct journal_fork fork = { RECORD_HEAD(fork, JOURNAL_FORK, 2), 8, 8,
				     7, 7 };
	const struct process *child;
	struct processes all;

	processes_init(&all);
	map(&all, 5, 100, 100);
	map(&all, JOURNAL_IMAGE_NONE, 120, 10);
	map(&all, 6, 190, 20);
	processes_apply(&all, &fork.record);
	map(&all, 9, 0, 1000);

	child = processes_find(&all, 8);
	ck_assert_ptr_null(process_mapping_at(child, 99));
	ck_assert_uint_eq(process_mapping_at(child, 119)->image, 5);
	ck_assert_uint_eq(process_mapping_at(child, 120)->image,
			  JOURNAL_IMAGE_NONE);
	ck_assert_uint_eq(process_mapping_at(child, 130)->offset, 30);
	ck_assert_uint_eq(process_mapping_at(child, 190)->image, 6);
	ck_assert_ptr_null(process_mapping_at(child, 210));
	ck_assert_uint_eq(range_map_count(&processes_find(&all, 7)->mappings),
			  1);
	processes_exit(&all);
}

UNIT_TEST(kernel_functions_end_at_the_next_symbol)
{
	struct symtab *symtab = symtab_create();
	g_autofree char *path = NULL;
	atomic_bool give_up = false;

	close(g_file_open_tmp(NULL, &path, NULL));
	g_file_set_contents(path,
			    "0000000000000000 T hidden\n"
			    "ffffffff81000000 t __local_alias\n"
			    "ffffffff81000000 T first\n"
			    "ffffffff81000100 T _etext\n"
			    "ffffffff81000200 D data\n"
			    "ffffffffc0000000 t probe.localalias\t[driver]\n"
			    "ffffffffc0000000 t probe\t[driver]\n"
			    "ffffffffc0000001 t $x\t[driver]\n",
			    -1, NULL);
	kallsyms_add_symbols(symtab, path, &give_up);
	unlink(path);
	symtab_sort(symtab);

	ck_assert_ptr_null(symtab_find(symtab, 1));
	ck_assert_str_eq(symtab_find(symtab, 0xffffffff810000ff)->name,
			 "first");
	ck_assert_ptr_null(symtab_find(symtab, 0xffffffff81000100));
	ck_assert_ptr_null(symtab_find(symtab, 0xffffffff81000200));
	ck_assert_str_eq(symtab_find(symtab, 0xffffffffc0000010)->name,
			 "probe");
	ck_assert_ptr_null(symtab_find(symtab, 0xffffffffc1000000));
	symtab_destroy(symtab);
}

UNIT_TEST(the_rules_of_a_modified_file_are_bounded_too)
{
	struct images *images = images_create();
	struct mapping map = { 0, 1 << 16, .image = images_add_blank(images) };
	u64 generation = cfi_generation;

	for (u64 addr = map.start; addr < map.end; addr++)
		images_rule_at(images, &(struct process){ 0 }, &map, addr);
	images_trim_rules(images);
	ck_assert_uint_gt(cfi_generation, generation);
	images_destroy(images);
}
