// SPDX-License-Identifier: GPL-2.0-only

#include <string.h>
#include <unistd.h>

#include "unwind/hotspot/blobs.h"

#define HEADER_MAX 512
#define CODE_MAX (8U << 20)
#define COPIES_MAX (16U << 20)
#define FRAME_MAX (1U << 15)

/* Those that overlap are equal. */
static int compare_blobs(const void *left, const void *right, void *unused)
{
	const struct blob_header *a = left, *b = right;

	return a->end <= b->start ? -1 : a->start >= b->end;
}

void blobs_init(struct blobs *blobs, const struct hotspot *vm)
{
	*blobs = (struct blobs){ vm, g_tree_new_full(compare_blobs, NULL, NULL,
						     g_free) };
}

void blobs_exit(struct blobs *blobs)
{
	g_tree_unref(blobs->by_range);
}

void blobs_next_round(struct blobs *blobs)
{
	blobs->round++;
	if (blobs->size > COPIES_MAX) {
		g_tree_remove_all(blobs->by_range);
		blobs->size = 0;
	}
}

/* Newer versions have an offset from the blob where older ones have a pointer. */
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

	*ret = (struct blob_header){
		.start = address_in(vm, copy, addr, HS_BLOB_CODE),
		.end = MIN(address_in(vm, copy, addr, HS_BLOB_DATA),
			   address_in(vm, copy, addr, HS_BLOB_SIZE)),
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
		{ " adapters", BLOB_BRIDGE },
		{ "vtable chunks", BLOB_BRIDGE },
		{ "InlineCacheBuffer", BLOB_BRIDGE },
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

/* A JVM that has ended changes no more. Nor does code that is freed, until it is replaced. */
static bool is_current(const struct hotspot *vm, const struct blob *blob)
{
	struct blob_header now;
	u8 copy[HEADER_MAX];

	if (!hotspot_read(vm, blob->addr, copy, sizeof(copy)))
		return true;
	parse_header(vm, copy, blob->addr, &now);
	if (blob->kind == BLOB_METHOD)
		parse_method(vm, copy, blob->addr, &now);
	return !memcmp(&now, &blob->header, sizeof(now));
}

static struct blob *copy_blob(const struct hotspot *vm, u64 pc)
{
	struct blob head = { .addr = hotspot_blob_at(vm, pc) }, *blob;
	struct blob_header *header = &head.header;
	u8 copy[HEADER_MAX];
	size_t size;

	if (!head.addr ||
	    !hotspot_field(vm, head.addr - hotspot_value(vm, HS_SIZEOF_BLOCK),
			   HS_BLOCK_USED) ||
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

/* What has been handed out in this round stays, whatever the JVM has done since. */
static bool make_room(struct blobs *blobs, const struct blob_header *range)
{
	const struct blob *old;

	while ((old = g_tree_lookup(blobs->by_range, range))) {
		if (old->checked == blobs->round)
			return false;
		blobs->size -= old->header.end - old->header.start;
		g_tree_remove(blobs->by_range, old);
	}
	return true;
}

const struct blob *blobs_at(struct blobs *blobs, u64 addr)
{
	struct blob *blob;

	if (!hotspot_heap_at(blobs->vm, addr))
		return NULL;
	blob = g_tree_lookup(blobs->by_range,
			     &(struct blob_header){ addr, addr + 1 });
	if (!blob ||
	    (blob->checked != blobs->round && !is_current(blobs->vm, blob))) {
		blob = copy_blob(blobs->vm, addr);
		if (!blob || !make_room(blobs, &blob->header)) {
			g_free(blob);
			return NULL;
		}
		blobs->size += blob->header.end - blob->header.start;
		g_tree_insert(blobs->by_range, blob, blob);
	}
	blob->checked = blobs->round;
	return blob;
}
