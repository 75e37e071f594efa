// SPDX-License-Identifier: MIT

#include <string.h>

#include "runtime/hotspot/vm/heaps.h"

#define SEGMENT_FREE 0xff
#define HOPS_MAX 4096
#define MAP_CHUNK 512

bool hotspot_read_heaps(struct hotspot *vm)
{
	bool has_one = hotspot_has(vm, HS_ONLY_HEAP);
	u64 array = hotspot_field(vm, 0, HS_HEAPS);
	u64 count = has_one ? 1 : hotspot_field(vm, array, HS_ARRAY_LENGTH);
	u64 data = has_one ? hotspot_value(vm, HS_ONLY_HEAP) :
			     hotspot_field(vm, array, HS_ARRAY_DATA);

	vm->nr_heaps = 0;
	if (count > HOTSPOT_HEAPS_MAX)
		return false;
	for (u32 i = 0; i < count; i++) {
		u64 heap =
			hotspot_number(vm, data + i * sizeof(u64), sizeof(u64));
		u64 memory = heap + hotspot_value(vm, HS_HEAP_MEMORY);
		u64 segmap = heap + hotspot_value(vm, HS_HEAP_SEGMAP);

		vm->heaps[i] = (struct hotspot_heap){
			.low = hotspot_field(vm, memory, HS_SPACE_LOW),
			.high = hotspot_field(vm, memory, HS_SPACE_HIGH),
			.segmap = hotspot_field(vm, segmap, HS_SPACE_LOW),
			.shift = hotspot_field(vm, heap, HS_HEAP_SHIFT),
		};
		if (!vm->heaps[i].segmap || vm->heaps[i].shift >= 32)
			return false;
	}
	vm->nr_heaps = count;
	/* Before JDK 9, HotSpot had version numbers of its own, and none for security updates. */
	vm->release = hotspot_has(vm, HS_VERSION_SECURITY) ?
			      hotspot_field(vm, 0, HS_VERSION) :
			      8;
	return count;
}

const struct hotspot_heap *hotspot_heap_at(const struct hotspot *vm, u64 addr)
{
	for (u32 i = 0; i < vm->nr_heaps; i++) {
		if (addr >= vm->heaps[i].low && addr < vm->heaps[i].high)
			return &vm->heaps[i];
	}
	return NULL;
}

static u64 blob_of_segment(const struct hotspot *vm,
			   const struct hotspot_heap *heap, u64 segment)
{
	return heap->low + (segment << heap->shift) +
	       hotspot_value(vm, HS_SIZEOF_BLOCK);
}

/* A segment's byte in the map says how many segments to go back. A block's first segment has 0. */
u64 hotspot_blob_at(const struct hotspot *vm, u64 addr)
{
	const struct hotspot_heap *heap = hotspot_heap_at(vm, addr);
	u64 segment = heap ? (addr - heap->low) >> heap->shift : 0;
	u64 first = UINT64_MAX;
	u8 map[MAP_CHUNK] = { 0 }, back;

	for (u32 hops = 0; heap && hops < HOPS_MAX; hops++, segment -= back) {
		if (segment < first) {
			first = segment < sizeof(map) ?
					0 :
					segment + 1 - sizeof(map);
			if (!hotspot_read(vm, heap->segmap + first, map,
					  segment + 1 - first))
				break;
		}
		back = map[segment - first];
		if (back == SEGMENT_FREE || back > segment)
			break;
		if (!back)
			return blob_of_segment(vm, heap, segment);
	}
	return 0;
}

u64 hotspot_blob_after(const struct hotspot *vm, u64 addr, u64 end)
{
	const struct hotspot_heap *heap = hotspot_heap_at(vm, addr);
	u64 segment = heap ? ((addr - heap->low) >> heap->shift) + 1 : 0;
	u64 last = heap ? (end - 1 - heap->low) >> heap->shift : 0;
	u8 map[MAP_CHUNK];

	for (; heap && segment <= last; segment += sizeof(map)) {
		size_t size = last - segment < sizeof(map) ?
				      last - segment + 1 :
				      sizeof(map);
		const u8 *first =
			hotspot_read(vm, heap->segmap + segment, map, size) ?
				memchr(map, 0, size) :
				NULL;

		if (first)
			return blob_of_segment(vm, heap,
					       segment + (first - map));
	}
	return 0;
}

bool hotspot_blob_is_in_use(const struct hotspot *vm, u64 blob)
{
	return blob &&
	       hotspot_field(vm, blob - hotspot_value(vm, HS_SIZEOF_BLOCK),
			     HS_BLOCK_USED);
}

u64 hotspot_blob_code_end(const struct hotspot *vm, u64 blob)
{
	return hotspot_code_end(blob, hotspot_field(vm, blob, HS_BLOB_DATA),
				hotspot_field(vm, blob, HS_BLOB_SIZE));
}
