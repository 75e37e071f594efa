// SPDX-License-Identifier: GPL-2.0-only
/*
 * Having libjitprof-preload.so loaded into the command. A preloaded library can
 * upset a program, so unasked it goes only into runtimes that we know.
 */

#include <elf.h>
#include <fcntl.h>
#include <glib.h>
#include <unistd.h>

#include "base/error.h"
#include "common/v8.h"
#include "launch/preload.h"
#include "launch/runtimes.h"

static void prepend(char ***env, const char *name, const char *value)
{
	g_autofree char *joined =
		g_strjoin(":", value, g_environ_getenv(*env, name), NULL);

	*env = g_environ_setenv(*env, name, joined, TRUE);
}

bool command_is_32_bit(const char *program)
{
	g_autofree char *path = g_find_program_in_path(program);
	int fd = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	char ident[EI_NIDENT] = "";

	if (fd < 0)
		return false;
	if (read(fd, ident, sizeof(ident)) < 0)
		ident[0] = '\0';
	close(fd);
	return !memcmp(ident, ELFMAG, SELFMAG) && ident[EI_CLASS] == ELFCLASS32;
}

/*
 * Of one of our libraries. They lie beside the reader also when it is installed: what
 * is in bin/ is a link. Free it with g_free().
 */
char *library_path(const char *name)
{
	g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
	g_autofree char *dir = g_path_get_dirname(self ?: "/");

	return g_build_filename(dir, name, NULL);
}

bool preload_library_is_usable(const char *path)
{
	return !access(path, R_OK) && !strpbrk(path, " :");
}

/* Returns 1 if the library will be loaded. V8's dump then goes to @v8_dir. */
int preload_switch_on(enum preload_mode mode, char *const *argv,
		      const char *v8_dir, char ***env)
{
	g_autofree char *path = g_find_program_in_path(argv[0]);
	g_autofree char *library = library_path(PRELOAD_LIBRARY);
	bool usable = preload_library_is_usable(library);

	/* The loader would complain of a library of another word size. */
	if (mode == PRELOAD_ALWAYS && command_is_32_bit(argv[0]))
		return fail(
			"cannot preload into the 32-bit %s; leave --preload out",
			argv[0]);
	if (mode == PRELOAD_ALWAYS && !usable)
		return fail(
			"cannot preload %s; build or install jitprof again, in a path without spaces or colons",
			library);
	if (mode == PRELOAD_NEVER || !usable || command_is_32_bit(argv[0]) ||
	    (mode == PRELOAD_IF_RECOGNISED &&
	     !(path && runtime_takes_preload(path, argv))))
		return 0;

	prepend(env, "LD_PRELOAD", library);
	/* AddressSanitizer exits unless it is the first library, or told this. */
	prepend(env, "ASAN_OPTIONS", "verify_asan_link_order=0");
	*env = g_environ_setenv(*env, V8_DIR_VARIABLE, v8_dir, TRUE);
	return 1;
}
