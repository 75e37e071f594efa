// SPDX-License-Identifier: GPL-2.0-only

#include <sys/mman.h>

#include "base/range-map.h"
#include "base/search.h"
#include "output/perf/image.h"
#include "output/perf/mapper.h"

/* The stand-in functions for states are below the lowest address that Linux lets a process map. */
#define STATES_ADDRESS 0x100
#define STATE_SIZE 16

/* A mapping that perf knows of, from @start to @end. */
struct area {
	u64 start;
	u64 end;
	const void *identity; /* a region or a state's code; NULL for nothing */
};

static const struct range_ops area_ops = { sizeof(struct area) };

struct mapped_process {
	u32 pid;
	struct range_map areas;
	struct jit_image *image; /* or NULL */
};

#define MAPPED_BITS 14

/* A record whose addresses needed no new mapping, when there had been so many changes. */
struct mapped_record {
	const struct jitprof_sample_record *record;
	u64 changes;
};

struct mapper {
	const struct profile *profile;
	struct perf_stream *stream;
	char *prefix;
	GHashTable *processes; /* by pid */
	struct code states[STATES];
	struct jit_image *states_image; /* all processes share it; or NULL */
	u64 changes; /* to any process's mappings */
	struct mapped_record
		*mapped; /* a cache, for the samples that share a record */
};

static void destroy_process(void *data)
{
	struct mapped_process *process = data;

	range_map_clear(&process->areas);
	g_clear_pointer(&process->image, jit_image_destroy);
	g_free(process);
}

struct mapper *mapper_create(const struct profile *profile,
			     struct perf_stream *stream, const char *prefix)
{
	struct mapper *mapper = g_new(struct mapper, 1);

	*mapper = (struct mapper){
		profile,
		stream,
		g_strdup(prefix),
		g_hash_table_new_full(NULL, NULL, NULL, destroy_process),
		.mapped = g_new0(struct mapped_record, 1U << MAPPED_BITS),
	};
	return mapper;
}

void mapper_destroy(struct mapper *mapper)
{
	g_hash_table_unref(mapper->processes);
	g_clear_pointer(&mapper->states_image, jit_image_destroy);
	g_free(mapper->mapped);
	g_free(mapper->prefix);
	g_free(mapper);
}

static struct mapped_process *process_of(struct mapper *mapper, u32 pid)
{
	struct mapped_process *process =
		g_hash_table_lookup(mapper->processes, GUINT_TO_POINTER(pid));

	if (!process) {
		process = g_new0(struct mapped_process, 1);
		process->pid = pid;
		range_map_init(&process->areas, &area_ops);
		g_hash_table_insert(mapper->processes, GUINT_TO_POINTER(pid),
				    process);
	}
	return process;
}

void mapper_forget(struct mapper *mapper, u32 pid)
{
	range_map_clear(&process_of(mapper, pid)->areas);
	mapper->changes++;
}

/* With a build id, perf notices if the file has changed since. @id may be NULL. */
static void map(struct mapper *mapper, struct mapped_process *process,
		struct area area, u64 offset, const char *path,
		const struct build_id *id)
{
	static const struct build_id none;
	u16 misc = PERF_RECORD_MISC_USER;
	GString *out;

	id = id ?: &none;
	if (id->size)
		misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
	out = perf_stream_begin(mapper->stream, PERF_RECORD_MMAP2, misc);
	perf_put_u32(out, process->pid);
	perf_put_u32(out, process->pid);
	perf_put_u64(out, area.start);
	perf_put_u64(out, area.end - area.start);
	perf_put_u64(out, offset);
	perf_put_u32(out, id->size);
	perf_put(out, id->bytes, sizeof(id->bytes));
	perf_put_u32(out, PROT_READ | PROT_EXEC);
	perf_put_u32(out, MAP_PRIVATE);
	perf_put_text(out, path);
	perf_stream_end_for(mapper->stream, process->pid, process->pid);
	/* As in perf, the parts of an old mapping that the new one does not cover remain. */
	range_map_insert(&process->areas, &area);
	mapper->changes++;
}

static void map_image(struct mapper *mapper, struct mapped_process *process,
		      struct area area, u64 offset,
		      const struct jit_image *image)
{
	g_autofree char *path = g_strconcat(mapper->prefix, image->name, NULL);

	map(mapper, process, area, offset, path, NULL);
}

static void map_code(struct mapper *mapper, struct mapped_process *process,
		     const struct region *region, u64 addr)
{
	struct area area = { region->start, region->end, region };
	struct jit_body body;

	if (!process->image)
		process->image = jit_image_create(
			g_strdup_printf("jit-%u.so", process->pid),
			profile_machine(mapper->profile, region->is_32_bit));
	body = jit_image_add(process->image, region->code, addr - area.start);
	area.start += body.skipped;
	area.end = MIN(area.end, area.start + body.size);
	map_image(mapper, process, area, body.offset, process->image);
}

/*
 * The path of a file that could not be opened is altered, because perf would read any other file
 * that has the path now.
 */
static void map_file(struct mapper *mapper, struct mapped_process *process,
		     const struct region *region)
{
	g_autofree char *unread = NULL;

	if (region->is_unread)
		unread = g_strconcat(region->path, " (not read)", NULL);
	map(mapper, process,
	    (struct area){ region->start, region->end, region }, region->offset,
	    unread ?: region->path, &region->build_id);
}

static void map_address(struct mapper *mapper, struct mapped_process *process,
			u64 addr, const struct region *region)
{
	const struct area *area = range_map_find(&process->areas, addr);

	if (region == (area ? area->identity : NULL))
		return;
	if (region && region->code)
		map_code(mapper, process, region, addr);
	else if (region)
		map_file(mapper, process, region);
	else if (area)
		map(mapper, process, (struct area){ area->start, area->end }, 0,
		    NAME_UNKNOWN, NULL);
}

void mapper_map(struct mapper *mapper, const struct sample *sample,
		const struct sample_address *addresses, u32 count)
{
	struct mapped_record *known =
		&mapper->mapped[hash_bits((uintptr_t)sample->record,
					  MAPPED_BITS)];
	struct mapped_process *process = NULL;

	if (known->record == sample->record &&
	    known->changes == mapper->changes)
		return;
	*known = (struct mapped_record){ sample->record, mapper->changes };
	for (u32 i = 0; i < count; i++) {
		const struct region *region;
		u64 addr;

		if (addresses[i].is_kernel)
			continue;
		process =
			process ?:
				  process_of(mapper, sample->trace->thread->pid);
		region = sample_region(sample, mapper->profile->addresses,
				       &addresses[i], &addr);
		map_address(mapper, process, addr, region);
	}
}

u64 mapper_map_state(struct mapper *mapper, const struct trace *trace)
{
	struct mapped_process *process = process_of(mapper, trace->thread->pid);
	struct code *code = &mapper->states[trace->state];
	u64 addr = STATES_ADDRESS + STATE_SIZE * trace->state;
	const struct area *area = range_map_find(&process->areas, addr);

	if (area && area->identity == code)
		return addr;

	if (!mapper->states_image)
		mapper->states_image =
			jit_image_create(g_strdup("states.so"),
					 profile_machine(mapper->profile,
							 false));
	/* The innermost frame is the state. */
	code->name = trace->stack->frames[0]->function->name;
	code->name_size = strlen(code->name);
	code->size = STATE_SIZE;
	map_image(mapper, process,
		  (struct area){ addr, addr + STATE_SIZE, code },
		  jit_image_add(mapper->states_image, code, 0).offset,
		  mapper->states_image);
	return addr;
}

static int write_image(const struct jit_image *image,
		       const struct folder *folder, const char *prefix)
{
	g_autofree char *name = NULL;

	if (!image)
		return 0;
	name = g_strconcat(prefix, image->name, NULL);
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

		if (write_image(process->image, folder, prefix))
			return -1;
	}
	return write_image(mapper->states_image, folder, prefix);
}
