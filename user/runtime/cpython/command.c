// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>
#include <glob.h>
#include <stdio.h>

#include "runtime/cpython/command.h"
#include "runtime/runtime.h"

#define SCRIPT_MAX 65536

/* The start of a file, if that is text; otherwise "". Free it with g_free(). */
static char *read_script(const char *path)
{
	FILE *file = path && g_file_test(path, G_FILE_TEST_IS_REGULAR) ?
			     fopen(path, "re") :
			     NULL;
	char text[SCRIPT_MAX];
	size_t size = file ? fread(text, 1, sizeof(text), file) : 0;

	if (file)
		fclose(file);
	return g_strndup(text, memchr(text, 0, size) ? 0 : size);
}

static char *find_python(const char *name)
{
	g_autofree char *found = g_find_program_in_path(name);
	g_autofree char *path = found ? realpath(found, NULL) : NULL;

	return path && runtime_of_image(path) == runtime_python ?
		       g_steal_pointer(&path) :
		       NULL;
}

char *python_of_command(char *const *argv)
{
	g_autofree char *path = g_find_program_in_path(argv[0]);
	g_autofree char *script = read_script(path);
	g_autofree char *named =
		read_script(g_str_has_suffix(argv[0], "sh") ? argv[1] : NULL);
	g_autofree char *arguments = g_strjoinv(" ", (char **)argv);
	g_autofree char *text = g_strjoin("\n", arguments, script, named, NULL);
	g_auto(GStrv) words = g_strsplit_set(text, " \t\n;&|()'\"`!=", -1);
	char *python = find_python(argv[0]);

	for (char **word = words; !python && *word; word++) {
		if (g_str_has_prefix(strrchr(*word, '/') ?
					     strrchr(*word, '/') + 1 :
					     *word,
				     "python"))
			python = find_python(*word);
	}
	return python;
}

/* Its library keeps the flags that it was built with. */
bool python_has_jit_by_default(const char *path)
{
	g_autofree char *dir = g_path_get_dirname(path);
	g_autofree char *name = g_path_get_basename(path);
	g_autofree char *pattern =
		g_strdup_printf("%s/../lib*/%s/_sysconfigdata_*.py", dir, name);
	bool found = false;
	glob_t files = { 0 };

	glob(pattern, 0, NULL, &files);
	for (size_t i = 0; !found && i < files.gl_pathc; i++) {
		g_autofree char *text = NULL;

		found = g_file_get_contents(files.gl_pathv[i], &text, NULL,
					    NULL) &&
			strstr(text, "-D_Py_TIER2=1");
	}
	globfree(&files);
	return found;
}
