// SPDX-License-Identifier: GPL-2.0-only
/* Reading a script and its map from their files, and refusing those that must not be read. */

#include <fcntl.h>
#include <unistd.h>

#include "base/remove.h"
#include "capture/scripts/files.h"
#include "unit.h"

#define MAP \
	"{\"version\":3,\"sources\":[\"a.ts\"],\"debugId\":\"1f\",\"mappings\":\"AAAA\"}"
#define LINK "f()\n//# sourceMappingURL="
#define NOBODY 65534

static struct script_owners owners;
static struct script_root root;
static char *dir;

static void begin(void)
{
	dir = g_dir_make_tmp(NULL, NULL);
	ck_assert(!chmod(dir, 0755) && !chdir(dir));
	script_owners_init(&owners);
	view_init(&root.view, getpid());
	view_read(&root.view, getpid());
}

static void end(void)
{
	g_clear_pointer(&root.files, g_hash_table_unref);
	ck_assert(!remove_tree(AT_FDCWD, dir));
}

static void put(const char *name, const char *text, mode_t mode)
{
	ck_assert(g_file_set_contents(name, text, -1, NULL) &&
		  !chmod(name, mode));
}

/* @fault is a part of what the script must be refused for, or NULL. */
static void check(const char *script, const char *fault)
{
	g_autofree char *path = g_build_filename(dir, "a.js", NULL);
	const struct script_file *file;

	put("a.js", script, 0644);
	g_clear_pointer(&root.files, g_hash_table_unref);
	file = script_file_get(&owners, &root, path);
	ck_assert_msg(fault ? strstr(file->fault ?: "", fault) != NULL :
			      !file->fault,
		      "%s: %s", script, file->fault ?: "no fault");
	ck_assert(!file->mapped.map == !!fault);
}

UNIT_TEST(an_unusable_map_has_its_cause)
{
	begin();
	put("good", MAP, 0644);
	put("large", "", 0644);
	put("empty", "{\"version\":3,\"sources\":[],\"mappings\":\"\"}", 0644);
	ck_assert(!mkfifo("fifo", 0644) && !symlink("/dev/zero", "device") &&
		  !truncate("large", SOURCE_MAP_SIZE_MAX + 1));

	check(LINK "good", NULL);
	check(LINK "good\n//# debugId=1F", NULL);
	check(LINK "good\n//# debugId=20", "good is from another build");
	check(LINK "absent", "/absent is missing");
	check(LINK "fifo", "/fifo is not a regular file");
	check(LINK "device", "/device is not a regular file");
	check(LINK "large", "/large has more than 128 MiB");
	check(LINK "empty", "/empty has no mappings");
	check(LINK "a.js", "/a.js is broken");
	check(LINK "data:,{", "its inline map is broken");
	check(LINK "https://example.invalid/a.map", "is not fetched");
	owners.bytes_kept = 512 << 20;
	check(LINK "good", "scripts and maps take more than 512 MiB");
	end();
}

/* Writes a map with 20 names on the first line of a.ts and, if it has two sources, 30 on that of b.ts. */
static void put_names(const char *contents, int sources)
{
	g_autoptr(GString) mappings = g_string_new("AAAAA");
	g_autofree char *map = NULL;

	for (int i = 1; i < 20 + 30 * (sources - 1); i++)
		g_string_append(mappings, i == 20 ? ",ACAAA" : ",AAAAA");
	map = g_strdup_printf(
		"{\"version\":3,\"sources\":[\"a.ts\",\"b.ts\"],\"names\":[\"price\"],"
		"\"sourcesContent\":[%s],\"mappings\":\"%s\"}",
		contents, mappings->str);
	put("names", map, 0644);
}

UNIT_TEST(a_source_whose_lines_lack_the_maps_names_is_not_used)
{
	g_autofree char *path = NULL;
	struct source_map *map;

	begin();
	put_names("\"let price\"", 1);
	check(LINK "names", NULL);
	put_names("\"let parse\\nlet price\"", 1);
	check(LINK "names", "was made wrongly");

	put_names("\"let parse\\nlet price\",\"price\"", 2);
	check(LINK "names", NULL);
	path = g_build_filename(dir, "a.js", NULL);
	map = script_file_get(&owners, &root, path)->mapped.map;
	ck_assert(!source_map_file(map, &(struct segment){ .source = 0 }));
	ck_assert(source_map_file(map, &(struct segment){ .source = 1 }));
	end();
}

UNIT_TEST(a_small_map_of_many_values_counts_for_its_memory)
{
	g_autoptr(GString) map = g_string_new("{\"x\":[{}");

	for (int i = 0; i < 10000; i++)
		g_string_append(map, ",{}");
	g_string_append_printf(map, "],%s", &MAP[1]);
	begin();
	put("values", map->str, 0644);
	check(LINK "values", NULL);
	ck_assert_uint_gt(owners.bytes_kept, 50 * map->len);
	end();
}

/* Any other user than root cannot take the process's ids, and goes by the file's mode. */
UNIT_TEST(a_map_is_read_with_the_rights_of_the_process)
{
	begin();
	root.view.uid = root.view.gid = NOBODY - (geteuid() == NOBODY);
	put("public", MAP, 0644);
	put("private", MAP, 0640);
	ck_assert(!mkdir("closed", 0700));
	put("closed/public", MAP, 0644);

	check(LINK "public", NULL);
	check(LINK "private", "user may not read");
	if (!geteuid())
		check(LINK "closed/public", "user may not read");
	root.view.identified = false;
	check(LINK "public", NULL);
	check(LINK "private", "user may not read");
	if (!geteuid())
		check(LINK "closed/public", "user may not read");
	end();
}
