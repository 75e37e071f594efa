// SPDX-License-Identifier: GPL-2.0-only

#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/search.h"
#include "process/timens.h"
#include "runtime/hotspot/frames/blobs.h"

#define HEADER_MAX 512
#define CODE_MAX (8U << 20)
#define COPIES_MAX (16U << 20)
#define FRAME_MAX (1U << 15)

/* Blobs that overlap compare equal. */
static int compare_blobs(const void *left, const void *right, void *unused)
{
	const struct blob_header *a = left, *b = right;

	return a->end <= b->start ? -1 : a->start >= b->end;
}

static void destroy_blob(void *blob)
{
	g_clear_pointer(&((struct blob *)blob)->ways_out, g_hash_table_unref);
	g_free(blob);
}

void blobs_init(struct blobs *blobs, struct unloading *unloading,
		struct freeing *freeing)
{
	*blobs = (struct blobs){ unloading->vm, unloading, freeing,
				 .by_range = g_tree_new_full(compare_blobs,
							     NULL, NULL,
							     destroy_blob) };
}

void blobs_exit(struct blobs *blobs)
{
	g_tree_unref(blobs->by_range);
}

static gboolean forget_sighting(void *key, void *blob, void *unused)
{
	((struct blob *)blob)->sighted = TIME_NEVER;
	return FALSE;
}

void blobs_begin_journal(struct blobs *blobs)
{
	g_tree_foreach(blobs->by_range, forget_sighting, NULL);
}

static void remove_blob(struct blobs *blobs, const struct blob *blob)
{
	blobs->size -= blob->header.end - blob->header.start;
	g_tree_remove(blobs->by_range, blob);
}

static gboolean list_blob(void *key, void *blob, void *list)
{
	g_ptr_array_add(list, blob);
	return FALSE;
}

static int compare_uses(const void *a, const void *b)
{
	return COMPARE((*(struct blob *const *)a)->checked,
		       (*(struct blob *const *)b)->checked);
}

/* Drops the copies that have gone unused for longest, until half of the room is free. */
static void drop_old_copies(struct blobs *blobs)
{
	g_autoptr(GPtrArray) all = g_ptr_array_new();

	g_tree_foreach(blobs->by_range, list_blob, all);
	g_ptr_array_sort(all, compare_uses);
	for (guint i = 0; blobs->size > COPIES_MAX / 2; i++)
		remove_blob(blobs, all->pdata[i]);
}

void blobs_next_round(struct blobs *blobs)
{
	blobs->round++;
	if (blobs->size > COPIES_MAX)
		drop_old_copies(blobs);
}

/* Newer versions have an offset from the blob where older versions have a pointer. */
static u64 address_in(const struct hotspot *vm, const u8 *copy, u64 blob,
		      enum hotspot_item field)
{
	u64 value = hotspot_field_in(vm, copy, HEADER_MAX, field);

	return vm->items[field].width == sizeof(u64) ? value : blob + value;
}

static void parse_header(const struct hotspot *vm, const u8 *copy, u64 addr,
			 struct blob_header *ret)
{
	u64 frame_size =
		hotspot_field_in(vm, copy, HEADER_MAX, HS_BLOB_FRAME_SIZE);
	u64 complete =
		hotspot_field_in(vm, copy, HEADER_MAX, HS_BLOB_FRAME_COMPLETE);
	u64 data = hotspot_field_in(vm, copy, HEADER_MAX, HS_BLOB_DATA);
	u64 size = hotspot_field_in(vm, copy, HEADER_MAX, HS_BLOB_SIZE);

	*ret = (struct blob_header){
		.start = address_in(vm, copy, addr, HS_BLOB_CODE),
		.end = hotspot_code_end(addr, data, size),
		.name = hotspot_field_in(vm, copy, HEADER_MAX, HS_BLOB_NAME),
		.frame_size = frame_size < FRAME_MAX ? frame_size : 0,
	};
	ret->frame_complete =
		ret->start + (complete < FRAME_MAX ? complete : 0);
}

static void parse_method(const struct hotspot *vm, const u8 *copy, u64 addr,
			 struct blob_header *ret)
{
	ret->compile_id = hotspot_field_in(vm, copy, HEADER_MAX, HS_NMETHOD_ID);
	ret->deopt_handlers[0] = address_in(vm, copy, addr, HS_NMETHOD_DEOPT);
	ret->deopt_handlers[1] =
		address_in(vm, copy, addr, HS_NMETHOD_DEOPT_HANDLE);
	ret->original_pc =
		hotspot_field_in(vm, copy, HEADER_MAX, HS_NMETHOD_ORIGINAL_PC);
}

static enum blob_kind kind_of(const char *name)
{
	static const struct {
		const char *part;
		enum blob_kind kind;
	} names[] = {
		{ "nmethod", BLOB_METHOD },
		{ "Interpreter", BLOB_INTERPRETER },
		{ " adapters", BLOB_ADAPTER },
		{ "vtable chunks", BLOB_DISPATCH },
		{ "InlineCacheBuffer", BLOB_DISPATCH },
		{ "SafepointBlob", BLOB_SAFEPOINT },
		{ "xception", BLOB_REWRITER },
		{ "rethrow", BLOB_REWRITER },
		{ "DeoptimizationBlob", BLOB_REWRITER },
		{ "UncommonTrapBlob", BLOB_REWRITER },
		{ "continuation", BLOB_CONTINUATION },
		{ "upcall_stub", BLOB_UPCALL },
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (strstr(name, names[i].part))
			return names[i].kind;
	}
	return BLOB_STUB;
}

/*
 * Whether the JVM has the code of the copy @blob at @addr. A freed blob keeps its header for long,
 * since HotSpot cuts new blobs from the end of a free block. A new blob may also cover the header
 * and overwrite only the mark that says "free", so the heap's map must lead from @addr to @blob too.
 */
static bool is_in_place(const struct hotspot *vm, const struct blob *blob,
			u64 addr)
{
	struct blob_header now;
	u8 copy[HEADER_MAX];

	if (!hotspot_read(vm, blob->addr, copy, sizeof(copy)))
		return false;
	parse_header(vm, copy, blob->addr, &now);
	if (blob->kind == BLOB_METHOD)
		parse_method(vm, copy, blob->addr, &now);
	return !memcmp(&now, &blob->header, sizeof(now)) &&
	       hotspot_blob_is_in_use(vm, blob->addr) &&
	       hotspot_blob_at(vm, addr) == blob->addr;
}

static struct blob *copy_blob(const struct hotspot *vm, u64 pc)
{
	struct blob head = { .addr = hotspot_blob_at(vm, pc),
			     .sighted = TIME_NEVER },
		    *blob;
	struct blob_header *header = &head.header;
	u8 copy[HEADER_MAX];
	char name[64];
	size_t size;

	if (!hotspot_blob_is_in_use(vm, head.addr) ||
	    !hotspot_read(vm, head.addr, copy, sizeof(copy)))
		return NULL;
	parse_header(vm, copy, head.addr, header);
	size = header->end - header->start;
	if (pc < header->start || pc >= header->end || size > CODE_MAX)
		return NULL;
	hotspot_string(vm, header->name, name, sizeof(name));
	head.kind = kind_of(name);
	head.has_stubs = strstr(name, "StubRoutines") ||
			 strstr(name, "MethodHandles adapters");
	if (head.kind == BLOB_METHOD)
		parse_method(vm, copy, head.addr, header);

	blob = g_malloc0(sizeof(*blob) + size + 2 * BLOB_MARGIN);
	*blob = head;
	if (!hotspot_read(vm, header->start, blob->code + BLOB_MARGIN, size))
		g_clear_pointer(&blob, g_free);
	return blob;
}

/*
 * Removes the old copies that overlap @blob. Fails if such a copy has been returned in this round,
 * since that copy must stay valid.
 */
static bool make_room(struct blobs *blobs, struct blob *blob)
{
	const struct blob *old;

	while ((old = g_tree_lookup(blobs->by_range, &blob->header))) {
		if (old->checked == blobs->round)
			return false;
		if (old->checked + 1 == blobs->round)
			blob->since = kernel_time_ns();
		remove_blob(blobs, old);
	}
	return true;
}

/* Whether the copy is still good for finding callers. A JVM that has ended changes no more. */
static bool check_copy(struct blobs *blobs, struct blob *blob, u64 addr)
{
	u8 byte;

	blob->is_confirmed = is_in_place(blobs->vm, blob, addr);
	if (blob->is_confirmed ||
	    !hotspot_read(blobs->vm, blob->addr, &byte, 1))
		return true;
	if (blob->checked + 1 == blobs->round)
		blobs->last_change = kernel_time_ns();
	return false;
}

static struct blob *add_copy(struct blobs *blobs, u64 addr)
{
	struct blob *blob = copy_blob(blobs->vm, addr);

	if (!blob || !make_room(blobs, blob)) {
		g_free(blob);
		return NULL;
	}
	/* The interpreter and the stubs are made when the JVM starts, and replace no other code. */
	freeing_look(blobs->freeing);
	if (blob->kind != BLOB_INTERPRETER && !blob->has_stubs)
		blob->certain_since =
			MIN(blobs->freeing->quiet_since, kernel_time_ns());
	/* Unloading a class frees its code at once, also code that was hot a moment ago. */
	unloading_look(blobs->unloading);
	if (blob->kind == BLOB_METHOD &&
	    blobs->unloading->last_seen > blobs->time)
		blob->since = blob->certain_since;
	blob->since = MIN(blob->since, blob->certain_since);
	blob->is_confirmed = true;
	blobs->size += blob->header.end - blob->header.start;
	g_tree_insert(blobs->by_range, blob, blob);
	return blob;
}

/*
 * A view changes only the round of a copy that is still right. Views on other threads may store the
 * same number at the same time.
 */
static bool confirm_in_view(const struct blobs *blobs, struct blob *blob,
			    u64 addr)
{
	if (__atomic_load_n(&blob->checked, __ATOMIC_RELAXED) == blobs->round)
		return true;
	if (!blob->is_confirmed || !is_in_place(blobs->vm, blob, addr))
		return false;
	__atomic_store_n(&blob->checked, blobs->round, __ATOMIC_RELAXED);
	return true;
}

/* Returns @blob, which may be NULL, or a new copy if the JVM has other code at @addr. */
static struct blob *bring_up_to_date(struct blobs *blobs, struct blob *blob,
				     u64 addr)
{
	if (blobs->has_given_up) {
		*blobs->has_given_up = *blobs->has_given_up || !blob ||
				       !confirm_in_view(blobs, blob, addr);
		return *blobs->has_given_up ? NULL : blob;
	}
	if (!blob ||
	    (blob->checked != blobs->round && !check_copy(blobs, blob, addr)))
		blob = add_copy(blobs, addr);
	if (blob)
		blob->checked = blobs->round;
	return blob;
}

const struct blob *blobs_at(struct blobs *blobs, u64 addr)
{
	struct blob *blob;

	if (!hotspot_heap_at(blobs->vm, addr))
		return NULL;
	blob = g_tree_lookup(blobs->by_range,
			     &(struct blob_header){ addr, addr + 1 });
	blob = bring_up_to_date(blobs, blob, addr);
	return blob && blobs->time >= blob->since ? blob : NULL;
}

static size_t read_blob(void *context, u64 addr, void *ret, size_t size)
{
	const struct blob *blob = context;

	if (addr < blob->header.start || addr >= blob->header.end)
		return 0;
	size = MIN(size, blob->header.end - addr);
	memcpy(ret, blob_code_at(blob, addr), size);
	return size;
}

const struct way_out *blob_way_out(const struct blobs *blobs,
				   const struct blob *known,
				   const struct unwind_frame *frame)
{
	static const struct way_out unknown;
	struct blob *blob = (struct blob *)known;
	void *key = hash_key(2 * frame->regs[UNWIND_PC] + frame->interrupted);
	struct way_out *way = blob->ways_out ?
				      g_hash_table_lookup(blob->ways_out, key) :
				      NULL;

	if (way)
		return way;
	if (blobs->has_given_up) {
		*blobs->has_given_up = true;
		return &unknown;
	}
	way = g_new(struct way_out, 1);
	*way = way_out_find(read_blob, blob, frame->regs[UNWIND_PC],
			    frame->interrupted);
	if (!blob->ways_out)
		blob->ways_out =
			g_hash_table_new_full(NULL, NULL, NULL, g_free);
	g_hash_table_insert(blob->ways_out, key, way);
	return way;
}
