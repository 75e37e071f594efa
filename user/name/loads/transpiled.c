// SPDX-License-Identifier: GPL-2.0-only

#include "name/loads/transpiled.h"
#include "name/quality/recognize.h"

/* Most entries of a table have the file of the entry before. */
static void mark(struct jit_code *jit, const char *pattern)
{
	struct jitprof_line *lines = (struct jitprof_line *)jit->code.lines;
	const char *file = NULL;
	bool is_transpiled = false;

	jit->transpiled_files = pattern;
	for (size_t i = 0; i < jit->code.nr_lines; i++) {
		if (lines[i].file != file) {
			file = lines[i].file;
			is_transpiled = file && pattern_matches(pattern, file);
		}
		if (is_transpiled)
			lines[i].line = 0;
	}
}

void transpiled_code_mark(struct codemap *map)
{
	for (guint i = 0; i < map->spaces.values->len; i++) {
		struct space *space = map->spaces.values->pdata[i];
		const GPtrArray *all[] = { space->code.all, space->listed.all };
		const struct runtime *runtime =
			all[0]->len || all[1]->len ? recognize(space)->runtime :
						     NULL;

		if (!runtime || !runtime->naming.transpiled_files)
			continue;

		for (size_t kind = 0; kind < ARRAY_SIZE(all); kind++) {
			for (guint j = 0; j < all[kind]->len; j++) {
				const struct span *span = all[kind]->pdata[j];

				mark((struct jit_code *)span->value,
				     runtime->naming.transpiled_files);
			}
		}
	}
}
