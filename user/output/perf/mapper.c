// SPDX-License-Identifier: GPL-2.0-only

#include <sys/mman.h>

#include "base/search.h"
#include "output/perf/image.h"
#include "output/perf/mapper.h"

/* Below where Linux lets anything be mapped. */
#define STATES_ADDRESS 0x100
#define STATE_SIZE 16

/* What perf has from @start to @end. */
struct area {
	u64 start;
	u64 end;
	const void *identity; /* a span or a state's code; NULL for nothing */
};

struct mapped_process {
	u32 pid;
	GTree *areas; /* a set; no two overlap */
	struct jit_image *image; /* or NULL */
};

struct mapper {
	struct recording *recording;
	struct perf_stream *stream;
	char *prefix;
	GHashTable *processes; /* by pid */
	GHashTable *build_ids; /* by image */
	struct code states[STATES];
	struct jit_image *states_image; /* all processes share it; or NULL */
};

static int compare_areas(const void *a, const void *b, void *unused)
{
	return COMPARE(((const struct area *)a)->end,
		       ((const struct area *)b)->end);
}

static void destroy_process(void *data)
{
	struct mapped_process *process = data;

	g_tree_unref(process->areas);
	g_clear_pointer(&process->image, jit_image_destroy);
	g_free(process);
}

struct mapper *mapper_create(struct recording *recording,
			     struct perf_stream *stream, const char *prefix)
{
	struct mapper *mapper = g_new(struct mapper, 1);
	const struct jitprof_record *record;

	*mapper = (struct mapper){
		recording,
		stream,
		g_strdup(prefix),
		g_hash_table_new_full(NULL, NULL, NULL, destroy_process),
		g_hash_table_new(NULL, NULL),
	};
	journal_for_each_other(&recording->journal, record) {
		const struct journal_build_id *id = (const void *)record;

		if (record->type == JOURNAL_BUILD_ID)
			g_hash_table_insert(mapper->build_ids,
					    GUINT_TO_POINTER(id->image),
					    (void *)id);
	}
	return mapper;
}

void mapper_destroy(struct mapper *mapper)
{
	g_hash_table_unref(mapper->build_ids);
	g_hash_table_unref(mapper->processes);
	g_clear_pointer(&mapper->states_image, jit_image_destroy);
	g_free(mapper->prefix);
	g_free(mapper);
}

static struct mapped_process *process_of(struct mapper *mapper, u32 pid)
{
	struct mapped_process *process =
		g_hash_table_lookup(mapper->processes, GUINT_TO_POINTER(pid));

	if (!process) {
		process = g_new(struct mapped_process, 1);
		*process = (struct mapped_process){
			pid, g_tree_new_full(compare_areas, NULL, g_free, NULL)
		};
		g_hash_table_insert(mapper->processes, GUINT_TO_POINTER(pid),
				    process);
	}
	return process;
}

void mapper_forget(struct mapper *mapper, u32 pid)
{
	g_tree_remove_all(process_of(mapper, pid)->areas);
}

/* The first that overlaps @start to @end, or NULL. */
static const struct area *area_in(const struct mapped_process *process,
				  u64 start, u64 end)
{
	GTreeNode *node = g_tree_upper_bound(process->areas,
					     &(struct area){ .end = start });
	const struct area *area = node ? g_tree_node_key(node) : NULL;

	return area && area->start < end ? area : NULL;
}

static void insert(struct mapped_process *process, struct area area)
{
	if (area.start < area.end)
		g_tree_insert(process->areas, g_memdup2(&area, sizeof(area)),
			      NULL);
}

/* As in perf, what a new mapping does not cover of an old one stays. */
static void cover(struct mapped_process *process, struct area area)
{
	const struct area *found;

	while ((found = area_in(process, area.start, area.end))) {
		struct area old = *found;

		g_tree_remove(process->areas, &old);
		insert(process,
		       (struct area){ old.start, area.start, old.identity });
		insert(process,
		       (struct area){ area.end, old.end, old.identity });
	}
	insert(process, area);
}

/* With a build id, perf notices if the file has changed since. */
static void map(struct mapper *mapper, struct mapped_process *process,
		struct area area, u64 offset, const char *path,
		const struct journal_build_id *id)
{
	GString *out =
		perf_stream_begin(mapper->stream, PERF_RECORD_MMAP2,
				  PERF_RECORD_MISC_USER |
					  (id ? PERF_RECORD_MISC_MMAP_BUILD_ID :
						0));
	static const struct journal_build_id none;

	id = id ?: &none;
	perf_put_u32(out, process->pid);
	perf_put_u32(out, process->pid);
	perf_put_u64(out, area.start);
	perf_put_u64(out, area.end - area.start);
	perf_put_u64(out, offset);
	perf_put_u32(out, MIN(id->size, sizeof(id->id)));
	perf_put(out, id->id, sizeof(id->id));
	perf_put_u32(out, PROT_READ | PROT_EXEC);
	perf_put_u32(out, MAP_PRIVATE);
	perf_put_text(out, path);
	perf_stream_end_for(mapper->stream, process->pid, process->pid);
	cover(process, area);
}

static void map_code(struct mapper *mapper, struct mapped_process *process,
		     const struct code *code, struct area whole, u64 addr)
{
	struct jit_body body;

	if (!process->image) {
		bool narrow = codemap_space(&mapper->recording->codemap,
					    process->pid, mapper->stream->time)
				      ->is_32_bit;

		process->image = jit_image_create(
			g_strdup_printf("%sjit-%u.so", mapper->prefix,
					process->pid),
			profile_machine(mapper->recording->profile, narrow));
	}
	body = jit_image_add(process->image, code, addr - whole.start);
	whole.start += body.skipped;
	whole.end = MIN(whole.end, whole.start + body.size);
	map(mapper, process, whole, body.offset, process->image->path, NULL);
}

/* Another file may have the path of one that could not be opened, and perf would read that. */
static void map_file(struct mapper *mapper, struct mapped_process *process,
		     const struct journal_mmap *file, struct area area)
{
	const struct journal_build_id *id =
		g_hash_table_lookup(mapper->build_ids,
				    GUINT_TO_POINTER(file->image));
	g_autofree char *unread = NULL;

	if (id && !id->size)
		unread = g_strconcat(file->path, " (not read)", NULL);
	map(mapper, process, area, file->offset, unread ?: file->path,
	    unread ? NULL : id);
}

static void map_span(struct mapper *mapper, struct mapped_process *process,
		     struct named named, u64 addr)
{
	struct area area = { named.span->start, named.span->end, named.span };
	const struct jit_code *jit = named.span->value;

	if (named.is_code)
		map_code(mapper, process, &jit->code, area, addr);
	else
		map_file(mapper, process, named.span->value, area);
}

void mapper_map(struct mapper *mapper, u32 pid, u64 addr, u64 time)
{
	struct recording *recording = mapper->recording;
	struct named named =
		*namer_name(recording->namer,
			    codemap_space(&recording->codemap, pid, time), addr,
			    time);
	struct mapped_process *process = process_of(mapper, pid);
	const struct area *area = area_in(process, addr, addr + 1);

	if (named.span && (!area || area->identity != named.span))
		map_span(mapper, process, named, addr);
	else if (!named.span && area && area->identity)
		map(mapper, process, (struct area){ area->start, area->end }, 0,
		    NAME_UNKNOWN, NULL);
}

u64 mapper_map_state(struct mapper *mapper, u32 pid, enum thread_state state)
{
	struct mapped_process *process = process_of(mapper, pid);
	struct code *code = &mapper->states[state];
	u64 addr = STATES_ADDRESS + STATE_SIZE * state;
	const struct area *area = area_in(process, addr, addr + 1);

	if (area && area->identity == code)
		return addr;

	if (!mapper->states_image)
		mapper->states_image = jit_image_create(
			g_strconcat(mapper->prefix, "states.so", NULL),
			profile_machine(mapper->recording->profile, false));
	code->name = namer_name_state(mapper->recording->namer, state)
			     ->function->name;
	code->name_size = strlen(code->name);
	code->size = STATE_SIZE;
	map(mapper, process, (struct area){ addr, addr + STATE_SIZE, code },
	    jit_image_add(mapper->states_image, code, 0).offset,
	    mapper->states_image->path, NULL);
	return addr;
}

static int write_image(const struct mapper *mapper,
		       const struct jit_image *image,
		       const struct folder *folder, const char *prefix)
{
	g_autofree char *name = NULL;

	if (!image)
		return 0;
	name = g_strconcat(prefix, image->path + strlen(mapper->prefix), NULL);
	return jit_image_write(image, folder, name);
}

int mapper_write_images(const struct mapper *mapper,
			const struct folder *folder, const char *prefix)
{
	GHashTableIter iter;
	void *value;

	g_hash_table_iter_init(&iter, mapper->processes);
	while (g_hash_table_iter_next(&iter, NULL, &value)) {
		const struct mapped_process *process = value;

		if (write_image(mapper, process->image, folder, prefix))
			return -1;
	}
	return write_image(mapper, mapper->states_image, folder, prefix);
}
