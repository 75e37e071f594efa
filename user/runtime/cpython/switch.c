// SPDX-License-Identifier: MIT

#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "process/exec/environment.h"
#include "process/exec/settings.h"
#include "runtime/cpython/switch.h"

#define PYTHON_STACK_LEAST (PYTHON_STACK_NEEDED / 2)

static const char *jit_setting(char *const *envp)
{
	return environment_get(envp, "PYTHON_JIT") ?: "";
}

static bool file_has(const char *path, const char *text)
{
	FILE *file = fopen(path, "re");
	bool found = false;
	char *line = NULL;
	size_t room = 0;

	if (!file)
		return false;

	while (!found && getline(&line, &room, file) > 0)
		found = strstr(line, text);
	free(line);
	fclose(file);
	return found;
}

/* CPython's standard library has a file with the flags that CPython was built with. */
bool python_uses_jit_by_default(const char *path, char *const *envp)
{
	const char *name = strrchr(path, '/');
	char pattern[PATH_MAX];
	glob_t files = { 0 };
	bool found = false;

	if (!name || *jit_setting(envp))
		return false;

	snprintf(pattern, sizeof(pattern), "%.*s/../lib*%s/_sysconfigdata_*.py",
		 (int)(name - path), path, name);
	glob(pattern, 0, NULL, &files);
	for (size_t i = 0; !found && i < files.gl_pathc; i++)
		found = file_has(files.gl_pathv[i], "-D_Py_TIER2=1");
	globfree(&files);
	return found;
}

static u8 find_hazard(const struct start *start)
{
	const char *jit = jit_setting(start->envp);

	if (*jit && *jit != '0')
		return PYTHON_USES_JIT;
	if (resource_is_limited(RLIMIT_STACK, PYTHON_STACK_LEAST))
		return PYTHON_SMALL_STACK;
	if (resource_is_limited(RLIMIT_AS, RLIM_INFINITY))
		return PYTHON_MEMORY_LIMIT;
	/* In the other cases the user has chosen --no-preload, or the command starts no program. */
	if (!start->has_library && (settings_find("LD_PRELOAD") ||
				    start->program.kind != PROGRAM_NATIVE))
		return PYTHON_NO_LIBRARY;
	return HAZARD_NONE;
}

const struct runtime_switch switch_cpython = {
	.settings = { { PYTHON_SWITCH_VARIABLE, PYTHON_SWITCH_VALUE } },
	.commands = { "python" },
	.needs_tmp = true,
	.find_hazard = find_hazard,
};
