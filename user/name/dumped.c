// SPDX-License-Identifier: GPL-2.0-only
/* The runtimes' own jitdump files, put together again and put on the map. */

#include "name/dumped.h"
#include "jitdump/read.h"

struct dump {
	u32 pid; /* of the process that mapped it, at @time */
	u64 time;
	GString *bytes;
};

struct parse {
	struct codemap *map;
	const struct dump *dump;
	struct jitdump_header header;
	struct cursor debug; /* these two wait for the next load */
	struct cursor unwind;
	GHashTable *by_index;
};

struct loaded {
	u64 index;
	struct jit_code *jit;
};

static void destroy_dump(void *data)
{
	struct dump *dump = data;

	g_string_free(dump->bytes, TRUE);
	g_free(dump);
}

static void add_chunk(GPtrArray *dumps, const struct journal_dump *chunk)
{
	struct dump *dump;

	if (chunk->dump == dumps->len) {
		dump = g_new(struct dump, 1);
		*dump = (struct dump){ chunk->pid, chunk->record.time,
				       g_string_new(NULL) };
		g_ptr_array_add(dumps, dump);
	}
	if (chunk->dump < dumps->len) {
		dump = dumps->pdata[chunk->dump];
		g_string_append_len(dump->bytes, (const char *)chunk->bytes,
				    chunk->size);
	}
}

/*
 * In a container, the file's pid is not ours, so its records go to the process
 * that mapped it. Those with another pid are a forked worker's.
 */
static void place(struct parse *parse, struct loaded *loaded,
		  struct code_event *event)
{
	struct space *space;

	if (event->pid == parse->header.pid) {
		event->pid = parse->dump->pid;
		space = codemap_space(parse->map, event->pid,
				      MAX(event->time, parse->dump->time));
	} else {
		space = codemap_space(parse->map, event->pid, event->time);
	}
	event->code = &loaded->jit->code;
	g_array_append_val(parse->map->events, *event);
	codemap_place(space, loaded->jit, event->addr, event->time);
}

static void parse_load(struct parse *parse, const struct jitdump_record *record)
{
	struct code_event event = { .time = record->prefix.time };
	struct jitdump_load load;
	struct loaded *loaded;
	struct code code;

	if (!jitdump_read_load(record->body, &load, &code) ||
	    code.size > JITPROF_CODE_MAX)
		return;
	loaded = g_new(struct loaded, 1);
	loaded->index = load.index;
	loaded->jit =
		codemap_twin(parse->map, code.size, event.time, load.index);
	g_hash_table_replace(parse->by_index, &loaded->index, loaded);
	if (loaded->jit)
		return;

	jitdump_read_unwind(parse->unwind, &code);
	if (jitdump_read_lines(parse->debug, &parse->header, &code))
		g_error("out of memory");

	loaded->jit = codemap_add_code(parse->map, &code);
	event.pid = load.pid;
	event.tid = load.tid;
	event.addr = load.addr;
	place(parse, loaded, &event);
}

static void parse_move(struct parse *parse, struct jitdump_record record)
{
	struct code_event event = { .time = record.prefix.time };
	struct jitdump_move move;
	struct loaded *loaded;

	if (!cursor_read(&record.body, &move, sizeof(move)))
		return;
	loaded = g_hash_table_lookup(parse->by_index, &move.index);
	if (!loaded || !loaded->jit->span)
		return;
	if (loaded->jit->stamped_moves) {
		loaded->jit->stamped_moves--;
		return;
	}

	event.pid = move.pid;
	event.tid = move.tid;
	event.addr = move.new_addr;
	event.moved_from = loaded->jit->span->start;
	place(parse, loaded, &event);
}

static void parse_record(struct parse *parse,
			 const struct jitdump_record *record)
{
	switch (record->prefix.type) {
	case JITDUMP_DEBUG:
		parse->debug = record->body;
		break;
	case JITDUMP_UNWIND:
		parse->unwind = record->body;
		break;
	case JITDUMP_LOAD:
		parse_load(parse, record);
		parse->debug.left = 0;
		parse->unwind.left = 0;
		break;
	case JITDUMP_MOVE:
		parse_move(parse, *record);
		break;
	}
}

static void parse_dump(struct codemap *map, const struct dump *dump,
		       struct quality *quality)
{
	g_autoptr(GHashTable) by_index = g_hash_table_new_full(g_int64_hash,
							       g_int64_equal,
							       NULL, g_free);
	struct cursor file = { (const u8 *)dump->bytes->str, dump->bytes->len };
	struct parse parse = { .map = map, .dump = dump, .by_index = by_index };
	struct jitdump_record record;

	if (jitdump_read_header(&file, &parse.header) != JITDUMP_WHOLE ||
	    parse.header.flags & JITDUMP_FLAG_CPU_COUNTER) {
		quality->unreadable_dumps++;
		return;
	}
	while (jitdump_read_record(&file, &record) == JITDUMP_WHOLE)
		parse_record(&parse, &record);
	quality->torn_dumps += file.left > 0;
}

/* The map has process events and registered code already. It points into the result. */
GPtrArray *dumped_code_add(struct codemap *map, const struct journal *journal,
			   struct quality *quality)
{
	GPtrArray *dumps = g_ptr_array_new_with_free_func(destroy_dump);
	const struct jitprof_record *record;

	journal_for_each(journal, record) {
		if (record->type == JOURNAL_DUMP)
			add_chunk(dumps, (const void *)record);
	}
	for (guint i = 0; i < dumps->len; i++)
		parse_dump(map, dumps->pdata[i], quality);
	return dumps;
}
