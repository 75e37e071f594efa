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
	check(LINK "good", "scripts and maps have more than 512 MiB");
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
	check(LINK "private", "user may not read");
	end();
}
