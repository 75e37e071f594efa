// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/search.h"
#include "common/notes.h"
#include "jitdump/read.h"
#include "unwind/cfi.h"
#include "unwind/generated.h"

#define CHUNK_SIZE (1U << 16)

struct unwind_data {
	struct code code;
	GHashTable *rules; /* by offset */
	u8 bytes[];
};

struct region {
	u64 start;
	u64 end;
	struct unwind_data *data; /* counted; or NULL */
	u64 time; /* of its record in a dump */
	u64 moved_from;
};

struct generated {
	GTree *regions; /* a set; no two overlap */
	bool has_code;
	bool has_data;
	bool is_stamped; /* the module tells of its code, and never late */

	int fd; /* of the dump, or -1 */
	off_t offset;
	s64 clock_offset;
	struct jitdump_header header;
	GByteArray *rest; /* of a record that is not whole yet */
	GBytes *unwind; /* the record that waits for its load, or NULL */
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
	g_clear_pointer(&all->unwind, g_bytes_unref);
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

/* V8's unwind records have nothing but an empty index. May return NULL. */
static struct region *create_region(struct generated *all,
				    const struct code *code)
{
	bool has_data = code->unwind.size > code->unwind.eh_frame_hdr_size;
	struct unwind_data *data = NULL;

	all->has_code = true;
	all->has_data |= has_data;
	if (!all->has_data || code->addr + code->size <= code->addr)
		return NULL;
	if (has_data) {
		data = g_rc_box_alloc0(sizeof(*data) + code->unwind.size);
		data->code = (struct code){ code->addr, code->size,
					    .unwind = code->unwind };
		data->code.unwind.data = memcpy(data->bytes, code->unwind.data,
						code->unwind.size);
	}
	return g_memdup2(&(struct region){ code->addr, code->addr + code->size,
					   data },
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
	notes_read(&code, record->data, record->notes_size);
	free((void *)code.lines);
	free((void *)code.tree);
	all->is_stamped = true;
	region = create_region(all, &code);
	if (region)
		place(all, region);
}

void generated_follow(struct generated *all, int fd, s64 clock_offset)
{
	struct stat old, new;

	/* What has been read of it may be gone; see tail_trim(). */
	if (!fstat(all->fd, &old) && !fstat(fd, &new) &&
	    old.st_dev == new.st_dev &&
	    old.st_ino == new.st_ino &&old.st_blocks * 512 < old.st_size)
		return;
	stop_following(all);
	all->fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	all->clock_offset = clock_offset;
}

static struct region *read_load(struct generated *all,
				struct jitdump_record record)
{
	g_autoptr(GBytes) unwind = g_steal_pointer(&all->unwind);
	struct jitdump_load load;
	struct code code;

	if (!jitdump_read_load(record, &load, &code))
		return NULL;
	if (unwind) {
		record.body.pos = g_bytes_get_data(unwind, &record.body.left);
		jitdump_read_unwind(record, &code);
	}
	return create_region(all, &code);
}

static void take_record(struct generated *all, struct jitdump_record record)
{
	struct region *region = NULL;
	struct jitdump_move move;

	if (record.prefix.type == JITDUMP_UNWIND) {
		g_clear_pointer(&all->unwind, g_bytes_unref);
		all->unwind = g_bytes_new(record.body.pos, record.body.left);
	} else if (record.prefix.type == JITDUMP_LOAD) {
		region = read_load(all, record);
	} else if (record.prefix.type == JITDUMP_MOVE &&
		   jitdump_take(&record, &move)) {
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
		status = jitdump_read_record(&rest, &all->header, &record);
		if (status == JITDUMP_WHOLE)
			take_record(all, record);
	}
	g_byte_array_remove_range(all->rest, 0, all->rest->len - rest.left);
	return status != JITDUMP_BROKEN && rest.left <= 2 * JITPROF_CODE_MAX;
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
			stop_following(all);
		grew = true;
	}
	return grew;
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
	if (!data)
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
