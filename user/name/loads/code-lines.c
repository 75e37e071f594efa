// SPDX-License-Identifier: GPL-2.0-only

#include "name/loads/code-lines.h"
#include "name/codemap/lookup.h"

struct jit_code *code_lines_owner(struct codemap *map,
				  const struct journal_code_lines *record)
{
	struct jit_code *jit =
		codemap_new_code_at(codemap_space(map, record->pid,
						  record->record.time),
				    record->start, record->record.time);

	return jit && jit->code.size == record->size ? jit : NULL;
}

static void add_lines(struct code *code,
		      const struct journal_code_lines *record)
{
	struct jitprof_line *lines =
		g_new(struct jitprof_line, record->nr_lines);
	const char *file = (const char *)&record->lines[record->nr_lines];
	size_t count = 0;

	for (u32 i = 0; i < record->nr_lines; i++) {
		const struct journal_line *entry = &record->lines[i];

		if (entry->offset < code->size &&
		    (!count || entry->offset > lines[count - 1].offset))
			lines[count++] = (struct jitprof_line){ entry->offset,
								entry->line, 0,
								file };
	}
	code->lines = lines;
	code->nr_lines = count;
}

void code_lines_add(struct codemap *map, const struct journal *journal)
{
	const struct jitprof_record *record;

	journal_for_each_other(journal, record) {
		struct jit_code *jit =
			record->type == JOURNAL_CODE_LINES ?
				code_lines_owner(map, (const void *)record) :
				NULL;

		if (jit && !jit->code.lines)
			add_lines(&jit->code, (const void *)record);
	}
}
