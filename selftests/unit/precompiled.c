// SPDX-License-Identifier: GPL-2.0-only

#include <sys/mman.h>
#include <unistd.h>

#include "runtime/dotnet/helper/precompiled.h"
#include "unit.h"

#define PAGE 0x10000
#define TABLE_SIZE (60U << 20)

static void put(int fd, off_t offset, u32 number)
{
	ck_assert_int_eq(pwrite(fd, &number, sizeof(number), offset), 4);
}

/* A PE file of one section, which is all of the file. Its table is zeros, but for one function. */
static int create_file(char **path)
{
	int fd = g_file_open_tmp(NULL, path, NULL);
	const off_t pe = 0x80, section = pe + 0x100;
	const off_t end = PAGE + TABLE_SIZE;

	put(fd, 0x3c, pe);
	put(fd, pe, 'P' | 'E' << 8);
	put(fd, pe + 4, (0x8664 ^ 0x7b79) | 1 << 16);
	put(fd, pe + 20, section - pe - 24);
	put(fd, pe + 24, 0x20b);
	put(fd, pe + 160, PAGE);
	put(fd, pe + 164, TABLE_SIZE);
	put(fd, section + 16, end);
	put(fd, section + 36, 0x20000000);
	put(fd, end - 12, 0x800);
	put(fd, end - 8, 0x810);
	put(fd, end - 4, 0);
	return fd;
}

UNIT_TEST(many_mappings_of_a_large_pe_file_are_not_all_held)
{
	g_autofree char *path = NULL;
	int fd = create_file(&path);
	struct precompiled all;
	struct view view;
	u32 sizes = 0;

	view_init(&view, getpid());
	precompiled_init(&all, getpid(), &view);
	for (int i = 0; i < 3; i++) {
		char *code = mmap(NULL, PAGE, PROT_READ | PROT_EXEC,
				  MAP_PRIVATE, fd, 0);

		sizes += precompiled_size(&all, (uintptr_t)code + 0x800);
	}
	unlink(path);
	ck_assert_uint_eq(sizes, 0x30);
	ck_assert_uint_lt(range_map_count(&all.sections), 3);
	precompiled_exit(&all);
	view_exit(&view);
	close(fd);
}
