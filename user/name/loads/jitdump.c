// SPDX-License-Identifier: GPL-2.0-only
/*
 * A jitdump is read once for each process that had the file, since forked processes may share it.
 */

#include "base/error.h"
#include "base/fatal.h"
#include "format/jitdump/repair/order.h"
#include "name/loads/extras.h"
#include "name/loads/jitdump.h"
#include "protocol/notes.h"

/* One pass over a file, for one of the processes that had it. */
struct pass {
	struct codemap *map;
	struct dumpfile *file;
	const struct counter_rate *rate;
	struct file_user user;
	/* @user's address space when capture found the file */
	struct space *space;
	u32 author; /* the pid in the first load */
	/*
	 * @user's address space at the first load. It is later than @space if the process began the
	 * file again after an exec.
	 */
	struct space *ancestor;
	bool is_heir; /* @user was forked after the first load */
	struct jit_code **loaded; /* by item */
	/* These two records belong to the next load */
	struct jitdump_record debug;
	struct jitdump_record unwind;
};

static u64 journal_time(const struct pass *pass, u64 time)
{
	const struct journal_counter *first = pass->rate->first;
	const struct journal_counter *last = pass->rate->last;
	__int128 converted = (__int128)time - pass->space->clock_offset;

	if (pass->file->header.flags & JITDUMP_FLAG_CPU_COUNTER)
		converted =
			first->record.time +
			((__int128)time - first->counter) *
				(s64)(last->record.time - first->record.time) /
				(last->counter - first->counter);
	return CLAMP(converted, 0, INT64_MAX);
}

/*
 * Returns the address space whose code a record describes, or NULL for a process that was not
 * followed. @pid is in the writer's pid namespace, and may belong to a worker that shares the file.
 * A worker that capture found by itself also gets the code from before its fork.
 */
static struct space *owner_of(const struct pass *pass, u32 pid, u64 time)
{
	struct space *own = codemap_space(pass->map, pass->user.pid,
					  MAX(time, pass->user.time));

	if (pid == pass->space->inner_pid)
		return own;
	if (pid != pass->author)
		return codemap_descendant(pass->map, pass->ancestor, pid, time);
	return !pass->is_heir || time < pass->space->forked ? own : NULL;
}

static void put_on_map(struct pass *pass, struct space *space,
		       struct jit_code *jit, struct code_event event)
{
	event.addr = space_address(space, event.addr);
	codemap_add_event(pass->map, space, jit, event);
	codemap_set_address(space, jit, event.addr, event.time);
}

/*
 * Adds the unwind data and the lines. The preloaded library misses them if threads interleave their
 * records.
 */
static void describe(struct pass *pass, const struct item *load,
		     struct code *code)
{
	const struct jitdump_header *header = &pass->file->header;

	if (!code->unwind.size)
		jitdump_read_unwind(pass->unwind, code);
	if (!code->lines &&
	    jitdump_read_lines(&pass->debug, header,
			       load->biases_lines ? JITDUMP_LINE_BIAS : 0,
			       code))
		fatal_out_of_memory();
}

static struct jit_code *add_load(struct pass *pass, const struct item *item)
{
	struct code code;
	struct jitdump_load load = dumpfile_load(pass->file, item, &code);
	struct code_event event = { journal_time(pass, item->time),
				    .tid = load.tid, .addr = load.addr };
	struct space *space = owner_of(pass, load.pid, event.time);
	struct jit_code *jit =
		codemap_twin(pass->map, code.size, item->time, load.index);
	const struct extras_record *extras;

	if (!space || code.size > JITPROF_CODE_MAX)
		return NULL;
	if (jit && !(pass->is_heir && load.pid == pass->author)) {
		describe(pass, item, &jit->code);
		return jit;
	}

	describe(pass, item, &code);
	extras = extras_find(pass->map, EXTRAS_NOTES, item->time, load.index);
	if (extras && notes_read(&code, extras->notes,
				 extras->record.size - sizeof(*extras)))
		fatal_out_of_memory();
	if (pass->file->sheds)
		codemap_copy_names(pass->map, &code);
	jit = codemap_add_code(pass->map, &code);
	jit->origin = ORIGIN_DUMP;
	jit->source = pass->file->bytes.pos + item->offset;
	put_on_map(pass, space, jit, event);
	return jit;
}

static void add_move(struct pass *pass, const struct item *item)
{
	struct jit_code *jit = item->load == NO_LOAD ? NULL :
						       pass->loaded[item->load];
	struct jitdump_move move = dumpfile_move(pass->file, item);
	struct code_event event = { journal_time(pass, item->time),
				    .tid = move.tid, .addr = move.new_addr };
	struct space *space = owner_of(pass, move.pid, event.time);

	if (!jit || !jit->span || !space)
		return;
	if (jit->stamped_moves) {
		jit->stamped_moves--;
		return;
	}
	event.time = MAX(event.time, jit->span->from);
	put_on_map(pass, space, jit, event);
}

static void add_item(struct pass *pass, u32 number)
{
	const struct item *item = &pass->file->items[number];

	if (item->type == JITDUMP_DEBUG) {
		pass->debug = dumpfile_record(pass->file, item);
	} else if (item->type == JITDUMP_UNWIND) {
		pass->unwind = dumpfile_record(pass->file, item);
	} else if (item->type == JITDUMP_MOVE) {
		add_move(pass, item);
	} else if (item->type == JITDUMP_LOAD) {
		pass->loaded[number] = add_load(pass, item);
		pass->debug.body.left = 0;
		pass->unwind.body.left = 0;
	}
	dumpfile_shed(pass->file, item->size);
}

/* Call this after all moves, because an unload ends the span at the code's last address. */
static void add_unload(struct pass *pass, u32 number)
{
	const struct item *item = &pass->file->items[number];
	const struct extras_record *unload =
		extras_find(pass->map, EXTRAS_UNLOAD, item->time,
			    dumpfile_load(pass->file, item, NULL).index);

	if (unload)
		span_end(pass->loaded[number]->span,
			 journal_time(pass, unload->record.time));
}

static void find_author(struct pass *pass, const struct slot *slots)
{
	for (u32 i = 0; i < pass->file->count; i++) {
		const struct item *item = &pass->file->items[slots[i].item];

		if (item->type != JITDUMP_LOAD)
			continue;
		pass->author = dumpfile_load(pass->file, item, NULL).pid;
		pass->ancestor =
			codemap_space(pass->map, pass->user.pid,
				      MAX(journal_time(pass, item->time),
					  pass->user.time));
		pass->is_heir = pass->space->inner_pid &&
				pass->author != pass->space->inner_pid &&
				journal_time(pass, item->time) <
					pass->space->forked;
		return;
	}
}

static bool is_broken(const struct dumpfile *file)
{
	const struct finding *garbage = &file->findings.of[FOUND_GARBAGE];

	/* Node 26 pads some records by a few bytes too many. So few bytes cannot hide a load. */
	return file->findings.of[FOUND_TORN_TAIL].count ||
	       garbage->bytes > garbage->count * sizeof(struct jitdump_prefix);
}

static void note_tear(const struct pass *pass)
{
	const struct dumpfile *file = pass->file;
	u64 time = file->items[file->count - 1].time;

	pass->space->dump_ends = journal_time(pass, time);
	pass->space->dump_torn = journal_time(pass, MAX(time, file->torn_time));
}

static void add_for_user(struct pass pass, const struct slot *slots)
{
	const struct dumpfile *file = pass.file;

	pass.space = codemap_space(pass.map, pass.user.pid, pass.user.time);
	pass.ancestor = pass.space;
	pass.loaded = g_new0(struct jit_code *, file->count);
	find_author(&pass, slots);
	for (u32 i = 0; i < file->count; i++)
		add_item(&pass, slots[i].item);
	for (u32 i = 0; pass.map->extras && i < file->count; i++) {
		if (pass.loaded[i] && pass.loaded[i]->span)
			add_unload(&pass, i);
	}
	g_free(pass.loaded);

	if (file->findings.of[FOUND_TORN_TAIL].count && file->count)
		note_tear(&pass);
}

static bool has_usable_times(const struct dumpfile *file,
			     const struct counter_rate *rate)
{
	return !(file->header.flags & JITDUMP_FLAG_CPU_COUNTER) ||
	       (rate->first && rate->last->counter > rate->first->counter &&
		rate->last->record.time - rate->first->record.time <
			INT64_MAX / 2);
}

/* The module's loads must be in the map already. The map points into @file afterwards. */
void jitdump_loads_add(struct codemap *map, const struct code_file *file,
		       const struct counter_rate *rate, struct quality *quality)
{
	g_autoptr(GBytes) bytes =
		g_bytes_new_static(file->bytes.pos, file->bytes.left);
	g_autofree struct slot *slots = NULL;
	guint known = map->codes->len;
	struct dumpfile dump;

	if ((file->joined ? dumpfile_open(&dump, bytes, "") :
			    dumpfile_open_shedding(&dump, bytes)) ||
	    !has_usable_times(&dump, rate)) {
		g_free(failure_take());
		quality->announced.unreadable_dumps++;
	} else {
		slots = order_records(&dump);
		for (guint i = 0; i < file->users->len; i++)
			add_for_user(
				(struct pass){ map, &dump, rate,
					       g_array_index(file->users,
							     struct file_user,
							     i) },
				slots);
		quality->announced.broken_dumps += is_broken(&dump);
		quality->announced.dumped_loads += map->codes->len - known;
	}
	dumpfile_close(&dump);
}
