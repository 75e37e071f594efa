// SPDX-License-Identifier: GPL-2.0-only

#include "runtime/title.h"

static const char *find_script(const struct runtime_command *command,
			       char *const *argv)
{
	for (char *const *word = argv + 1; *word; word++) {
		if (!strcmp(*word, "-") ||
		    pattern_matches(command->without_script, *word))
			return NULL;
		if (pattern_matches(command->with_value, *word) && word[1])
			word++;
		else if (**word != '-' &&
			 !pattern_matches(command->subcommands, *word))
			return **word ? *word : NULL;
	}
	return NULL;
}

/* Returns NULL for a word that may be code or a URL with a password. Free the name with g_free(). */
static char *name_script(const char *path)
{
	g_autofree char *bare =
		g_strndup(path, strcspn(path, strstr(path, "://") ? "?#" : ""));
	g_autofree char *name = g_path_get_basename(bare);

	if (g_str_has_prefix(path, "data:") ||
	    !pattern_matches(
		    "\\A[-\\w.+$\\x80-\\xff]+( [-\\w.\\x80-\\xff]+)*\\z", name))
		return NULL;
	return g_steal_pointer(&name);
}

char *title_of_command(const struct runtime *runtime, char *const *argv)
{
	g_autofree char *program = NULL, *script = NULL;
	const char *path;

	/* A program that sets its own title writes all of it over the first word. */
	if (!argv[0] || !*argv[0] || (strchr(argv[0], ' ') && *argv[0] != '/'))
		return NULL;

	program = g_path_get_basename(argv[0]);
	path = pattern_matches(runtime->command.program, program) ?
		       find_script(&runtime->command, argv) :
		       NULL;
	if (!path)
		return runtime->command.main_thread && !strchr(program, ' ') ?
			       g_steal_pointer(&program) :
			       NULL;
	script = name_script(path);
	return g_strjoin(" ", program, script, NULL);
}

char *title_script_of(char *const *argv)
{
	g_autofree char *program = g_path_get_basename(argv[0]);

	for_each_runtime(runtime) {
		const char *path =
			pattern_matches(runtime->command.program, program) ?
				find_script(&runtime->command, argv) :
				NULL;

		if (path)
			return name_script(path);
	}
	return NULL;
}

bool title_is_generic(const char *thread_name)
{
	for_each_runtime(runtime) {
		if (pattern_matches(runtime->command.main_thread, thread_name))
			return true;
	}
	return false;
}
