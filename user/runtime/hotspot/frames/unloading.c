// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>

#include "base/clock.h"
#include "process/timens.h"
#include "runtime/hotspot/frames/unloading.h"

#define COUNTERS_SIZE_MAX (2U << 20)

/* In the memory that jstat reads, a counter's name follows this header. */
struct counter_entry {
	u32 size;
	u32 name_offset;
	u32 length;
	u8 traits[4];
	u32 value_offset;
};

void unloading_init(struct unloading *unloading, const struct hotspot *vm)
{
	*unloading = (struct unloading){ vm, .quiet_since = TIME_NEVER };
}

/* @copy is of the JVM's memory from @start. Returns the address of the value, or 0. */
static u64 find_counter(u64 start, const GByteArray *copy, const char *wanted)
{
	const u8 *name =
		memmem(copy->data, copy->len, wanted, strlen(wanted) + 1);
	struct counter_entry entry;
	size_t offset;

	if (!name || (size_t)(name - copy->data) < sizeof(entry))
		return 0;
	offset = name - copy->data - sizeof(entry);
	memcpy(&entry, copy->data + offset, sizeof(entry));
	return entry.name_offset == sizeof(entry) ?
		       start + offset + entry.value_offset :
		       0;
}

/* A JVM with -XX:-UsePerfData has no counters. */
static void find_counters(struct unloading *unloading)
{
	const struct hotspot *vm = unloading->vm;
	u64 start = hotspot_field(vm, 0, HS_COUNTERS_START);
	size_t size = MIN(hotspot_field(vm, 0, HS_COUNTERS_TOP) - start,
			  COUNTERS_SIZE_MAX);
	g_autoptr(GByteArray) copy =
		g_byte_array_set_size(g_byte_array_new(), size);

	if (!start || !size || !hotspot_read(vm, start, copy->data, size))
		return;
	unloading->counter =
		find_counter(start, copy, "java.cls.unloadedClasses");
	unloading->safepoint_counter =
		find_counter(start, copy, "sun.rt.safepoints");
}

/* Shenandoah does not count its collections. */
void unloading_find_counter(struct unloading *unloading)
{
	const struct hotspot *vm = unloading->vm;
	u64 heap = hotspot_field(vm, 0, HS_HEAP);

	find_counters(unloading);
	unloading->counts_classes = unloading->counter;
	unloading->width = sizeof(u64);
	if (!unloading->counter && heap &&
	    hotspot_has(vm, HS_HEAP_COLLECTIONS) &&
	    !hotspot_flag(vm, "UseShenandoahGC")) {
		unloading->counter =
			heap + hotspot_value(vm, HS_HEAP_COLLECTIONS);
		unloading->width = vm->items[HS_HEAP_COLLECTIONS].width;
	}

	/* The counter began at 0, and only rises. */
	unloading->value = 0;
	unloading->quiet_since = 0;
	unloading->running_since = 0;
	unloading_look(unloading);
}

static void look_for_safepoints(struct unloading *unloading)
{
	u64 count;

	if (!unloading->safepoint_counter) {
		unloading->running_since = TIME_NEVER;
		return;
	}
	if (hotspot_read(unloading->vm, unloading->safepoint_counter, &count,
			 sizeof(count)) &&
	    count != unloading->safepoints) {
		unloading->safepoints = count;
		unloading->running_since = kernel_time_ns();
	}
	if (unloading->redefines)
		unloading->quiet_since =
			MAX(unloading->quiet_since, unloading->running_since);
}

void unloading_look(struct unloading *unloading)
{
	u64 value = 0;

	if (!unloading->counter ||
	    !hotspot_read(unloading->vm, unloading->counter, &value,
			  unloading->width)) {
		unloading->quiet_since = TIME_NEVER;
	} else if (value != unloading->value) {
		unloading->value = value;
		unloading->quiet_since = kernel_time_ns();
		unloading->last_seen =
			unloading->counts_classes ? unloading->quiet_since : 0;
	}
	look_for_safepoints(unloading);
}
