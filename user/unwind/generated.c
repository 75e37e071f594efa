// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/same-file.h"
#include "base/search.h"
#include "format/jitdump/mend.h"
#include "format/jitdump/unwind-queue.h"
#include "protocol/notes.h"
#include "unwind/cfi.h"
#include "unwind/generated.h"
#include "unwind/instructions.h"

#define CHUNK_SIZE (1U << 16)

struct unwind_data {
	struct code code;
	GHashTable *rules; /* by offset */
	bool is_recalled; /* the table has turned out to be for other code */
	u8 bytes[];
};

struct region {
	u64 start;
	u64 end;
	struct unwind_data *data; /* counted; or NULL */
	struct instructions *instructions; /* or NULL */
	u64 time; /* of its load or move */
	u64 moved_from;
};

struct generated {
	GTree *regions; /* a set; no two overlap */
	bool has_code;
	bool has_data;
	bool wants_instructions;
	bool is_stamped; /* the module tells of its code, and never late */

	int fd; /* of the dump, or -1 */
	off_t offset;
	s64 clock_offset;
	u32 pid; /* as the process knows it */
	u64 born;
	u32 author; /* the pid in the first load */
	bool is_heir; /* the process was forked after that load */
	struct jitdump_header header;
	GByteArray *rest; /* of a record that is not whole yet */
	struct unwind_queue unwinds;
	GQueue coming; /* regions that are newer than the samples so far */
	u64 last_time;
};

static void clear_data(void *data)
{
	g_clear_pointer(&((struct unwind_data *)data)->rules,
			g_hash_table_unref);
}

static void destroy_region(void *value)
{
	struct region *region = value;

	if (region->data)
		g_rc_box_release_full(region->data, clear_data);
	instructions_put(region->instructions);
	g_free(region);
}

/* Those that overlap are equal. */
static int compare_regions(const void *left, const void *right, void *unused)
{
	const struct region *a = left, *b = right;

	return a->end <= b->start ? -1 : a->start >= b->end;
}

struct generated *generated_create(void)
{
	struct generated *all = g_new(struct generated, 1);

	*all = (struct generated){ g_tree_new_full(compare_regions, NULL, NULL,
						   destroy_region),
				   .wants_instructions = !UNWIND_HAS_LINK,
				   .fd = -1, .rest = g_byte_array_new() };
	return all;
}

static void stop_following(struct generated *all)
{
	if (all->fd >= 0)
		close(all->fd);
	all->fd = -1;
	all->offset = 0;
	all->header.magic = 0;
	g_byte_array_set_size(all->rest, 0);
	unwind_queue_clear(&all->unwinds);
}

void generated_destroy(struct generated *all)
{
	stop_following(all);
	g_queue_clear_full(&all->coming, destroy_region);
	g_byte_array_unref(all->rest);
	g_tree_unref(all->regions);
	g_free(all);
}

static struct region *region_at(const struct generated *all, u64 addr)
{
	return g_tree_lookup(all->regions, &(struct region){ addr, addr + 1 });
}

/* Takes over @region. */
static void place(struct generated *all, struct region *region)
{
	const struct region *old =
		region->moved_from ? region_at(all, region->moved_from) : NULL;

	if (old && old->data)
		region->data = g_rc_box_acquire(old->data);
	if (old)
		region->instructions = instructions_get(old->instructions);
	while (g_tree_remove(all->regions, region))
		;
	g_tree_insert(all->regions, region, region);
}

static gboolean inherit(void *key, void *value, void *child)
{
	struct region *region = g_memdup2(value, sizeof(*region));

	region->moved_from = 0;
	if (region->data)
		g_rc_box_acquire(region->data);
	instructions_get(region->instructions);
	place(child, region);
	return FALSE;
}

void generated_advance(struct generated *all, u64 time)
{
	const struct region *region;

	while ((region = g_queue_peek_head(&all->coming)) &&
	       region->time <= time)
		place(all, g_queue_pop_head(&all->coming));
}

struct generated *generated_inherit(struct generated *parent, u64 time)
{
	struct generated *child = generated_create();

	generated_advance(parent, time);
	child->has_data = parent->has_data;
	g_tree_foreach(parent->regions, inherit, child);
	return child;
}

/* An unwind record may have nothing but an empty index. */
static bool has_rules(const struct code_unwind *table)
{
	return table->size > table->eh_frame_hdr_size;
}

/* May return NULL. */
static struct region *create_region(struct generated *all,
				    const struct code *code)
{
	bool has_data = has_rules(&code->unwind);
	struct instructions *instructions = NULL;
	struct unwind_data *data = NULL;

	all->has_code = true;
	all->has_data |= has_data;
	if (!(all->has_data || all->wants_instructions) ||
	    code->addr + code->size <= code->addr)
		return NULL;
	if (has_data) {
		data = g_rc_box_alloc0(sizeof(*data) + code->unwind.size);
		data->code = (struct code){ code->addr, code->size,
					    .unwind = code->unwind };
		data->code.unwind.data = memcpy(data->bytes, code->unwind.data,
						code->unwind.size);
	}
	if (all->wants_instructions && code->bytes)
		instructions = instructions_copy(code->bytes, code->size);
	return g_memdup2(&(struct region){ code->addr, code->addr + code->size,
					   data, instructions },
			 sizeof(struct region));
}

/* Code that is unloaded is left for the next to cover. */
void generated_apply(struct generated *all,
		     const struct jitprof_code_record *record)
{
	struct code code = { record->addr, record->code_size };
	struct region *region;

	if (record->record.type == JITPROF_RECORD_UNLOAD)
		return;
	if (record->bytes_size)
		code.bytes =
			record->data + record->notes_size + record->name_size;
	notes_read(&code, record->data, record->notes_size);
	free((void *)code.lines);
	free((void *)code.tree);
	all->is_stamped = true;
	region = create_region(all, &code);
	if (!region)
		return;
	region->time = record->record.time;
	place(all, region);
}

void generated_follow(struct generated *all, int fd, const struct view *view)
{
	struct stat old, new;

	/* What has been read of it may be gone; see tail_trim(). */
	if (!fstat(all->fd, &old) && !fstat(fd, &new) &&
	    old.st_size > old.st_blocks * 512 && is_same_file(&old, &new))
		return;
	stop_following(all);
	all->fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	all->clock_offset = view->clock_offset;
	all->pid = view->inner_pid;
	all->born = view->born;
	all->author = 0;
}

/*
 * Takes the table from all code at @addr. Where that code has been moved or
 * inherited, the copies share its data.
 */
static void recall_table(struct generated *all, u64 addr)
{
	const struct region *region = region_at(all, addr);

	if (region && region->data)
		region->data->is_recalled = true;
	for (GList *link = all->coming.head; link; link = link->next) {
		region = link->data;
		if (region->start == addr && region->data)
			region->data->is_recalled = true;
	}
}

/* Forked workers may share a dump, and each has its own code at an address. */
static bool is_own(struct generated *all, u32 pid, u64 time)
{
	if (!all->author) {
		all->author = pid;
		all->is_heir = all->pid && pid != all->pid &&
			       time - all->clock_offset < all->born;
	}
	return pid == all->pid ||
	       (pid == all->author &&
		(!all->is_heir || time - all->clock_offset < all->born));
}

static struct region *read_load(struct generated *all,
				struct jitdump_record record)
{
	struct unwind_load owner = { record.prefix.time };
	const struct unwind_record *unwind;
	struct jitdump_load load;
	struct code code;

	if (!jitdump_read_load(record, &load, &code))
		return NULL;
	owner.id = code.addr;
	owner.code_size = code.size;
	while ((unwind = unwind_queue_recall(&all->unwinds, &owner)))
		recall_table(all, unwind->holder);
	unwind = unwind_queue_take(&all->unwinds, &owner);
	if (unwind)
		code.unwind = unwind->table;
	return is_own(all, load.pid, record.prefix.time) ?
		       create_region(all, &code) :
		       NULL;
}

static void take_record(struct generated *all, struct jitdump_record record)
{
	struct region *region = NULL;
	struct jitdump_move move;

	/* V8's code keeps frame pointers, and is unwound by those. */
	if (record.prefix.type == JITDUMP_UNWIND &&
	    !jitdump_is_from_v8(&all->header)) {
		struct unwind_record unwind = unwind_record_read(record);

		/* Code that is denied this table needs a region, or samples await it. */
		all->has_data |= has_rules(&unwind.table);
		unwind_queue_add(&all->unwinds, &unwind);
	} else if (record.prefix.type == JITDUMP_LOAD) {
		region = read_load(all, record);
	} else if (record.prefix.type == JITDUMP_MOVE &&
		   jitdump_take(&record, &move) &&
		   is_own(all, move.pid, record.prefix.time)) {
		region = create_region(all, &(struct code){ move.new_addr,
							    move.code_size });
		if (region)
			region->moved_from = move.old_addr;
	}
	if (!region)
		return;

	/* A CPU counter's times cannot be compared yet, so that code counts at once. */
	if (!(all->header.flags & JITDUMP_FLAG_CPU_COUNTER))
		region->time = record.prefix.time - all->clock_offset;
	all->last_time = MAX(all->last_time, region->time);
	g_queue_push_tail(&all->coming, region);
}

static bool take_records(struct generated *all)
{
	struct cursor rest = { all->rest->data, all->rest->len };
	enum jitdump_status status = JITDUMP_WHOLE;
	struct jitdump_header header;
	struct jitdump_record record;

	if (!all->header.magic) {
		status = jitdump_read_header(&rest, &header);
		if (status == JITDUMP_WHOLE)
			all->header = header;
	}
	while (status == JITDUMP_WHOLE) {
		status = jitdump_read_mending(&rest, &all->header, &record);
		if (status == JITDUMP_WHOLE)
			take_record(all, record);
	}
	g_byte_array_remove_range(all->rest, 0, all->rest->len - rest.left);
	return status != JITDUMP_BROKEN && rest.left <= 2 * JITPROF_CODE_MAX;
}

/* Other code will come to the same addresses without our knowing. */
static void give_up(struct generated *all)
{
	stop_following(all);
	g_queue_clear_full(&all->coming, destroy_region);
	g_tree_remove_all(all->regions);
}

bool generated_read_dump(struct generated *all)
{
	u8 chunk[CHUNK_SIZE];
	bool grew = false;
	ssize_t size;

	while (all->fd >= 0 && !all->is_stamped &&
	       (size = pread(all->fd, chunk, sizeof(chunk), all->offset)) > 0) {
		all->offset += size;
		g_byte_array_append(all->rest, chunk, size);
		if (!take_records(all))
			give_up(all);
		grew = true;
	}
	return grew;
}

void generated_drop_if_older(struct generated *all, u64 addr, u64 time)
{
	const struct region *region;

	generated_advance(all, time);
	region = region_at(all, addr);
	if (region && region->time < time)
		g_tree_remove(all->regions, region);
}

const struct rule *generated_rule_at(struct generated *all, u64 addr, u64 time)
{
	const struct region *region;
	struct unwind_data *data;
	struct rule *rule;
	void *offset;

	generated_advance(all, time);
	region = all->has_data ? region_at(all, addr) : NULL;
	data = region && region->time <= time ? region->data : NULL;
	if (!data || data->is_recalled)
		return NULL;

	offset = GSIZE_TO_POINTER(addr - region->start);
	data->rules = data->rules ?:
			      g_hash_table_new_full(NULL, NULL, NULL, g_free);
	rule = g_hash_table_lookup(data->rules, offset);
	if (!rule) {
		rule = cfi_rule_in_code(&data->code, addr - region->start);
		g_hash_table_insert(data->rules, offset, rule);
	}
	return rule;
}

void generated_keep_no_instructions(struct generated *all)
{
	all->wants_instructions = false;
}

/* A dump that is written through a buffer hardly ever ends where a record does. */
bool generated_is_past(const struct generated *all, u64 time)
{
	return all->is_stamped || all->last_time > time ||
	       (all->fd >= 0 && !all->rest->len);
}

size_t generated_read_code(const struct generated *all, u64 addr, void *ret,
			   size_t size)
{
	const struct region *region = region_at(all, addr);
	const struct instructions *copy = region ? region->instructions : NULL;

	if (!copy || addr - region->start >= copy->size)
		return 0;
	size = MIN(size, copy->size - (addr - region->start));
	memcpy(ret, copy->bytes + (addr - region->start), size);
	return size;
}

bool generated_may_come(const struct generated *all, u64 addr, u64 time)
{
	return all->fd >= 0 && !all->is_stamped &&
	       (all->has_data || !all->has_code) && all->last_time < time &&
	       !region_at(all, addr);
}

bool generated_has_data(const struct generated *all)
{
	return all->has_data;
}

bool generated_has_code(const struct generated *all)
{
	return all->has_code;
}
