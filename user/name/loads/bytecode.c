// SPDX-License-Identifier: GPL-2.0-only

#include "base/cursor.h"
#include "base/search.h"
#include "name/loads/bytecode.h"

static struct jit_code *add(struct codemap *map, struct space *space,
			    const struct code *code, enum origin origin)
{
	struct jit_code *jit = codemap_add_code(map, code);

	jit->origin = origin;
	jit->file = "";
	/* The methods and classes of a runtime's samples come after other code has been searched for. */
	spans_drop_index(&space->code);
	codemap_set_address(space, jit, code->addr, 0);
	return jit;
}

static int compare_lines(const void *a, const void *b)
{
	return COMPARE(((const struct jitprof_line *)a)->offset,
		       ((const struct jitprof_line *)b)->offset);
}

/* A method without lines still gets one entry, which gives its file. */
static void add_lines(struct code *code, const struct agent_method *method,
		      const char *file)
{
	struct jitprof_line *lines =
		g_new0(struct jitprof_line, method->nr_lines + 1);

	lines->file = file;
	for (u32 i = 0; i < method->nr_lines; i++)
		lines[i] = (struct jitprof_line){
			MIN(method->lines[i].bytecode_index, code->size),
			method->lines[i].line, 0, file
		};
	code->lines = lines;
	code->nr_lines = MAX(method->nr_lines, 1);
	qsort(lines, code->nr_lines, sizeof(*lines), compare_lines);
}

struct jit_code *bytecode_add_method(struct codemap *map, struct space *space,
				     u64 addr,
				     const struct agent_method *method)
{
	struct cursor rest = { (const u8 *)method, method->record.size };
	struct code code = { addr };
	const char *file;

	if (!cursor_take(&rest, sizeof(*method)) ||
	    method->size > JOURNAL_BYTECODE_STEP ||
	    !cursor_take(&rest, (u64)method->nr_lines * sizeof(*method->lines)))
		return NULL;
	code.name = cursor_string(&rest);
	file = cursor_string(&rest);
	if (!code.name || !file)
		return NULL;

	code.name_size = strlen(code.name);
	code.size = MAX(method->size, 1);
	add_lines(&code, method, file);
	return add(map, space, &code, ORIGIN_BYTECODE);
}

void bytecode_add_class(struct codemap *map, struct space *space, u64 addr,
			const char *name, bool is_signature)
{
	add(map, space, &(struct code){ addr, 1, strlen(name), name },
	    ORIGIN_CLASS)
		->is_signature = is_signature;
}

void bytecode_add_interpreted(struct codemap *map,
			      const struct journal *journal)
{
	const struct jitprof_record *record;

	journal_for_each_other(journal, record) {
		const struct journal_method *method = (const void *)record;
		struct jit_code *jit;

		if (record->type != JOURNAL_METHOD ||
		    method->addr < JOURNAL_BYTECODE_BASE ||
		    method->addr >= JOURNAL_BYTECODE_LOGGED)
			continue;
		jit = bytecode_add_method(
			map, codemap_space(map, method->pid, record->time),
			method->addr, (const void *)method->method);
		if (jit)
			jit->code.flags = JITPROF_CODE_INTERPRETER;
	}
}
