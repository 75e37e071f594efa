// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>

#include "base/clock.h"
#include "base/remove.h"
#include "journal-builder.h"
#include "journal/record.h"
#include "journal/writer.h"
#include "same-names.h"
#include "series/lean/lean.h"
#include "series/lean/stock.h"
#include "series/prologue/prologue.h"
#include "unit.h"

struct expectation {
	u64 time; /* of the sample */
	const char *function; /* or NULL */
	const char *thread_name; /* or NULL */
};

static struct {
	struct journal_writer *writer;
	u64 now;
	u64 unwatched_since; /* or 0 */
	u64 last_id;
	u32 last_image;
	GArray *expectations;
	struct processes living;
	GBytes *prologue; /* of the journal that is being built, or NULL */
	struct recording recording; /* of the last journal that was ended */
	struct recording lean; /* of the same journal */
	GBytes *stock; /* that came with @prologue, or NULL */
	bool used_stock;
} builder;

u64 build_tick(void)
{
	builder.now += NSEC_PER_SEC;
	return builder.now;
}

void build_record(const void *record)
{
	journal_append(builder.writer, record);
	processes_apply(&builder.living, record);
}

static void build_with_text(const void *head, size_t head_size,
			    const char *text)
{
	g_autofree void *record = record_with_text(head, head_size, text);

	build_record(record);
}

static void build_event(u32 tag, enum journal_event_kind kind, const char *name)
{
	struct journal_event event = { RECORD_HEAD(event, JOURNAL_EVENT,
						   builder.now),
				       tag, kind, .period = 1 };

	build_with_text(&event, sizeof(event), name);
}

static void begin_journal(u32 flags)
{
	struct journal_start start = {
		RECORD_HEAD(start, JOURNAL_START, builder.now), .period = 1,
		.source = JOURNAL_SOURCE_MODULE, .flags = flags,
		.max_frames = 127
	};

	builder.writer = journal_memory_create();
	build_record(&start);
	build_event(0, JOURNAL_EVENT_CLOCK, "cpu");
	build_event(1, JOURNAL_EVENT_LOCK, "lock");
}

void build_begin(void)
{
	ck_assert_msg(!builder.now, "each test needs a process of its own");
	builder.now = 1000 * NSEC_PER_SEC;
	builder.last_image = JOURNAL_IMAGE_KERNEL;
	builder.expectations =
		g_array_new(FALSE, FALSE, sizeof(struct expectation));
	processes_init(&builder.living);
	begin_journal(0);
}

static void build_comm(u32 pid, u32 tid, u32 flags, const char *name)
{
	struct journal_comm comm = {
		RECORD_HEAD(comm, JOURNAL_COMM, build_tick()), pid, tid, flags
	};

	build_with_text(&comm, sizeof(comm), name);
}

void build_exec(u32 pid, const char *name)
{
	build_comm(pid, pid, JOURNAL_COMM_EXEC, name);
}

void build_thread_name(u32 pid, u32 tid, const char *name)
{
	build_comm(pid, tid, 0, name);
}

static void build_task(u32 pid, u32 tid, u32 parent_pid)
{
	struct journal_fork fork = { RECORD_HEAD(fork, JOURNAL_FORK,
						 build_tick()),
				     pid, tid, parent_pid, parent_pid };

	build_record(&fork);
}

void build_fork(u32 pid, u32 parent_pid)
{
	build_task(pid, pid, parent_pid);
}

void build_thread(u32 pid, u32 tid)
{
	build_task(pid, tid, pid);
}

void build_exit(u32 pid, u32 tid)
{
	struct journal_task task = {
		RECORD_HEAD(task, JOURNAL_EXIT, build_tick()), pid, tid
	};
	struct process *ended;

	build_record(&task);
	while ((ended = processes_take_exited(&builder.living, TIME_NEVER)))
		process_destroy(ended);
}

void build_mmap(u32 pid, u64 addr, const char *path)
{
	struct journal_mmap map = {
		RECORD_HEAD(map, JOURNAL_MMAP, build_tick()), pid,
		*path ? ++builder.last_image : JOURNAL_IMAGE_NONE, addr,
		CODE_SIZE
	};

	build_with_text(&map, sizeof(map), path);
}

void build_shared_mmap(u32 pid, u64 addr)
{
	struct journal_mmap map = { RECORD_HEAD(map, JOURNAL_MMAP,
						build_tick()),
				    pid, JOURNAL_IMAGE_NONE, addr, CODE_SIZE };

	build_with_text(&map, sizeof(map), "/dev/zero (deleted)");
}

static void build_code(u32 type, struct jitprof_code_record code,
		       const char *name)
{
	code.record =
		(struct jitprof_record)RECORD_HEAD(code, type, build_tick());
	code.tid = code.pid;
	code.since = code.since ?: code.record.time;
	code.name_size = strlen(name);
	build_with_text(&code, sizeof(code), name);
}

u64 build_load_sized(u32 pid, u64 addr, u32 size, const char *name)
{
	struct jitprof_code_record code = { .pid = pid,
					    .id = ++builder.last_id,
					    .addr = addr,
					    .code_size = size };

	build_code(JITPROF_RECORD_LOAD, code, name);
	return code.id;
}

u64 build_load(u32 pid, u64 addr, const char *name)
{
	return build_load_sized(pid, addr, CODE_SIZE, name);
}

void build_move(u32 pid, u64 id, u64 addr)
{
	struct jitprof_code_record code = { .pid = pid,
					    .id = id,
					    .addr = addr };

	build_code(JITPROF_RECORD_MOVE, code, "");
}

void build_unload(u32 pid, u64 id)
{
	struct jitprof_code_record code = { .pid = pid, .id = id };

	build_code(JITPROF_RECORD_UNLOAD, code, "");
}

void build_present(u32 pid, u64 id, u64 addr, u32 seconds)
{
	struct jitprof_code_record code = { .pid = pid,
					    .id = id,
					    .addr = addr,
					    .since = builder.now -
						     seconds * NSEC_PER_SEC };

	build_code(JITPROF_RECORD_PRESENT, code, "");
}

void build_code_lost(u32 pid)
{
	struct jitprof_lost_record lost = {
		RECORD_HEAD(lost, JITPROF_RECORD_CODE_LOST, build_tick()), 1,
		pid
	};

	build_record(&lost);
}

void build_stop_watching_files(void)
{
	builder.unwatched_since = builder.now;
}

void build_file(u32 pid, enum journal_format format, const void *bytes,
		size_t size)
{
	size_t record_size = sizeof(struct journal_file) + ALIGN8(size);
	struct journal_file *file = g_malloc0(record_size);
	u64 since = builder.unwatched_since ?: builder.now;
	struct jitprof_record copied =
		RECORD_HEAD(copied, JOURNAL_COPIED, build_tick());

	*file = (struct journal_file){ { JOURNAL_FILE, record_size,
					 copied.time },
				       pid,
				       pid * JOURNAL_FORMATS + format,
				       size,
				       format,
				       since };
	memcpy(file->bytes, bytes, size);
	build_record(file);
	g_free(file);
	builder.unwatched_since = 0;
	if (format == JOURNAL_PERF_MAP)
		build_record(&copied);
}

void build_perf_map(u32 pid, const char *lines)
{
	build_file(pid, JOURNAL_PERF_MAP, lines, strlen(lines));
}

/* Each sample is half a second away from all other records. */
static void build_sample(u32 pid, u32 tid, u64 addr,
			 struct expectation expectation)
{
	size_t size = sizeof(struct jitprof_sample_record) + sizeof(addr);
	struct jitprof_sample_record *sample = g_malloc(size);

	expectation.time = build_tick() - NSEC_PER_SEC / 2;
	*sample = (struct jitprof_sample_record){
		{ JITPROF_RECORD_SAMPLE, size, expectation.time },
		pid,
		tid,
		.period = 1,
		.flags = JOURNAL_SAMPLE_UNWOUND | JOURNAL_SAMPLE_WHOLE,
		.nr_user = 1
	};
	sample->ips[0] = addr;
	build_record(sample);
	g_free(sample);
	g_array_append_val(builder.expectations, expectation);
}

void expect_name(u32 pid, u64 addr, const char *name)
{
	build_sample(pid, pid, addr, (struct expectation){ .function = name });
}

void expect_thread_name(u32 pid, u32 tid, const char *name)
{
	build_sample(pid, tid, 1, (struct expectation){ .thread_name = name });
}

static const struct trace *trace_at(const struct profile *profile, u64 time)
{
	profile_for_each_sample(profile, sample) {
		if (sample->time == time)
			return sample->trace;
	}
	ck_abort_msg("the profile lacks a sample");
	return NULL;
}

static void check_expectations(const struct profile *profile)
{
	for (guint i = 0; i < builder.expectations->len; i++) {
		const struct expectation *expected =
			&g_array_index(builder.expectations, struct expectation,
				       i);
		const struct trace *trace = trace_at(profile, expected->time);
		const char *wanted = expected->function ?:
							  expected->thread_name;
		const char *name =
			expected->function ?
				trace->stack->frames[0]->function->name :
				trace->thread->name;

		ck_assert_msg(!strcmp(name, wanted),
			      "sample %u of its journal is '%s', not '%s'",
			      i + 1, name, wanted);
	}
	g_array_set_size(builder.expectations, 0);
}

static void make_directory(struct folder *dir)
{
	g_autofree char *path = g_dir_make_tmp("jitprof-unit-XXXXXX", NULL);

	ck_assert(path && !folder_open(dir, path));
}

static void save(const struct folder *dir, const char *name, GBytes *bytes)
{
	g_autofree char *path = folder_path_of(dir, name);

	ck_assert(g_file_set_contents_full(path, g_bytes_get_data(bytes, NULL),
					   (gssize)g_bytes_get_size(bytes),
					   G_FILE_SET_CONTENTS_NONE, 0600,
					   NULL));
}

/* The reader joins a journal to its prologue only when both are in a directory. */
static void open_journal(struct journal *journal, GBytes *bytes)
{
	auto_folder dir = FOLDER_NONE;

	make_directory(&dir);
	save(&dir, JOURNAL_NAME, bytes);
	if (builder.prologue)
		save(&dir, JOURNAL_PROLOGUE_NAME, builder.prologue);
	ck_assert(!journal_open(journal, &dir));
	remove_tree(AT_FDCWD, dir.path);
	ck_assert(!journal->damaged && !journal->lacks_prologue);
}

static void take_stock(const struct folder *dir)
{
	g_autofree char *path = folder_path_of(dir, "stock");
	size_t size;
	char *bytes;

	g_clear_pointer(&builder.stock, g_bytes_unref);
	if (g_file_get_contents(path, &bytes, &size, NULL))
		builder.stock = g_bytes_new_take(bytes, size);
}

static void close_lean(GBytes *journal)
{
	auto_folder dir = FOLDER_NONE;
	auto_folder next = FOLDER_NONE;
	struct recording named;
	size_t dropped;

	make_directory(&dir);
	make_directory(&next);
	save(&dir, JOURNAL_NAME, journal);
	if (builder.prologue)
		save(&dir, JOURNAL_PROLOGUE_NAME, builder.prologue);
	if (builder.stock)
		save(&dir, "stock", builder.stock);

	builder.used_stock =
		stock_open(&named, &dir, NAMING_LIST_ADDRESSES, NULL, &next);
	if (!builder.used_stock) {
		ck_assert(!recording_open(&named, &dir, NAMING_LIST_ADDRESSES));
		stock_hand_on(&named, &dir, &next);
	}
	take_stock(&next);
	ck_assert(!lean_replace_journal(&named, &dir, &dropped));
	recording_close(&named);

	if (builder.lean.profile)
		recording_close(&builder.lean);
	ck_assert(!recording_open(&builder.lean, &dir, 0));
	remove_tree(AT_FDCWD, dir.path);
	remove_tree(AT_FDCWD, next.path);
	check_same_names(&builder.recording, &builder.lean);
}

const struct recording *build_lean(void)
{
	return &builder.lean;
}

bool build_used_stock(void)
{
	return builder.used_stock;
}

const struct recording *build_finish(void)
{
	struct journal_end end = { RECORD_HEAD(end, JOURNAL_END,
					       build_tick()) };
	g_autoptr(GBytes) bytes = NULL;
	struct journal journal;

	build_record(&end);
	bytes = journal_memory_close(g_steal_pointer(&builder.writer));
	open_journal(&journal, bytes);
	if (builder.recording.profile)
		recording_close(&builder.recording);
	recording_name(&builder.recording, journal, 0);
	check_expectations(builder.recording.profile);
	close_lean(bytes);
	return &builder.recording;
}

const struct recording *build_rotate(void)
{
	auto_folder dir = FOLDER_NONE;
	g_autofree char *path = NULL;
	size_t size;
	char *bytes;

	build_finish();
	make_directory(&dir);
	path = folder_path_of(&dir, JOURNAL_PROLOGUE_NAME);
	ck_assert(!prologue_write(&builder.recording, &builder.living, &dir));
	ck_assert(g_file_get_contents(path, &bytes, &size, NULL));
	remove_tree(AT_FDCWD, dir.path);

	g_bytes_unref(builder.prologue);
	builder.prologue = g_bytes_new_take(bytes, size);
	begin_journal(JOURNAL_START_CONTINUES);
	return &builder.recording;
}

bool prologue_has(const char *text)
{
	struct journal prologue;
	bool has;

	ck_assert(!journal_open_bytes(&prologue, g_bytes_ref(builder.prologue),
				      JOURNAL_PROLOGUE_NAME));
	has = memmem(prologue.start, prologue.end - (const u8 *)prologue.start,
		     text, strlen(text));
	journal_close(&prologue);
	return has;
}
