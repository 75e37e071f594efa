// SPDX-License-Identifier: GPL-2.0-only

#include <string.h>
#include <unistd.h>

#include "base/search.h"
#include "journal/record.h"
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

void blobs_init(struct blobs *blobs, struct unloading *unloading, u32 pid,
		struct journal_writer *journal)
{
	*blobs = (struct blobs){ unloading->vm, unloading, journal, pid,
				 .by_range = g_tree_new_full(compare_blobs,
							     NULL, NULL,
							     destroy_blob) };
}

void blobs_exit(struct blobs *blobs)
{
	g_tree_unref(blobs->by_range);
}

static gboolean forget_journalled(void *key, void *blob, void *unused)
{
	((struct blob *)blob)->is_journalled = false;
	return FALSE;
}

void blobs_begin_journal(struct blobs *blobs)
{
	g_tree_foreach(blobs->by_range, forget_journalled, NULL);
}

void blobs_next_round(struct blobs *blobs)
{
	blobs->round++;
	if (blobs->size > COPIES_MAX) {
		g_tree_remove_all(blobs->by_range);
		blobs->size = 0;
	}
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

static enum blob_kind kind_of(const struct hotspot *vm, u64 name_addr)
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
	char name[64];

	hotspot_string(vm, name_addr, name, sizeof(name));
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (strstr(name, names[i].part))
			return names[i].kind;
	}
	return BLOB_STUB;
}

/*
 * Whether the copy @blob still matches the JVM's code at @addr. A JVM that has ended changes no
 * more. A freed blob keeps its header for long, since HotSpot cuts new blobs from the end of a free
 * block. A new blob may also cover the header and overwrite only the mark that says "free", so the
 * heap's map must lead from @addr to @blob too.
 */
static bool is_current(const struct hotspot *vm, const struct blob *blob,
		       u64 addr)
{
	struct blob_header now;
	u8 copy[HEADER_MAX];

	if (!hotspot_read(vm, blob->addr, copy, sizeof(copy)))
		return true;
	parse_header(vm, copy, blob->addr, &now);
	if (blob->kind == BLOB_METHOD)
		parse_method(vm, copy, blob->addr, &now);
	return !memcmp(&now, &blob->header, sizeof(now)) &&
	       hotspot_blob_is_in_use(vm, blob->addr) &&
	       hotspot_blob_at(vm, addr) == blob->addr;
}

static struct blob *copy_blob(const struct hotspot *vm, u64 pc)
{
	struct blob head = { .addr = hotspot_blob_at(vm, pc) }, *blob;
	struct blob_header *header = &head.header;
	u8 copy[HEADER_MAX];
	size_t size;

	if (!hotspot_blob_is_in_use(vm, head.addr) ||
	    !hotspot_read(vm, head.addr, copy, sizeof(copy)))
		return NULL;
	parse_header(vm, copy, head.addr, header);
	size = header->end - header->start;
	if (pc < header->start || pc >= header->end || size > CODE_MAX)
		return NULL;
	head.kind = kind_of(vm, header->name);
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
		blobs->size -= old->header.end - old->header.start;
		g_tree_remove(blobs->by_range, old);
	}
	return true;
}

static void journal_sighting(const struct blobs *blobs, struct blob *blob)
{
	struct journal_sighting sighting = {
		RECORD_HEAD(sighting, JOURNAL_SIGHTING, blobs->time),
		blobs->pid, blob->header.end - blob->header.start,
		blob->header.start
	};

	blob->is_journalled = true;
	journal_append(blobs->journal, &sighting.record);
}

const struct blob *blobs_at(struct blobs *blobs, u64 addr)
{
	struct blob *blob;

	if (!hotspot_heap_at(blobs->vm, addr))
		return NULL;
	blob = g_tree_lookup(blobs->by_range,
			     &(struct blob_header){ addr, addr + 1 });
	if (!blob || (blob->checked != blobs->round &&
		      !is_current(blobs->vm, blob, addr))) {
		if (blob && blob->checked + 1 == blobs->round)
			blobs->last_change = kernel_time_ns();
		blob = copy_blob(blobs->vm, addr);
		if (!blob || !make_room(blobs, blob)) {
			g_free(blob);
			return NULL;
		}
		/* Unloading a class frees its code at once, also code that was hot a moment ago. */
		unloading_look(blobs->unloading);
		if (blob->kind == BLOB_METHOD &&
		    blobs->unloading->last_seen > blobs->time)
			blob->since = kernel_time_ns();
		blobs->size += blob->header.end - blob->header.start;
		g_tree_insert(blobs->by_range, blob, blob);
	}
	if (blob->kind == BLOB_METHOD && !blob->is_journalled)
		journal_sighting(blobs, blob);
	blob->checked = blobs->round;
	return blobs->time >= blob->since ? blob : NULL;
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

const struct way_out *blob_way_out(const struct blob *known,
				   const struct unwind_frame *frame)
{
	struct blob *blob = (struct blob *)known;
	void *key = hash_key(2 * frame->regs[UNWIND_PC] + frame->interrupted);
	struct way_out *way;

	blob->ways_out =
		blob->ways_out ?:
				 g_hash_table_new_full(NULL, NULL, NULL, g_free);
	way = g_hash_table_lookup(blob->ways_out, key);
	if (!way) {
		way = g_new(struct way_out, 1);
		*way = way_out_find(read_blob, blob, frame->regs[UNWIND_PC],
				    frame->interrupted);
		g_hash_table_insert(blob->ways_out, key, way);
	}
	return way;
}
