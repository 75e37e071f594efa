// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "symbols/symbols.h"
#include "unit.h"

#define ROUNDS 8
#define OFFSETS 40

static struct symtab *read_symbols(int fd, const GArray *offsets)
{
	struct symtab *symtab = symtab_create();
	struct binary binary;

	binary_open(&binary, fd);
	symbols_add(symtab, &binary, offsets);
	binary_close(&binary);
	return symtab;
}

/* Picks offsets in order, at and beside the ends of symbols, where a mistake would show. */
static GArray *pick_offsets(const GArray *symbols, GRand *dice)
{
	GArray *offsets = g_array_new(FALSE, FALSE, sizeof(u64));
	u64 last = 0;

	for (guint i = 0; i < symbols->len; i++) {
		const struct symbol *symbol =
			&g_array_index(symbols, struct symbol, i);
		u64 offset = symbol->start +
			     g_rand_boolean(dice) * symbol->size +
			     g_rand_int_range(dice, -1, 2);

		if (offset <= last ||
		    g_rand_int_range(dice, 0, (int)symbols->len) >= OFFSETS)
			continue;
		g_array_append_val(offsets, offset);
		last = offset;
	}
	return offsets;
}

static void assert_same(const struct symbol *got, const struct symbol *wanted)
{
	ck_assert_int_eq(!got, !wanted);
	if (!got || !wanted)
		return;
	ck_assert_str_eq(got->name, wanted->name);
	ck_assert_uint_eq(got->start, wanted->start);
	ck_assert_uint_eq(got->size, wanted->size);
}

/* Takes over @fd. Returns whether each table for some offsets was less than half of the whole. */
static bool compare_with_all(int fd)
{
	struct symtab *all = read_symbols(fd, NULL);
	g_autoptr(GRand) dice = g_rand_new_with_seed(1);
	bool are_small = true;

	for (int round = 0; round < ROUNDS; round++) {
		g_autoptr(GArray) offsets = pick_offsets(all->symbols, dice);
		struct symtab *some = read_symbols(fd, offsets);

		ck_assert_uint_gt(offsets->len, 0);
		are_small &= some->symbols->len < all->symbols->len / 2;
		for (guint i = 0; i < offsets->len; i++) {
			u64 offset = g_array_index(offsets, u64, i);

			assert_same(symtab_find(some, offset),
				    symtab_find(all, offset));
		}
		symtab_destroy(some);
	}
	symtab_destroy(all);
	close(fd);
	return are_small;
}

/* Returns a descriptor of a copy of this program, in which @change has seen every second symbol. */
static int copy_self(void (*change)(Elf64_Sym *sym))
{
	g_autofree char *file = NULL;
	int fd = memfd_create("copy", 0);
	GElf_Shdr table;
	Elf64_Sym *all;
	size_t size;
	Elf *elf;

	ck_assert(g_file_get_contents("/proc/self/exe", &file, &size, NULL));
	elf_version(EV_CURRENT);
	elf = elf_memory(file, size);
	ck_assert(gelf_getshdr(elf_section(elf, ".symtab"), &table));
	elf_end(elf);
	all = (void *)(file + table.sh_offset);
	for (size_t i = 1; i < table.sh_size / sizeof(*all); i += 2)
		change(&all[i]);
	ck_assert_int_eq(write(fd, file, size), size);
	return fd;
}

static void overlap_the_next(Elf64_Sym *sym)
{
	sym->st_size *= 100;
}

static void lie_nameless_in_the_previous(Elf64_Sym *sym)
{
	sym->st_name = 0;
	sym->st_value = sym[-1].st_value + 1;
}

UNIT_TEST(the_symbols_around_some_offsets_name_them_as_all_would)
{
	ck_assert(compare_with_all(copy_self(overlap_the_next)));
}

UNIT_TEST(a_symbol_without_a_name_hides_no_other)
{
	compare_with_all(copy_self(lie_nameless_in_the_previous));
}
