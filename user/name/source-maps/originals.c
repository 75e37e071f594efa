// SPDX-License-Identifier: GPL-2.0-only

#include "name/source-maps/answers.h"
#include "name/source-maps/originals.h"
#include "runtime/runtime.h"

bool original_function(const struct jit_code *jit, struct jit_name *name)
{
	struct original original;

	if (!jit->scripts || !name->is_in_script ||
	    pattern_matches(jit->transpiled_files, name->file))
		return false;
	original = answers_ask(jit->scripts, name->file, name->function,
			       name->line, name->column);
	if (!original.file)
		return false;
	name->function = original.function;
	name->file = original.file;
	name->line = original.line;
	name->column = original.column;
	return true;
}

struct source_line original_line(const struct jit_code *jit,
				 const struct jitprof_line *line,
				 bool is_original)
{
	struct source_line same = { line->file, line->line };
	struct original original;

	if (!jit->scripts || !line->file || !line->line)
		return same;
	original = answers_ask(jit->scripts, line->file, "", line->line,
			       line->column);
	if (original.file)
		return (struct source_line){ original.file, original.line };
	if (is_original &&
	    (!*line->file || source_maps_find(jit->scripts, line->file)))
		same.line = 0;
	return same;
}

/* Returns the code's name with the original function in it, or NULL. Free it with g_free(). */
static char *rename_code(const struct jit_code *jit)
{
	g_autofree char *text = g_strndup(jit->code.name, jit->code.name_size);
	struct jit_name name = jit_name_parse(text, ""), original = name;
	bool was_anonymous = !strcmp(name.function, NAME_ANONYMOUS);

	if (!original_function(jit, &original))
		return NULL;
	/* Parsing has cut the text after the function. What comes before that, such as the tier, stays. */
	return g_strdup_printf(
		"%.*s%s %s:%u:%u",
		(int)strlen(text) -
			(was_anonymous ? 0 : (int)strlen(name.function)),
		text,
		strcmp(original.function, NAME_ANONYMOUS) ? original.function :
							    "",
		original.file, original.line, original.column);
}

const struct code *original_code(const struct jit_code *jit)
{
	g_autofree char *name = jit->scripts ? rename_code(jit) : NULL;
	struct jitprof_line *lines;
	struct arena *arena;
	struct code *code;

	if (!name)
		return &jit->code;
	arena = &jit->scripts->all->codemap->arena;
	code = arena_copy(arena, &jit->code, sizeof(*code));
	code->name_size = strlen(name);
	code->name = arena_copy(arena, name, code->name_size);
	lines = arena_alloc(arena, code->nr_lines * sizeof(*lines));
	for (size_t i = 0; i < code->nr_lines; i++) {
		struct source_line line =
			original_line(jit, &code->lines[i], true);

		lines[i] = (struct jitprof_line){ code->lines[i].offset,
						  line.line, 0, line.file };
	}
	code->lines = lines;
	code->tree = NULL;
	return code;
}

void original_rehearse(const struct jit_code *jit, bool with_lines)
{
	g_autofree char *name = jit->scripts ? rename_code(jit) : NULL;

	for (size_t i = 0; name && with_lines && i < jit->code.nr_lines; i++)
		original_line(jit, &jit->code.lines[i], true);
}
