// SPDX-License-Identifier: GPL-2.0-only
/*
 * Switched on, CPython 3.13 and later call each Python function through a small piece of generated
 * code, and announce that code under the function's name.
 */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/cpython-rows.h"
#include "runtime/cpython/switch.h"
#include "runtime/runtime.h"

/* The kernel's limit on the line that names a script's interpreter. */
#define INTERPRETER_LINE_MAX 256

/* Returns the real path of the command @name if that is a CPython with a switch, or else NULL. */
static char *resolve(const char *name)
{
	g_autofree char *found = g_find_program_in_path(name);
	g_autofree char *path = found ? realpath(found, NULL) : NULL;

	return path && runtime_of_image(path) == &runtime_cpython ?
		       g_steal_pointer(&path) :
		       NULL;
}

/* Returns the "#!" line of the command @name, or "". Free the line with g_free(). */
static char *read_interpreter_line(const char *name)
{
	g_autofree char *path = g_find_program_in_path(name);
	FILE *file = path ? fopen(path, "re") : NULL;
	char line[INTERPRETER_LINE_MAX] = "";
	bool has_line = file && fgets(line, sizeof(line), file) &&
			g_str_has_prefix(line, "#!");

	if (file)
		fclose(file);
	return g_strdup(has_line ? line : "");
}

/*
 * Returns the path of the CPython that is the command, its interpreter or one of its arguments; or
 * NULL. Free the path with g_free().
 */
static char *find_in_command(char *const *argv)
{
	g_autofree char *interpreter = read_interpreter_line(argv[0]);
	g_autofree char *arguments = g_strjoinv(" ", (char **)argv);
	g_autofree char *text = g_strjoin(" ", arguments, interpreter, NULL);
	g_auto(GStrv) words = g_strsplit_set(text, " \t\n;&|()'\"`!=", -1);
	char *python = resolve(argv[0]);

	for (char **word = words; !python && *word; word++) {
		g_autofree char *name = g_path_get_basename(*word);

		if (g_str_has_prefix(name, "python"))
			python = resolve(*word);
	}
	return python;
}

static bool is_named_by(char *const *argv)
{
	g_autofree char *python = find_in_command(argv);

	return python;
}

/* The preloaded library makes the same check, in each CPython that it reaches. */
static u8 find_hazard(char *const *argv)
{
	g_autofree char *python = find_in_command(argv);

	return python && python_uses_jit_by_default(python, environ) ?
		       PYTHON_USES_JIT :
		       HAZARD_NONE;
}

/* "py::Class.method:/path/file.py" */
static bool parse_name(char *name, const char *unused, struct jit_name *ret)
{
	char *file = g_str_has_prefix(name, "py::") ? strchr(name + 4, ':') :
						      NULL;

	if (!file)
		return false;

	*file++ = '\0';
	*ret = (struct jit_name){ name + 4, .file = file,
				  .type = FRAME_INTERPRETED, .is_local = true };
	return true;
}

const struct runtime runtime_cpython = {
	.name = "CPython 3.13+",
	.detect.image = "/(lib)?python3\\.(1[3-9]|[2-9]\\d)[^/]*$",
	.switching = {
		.gives = "names of Python functions",
		.doctors_command = "python3",
		.command_must_match_image = true,
		.users_choice = "(^| )PYTHON(PERFSUPPORT|_PERF_JIT_SUPPORT)=|-X\\s*perf",
		.find_hazard = find_hazard,
		.why_left_off = {
			[PYTHON_USES_JIT] = "naming its functions would switch its JIT off; set PYTHON_JIT=0 to have them named",
			[PYTHON_SMALL_STACK] = "naming its functions could overflow a stack of under 4 MiB; raise 'ulimit -s'",
			[PYTHON_MEMORY_LIMIT] = "naming its functions takes larger stacks, for which its memory limit may leave no room; lift 'ulimit -v'",
			[PYTHON_NO_LIBRARY] = "it did not get the preloaded library, which keeps its jitdump out of the program's own files; to name it all the same, set PYTHONPERFSUPPORT=1",
			[PYTHON_SANDBOX] = "it may not make executable memory, as under systemd's MemoryDenyWriteExecute",
		},
		.byproducts = { { "jit-PID.dump" } },
		.is_named_by = is_named_by,
		.cost = "its calls take about twice the CPU time, and recursion is limited to about 5,000 calls",
		.risk_without_library = "CPython can overflow a small stack, and can write its jitdump into a file of a program that closes all descriptors",
		.caveat = "switched on, CPython recurses only about 5,000 calls deep, and needs executable memory",
	},
	.naming.parse = parse_name,
	.frames = CPYTHON_FRAMES,
	.command = CPYTHON_COMMAND,
	.advice = {
		/* The jitdump is buffered, so only the perf map names a process that still runs. */
		.own_switch = "PYTHONPERFSUPPORT=1",
		.map_switch = "PYTHONPERFSUPPORT=1 in place of the jitdump's switch",
		.interprets = true,
		.has_no_jit = true,
	},
};
