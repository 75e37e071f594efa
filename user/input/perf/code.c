// SPDX-License-Identifier: GPL-2.0-only

#include <unistd.h>

#include "capture/codefiles/tail.h"
#include "format/jitdump/format.h"
#include "input/perf/code.h"
#include "input/perf/find.h"
#include "journal/record.h"
#include "process/mapped-file.h"

#define MISSING_NAMED 3

struct use {
	struct tail *tail;
	struct tail_user user;
	const struct lineage *lineage;
};

static void destroy_tail(void *tail)
{
	if (tail)
		tail_destroy(tail);
}

void imported_code_init(struct imported_code *code)
{
	code->tails = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
					    destroy_tail);
	code->uses = g_array_new(FALSE, FALSE, sizeof(struct use));
	code->mapped_files =
		g_hash_table_new_full(NULL, NULL, NULL,
				      (GDestroyNotify)g_bytes_unref);
}

GHashTable *imported_code_finish(struct imported_code *code)
{
	if (code->dumps && !code->file->is_monotonic)
		g_ptr_array_add(
			code->warnings,
			g_strdup(
				"perf recorded without '-k mono', so samples and code loads are on different clocks. They were lined up by each jitdump's first record; JIT code may be UNNAMED or, where addresses are reused, MISNAMED. Record with 'perf record -k mono'."));
	if (code->missing_dumps > MISSING_NAMED)
		g_ptr_array_add(code->warnings,
				g_strdup_printf("%u more jitdumps are missing.",
						code->missing_dumps -
							MISSING_NAMED));
	g_array_unref(code->uses);
	g_hash_table_unref(code->tails);
	return code->mapped_files;
}

static struct tail *tail_at(struct imported_code *code, const char *path,
			    enum journal_format format)
{
	void *tail;
	int fd;

	if (g_hash_table_lookup_extended(code->tails, path, NULL, &tail))
		return tail;
	fd = find_code_file(code->file, path, format == JOURNAL_PERF_MAP);
	tail = fd < 0 ? NULL : tail_create(fd, format);
	g_hash_table_insert(code->tails, g_strdup(path), tail);

	if (!tail && format == JOURNAL_JITDUMP &&
	    code->missing_dumps++ < MISSING_NAMED)
		g_ptr_array_add(
			code->warnings,
			g_strdup_printf(
				"cannot read %s, so its code may be UNNAMED. Put it there, or beside %s.",
				path, code->file->name));
	return tail;
}

static void copy(struct imported_code *code, struct tail *tail,
		 struct tail_user user)
{
	GBytes *mapped = tail->format == JOURNAL_JITDUMP ?
				 tail_map(tail, &code->ids) :
				 NULL;

	if (mapped)
		g_hash_table_insert(code->mapped_files,
				    GUINT_TO_POINTER(tail->id), mapped);
	tail_add_user(tail, user);
	tail_copy(tail, code->journal, &code->ids);
}

void imported_code_read(struct imported_code *code, bool only_sampled)
{
	for (guint i = 0; i < code->uses->len; i++) {
		const struct use *use =
			&g_array_index(code->uses, struct use, i);

		if (!only_sampled || use->lineage->is_sampled)
			copy(code, use->tail, use->user);
	}
}

/* @tail is NULL if the file is missing. */
static void add_use(struct imported_code *code, struct tail *tail, u32 pid,
		    u64 time)
{
	struct lineage *lineage = lineages_get(code->lineages, pid);
	struct use use = { tail, { pid, time }, lineage };

	lineage->has_code = true;
	if (!tail)
		return;
	lineages_add_announcer(code->lineages, pid);
	g_array_append_val(code->uses, use);
}

/* A runtime maps its jitdump just before it writes the first record. */
static s64 clock_offset(const struct imported_code *code, int fd, u64 mapped)
{
	struct jitdump_header header;
	struct jitdump_prefix first;

	if (code->file->is_monotonic || mapped <= code->file->start_time ||
	    pread(fd, &header, sizeof(header), 0) != sizeof(header) ||
	    header.flags & JITDUMP_FLAG_CPU_COUNTER ||
	    pread(fd, &first, sizeof(first), sizeof(header)) != sizeof(first))
		return 0;
	return (s64)(first.time - mapped);
}

/* The pid in a jitdump's name is from the writer's own pid namespace. */
int imported_code_add_dump(struct imported_code *code, struct view *seen,
			   const struct journal_mmap *map)
{
	struct tail *tail =
		tail_at(code, map->path, code_file_format(map->path));
	g_autofree char *dir = g_path_get_dirname(map->path);
	struct journal_view view = {
		.record = RECORD_HEAD(view, JOURNAL_VIEW, map->record.time),
		.pid = map->pid,
		.inner_pid = strtoul(strrchr(map->path, '/') + strlen("/jit-"),
				     NULL, 10),
	};

	if (strcmp(dir, "/tmp") != 0)
		imported_code_add_map(code, map->pid, map->record.time, dir);
	if (tail && tail->format == JOURNAL_JITDUMP) {
		view.clock_offset =
			clock_offset(code, tail->fd, map->record.time);
		journal_append(code->journal, &view.record);
		code->dumps++;
	}
	add_use(code, tail, map->pid, map->record.time);
	seen->inner_pid = view.inner_pid;
	seen->clock_offset = view.clock_offset;
	return tail && tail->format == JOURNAL_JITDUMP ? tail->fd : -1;
}

void imported_code_add_map(struct imported_code *code, u32 pid, u64 time,
			   const char *dir)
{
	g_autofree char *path = g_strdup_printf("%s/perf-%u.map", dir, pid);

	add_use(code, tail_at(code, path, JOURNAL_PERF_MAP), pid, time);
}
