// SPDX-License-Identifier: GPL-2.0-only
/*
 * HotSpot keeps a list of its stubs, but its tables do not say where. So each of the library's
 * variables is tried. The right one leads to a list of ranges in the code cache, among which is
 * the stub that has the known return address of calls into Java.
 */

#include "runtime/hotspot/frames/stubs.h"
#include "runtime/hotspot/vm/heaps.h"

#define STUBS_MAX 4096
#define VARIABLES_MAX (8U << 20)
#define POINTER_MIN (1U << 16)
#define POINTER_MAX (1ULL << 56)

/* JDK 8 has a serial number before the two addresses. */
struct entry {
	u64 next;
	u64 group;
	u64 name;
	u64 rest[3];
};

/* A stub that is still being generated has no end yet. */
static GArray *read_list(const struct hotspot *vm, u64 first)
{
	GArray *stubs = g_array_new(FALSE, FALSE, sizeof(struct stub));
	struct entry entry = { first };

	while (entry.next && stubs->len < STUBS_MAX &&
	       hotspot_read(vm, entry.next, &entry, sizeof(entry))) {
		const u64 *range = entry.rest + (vm->release == 8);
		struct stub stub = { range[0], range[1], entry.name };

		if (!hotspot_heap_at(vm, stub.start))
			break;
		g_array_append_val(stubs, stub);
	}
	return stubs;
}

static bool is_list(const struct hotspot *vm, u64 first, u64 call_stub_return)
{
	g_autoptr(GArray) stubs = read_list(vm, first);
	char name[sizeof("call_stub") + 1];

	for (guint i = 0; i < stubs->len; i++) {
		const struct stub *stub = &g_array_index(stubs, struct stub, i);

		if (call_stub_return < stub->start ||
		    call_stub_return >= stub->end)
			continue;
		hotspot_string(vm, stub->name, name, sizeof(name));
		return !strcmp(name, "call_stub");
	}
	return false;
}

static bool may_point_to_entry(const struct stubs *stubs, u64 value)
{
	return value >= POINTER_MIN && value < POINTER_MAX &&
	       !(value % sizeof(u64)) &&
	       value - stubs->variables >= stubs->variables_size &&
	       !hotspot_heap_at(stubs->vm, value);
}

static u64 find_list(const struct stubs *stubs)
{
	u64 call_stub_return = hotspot_field(stubs->vm, 0, HS_CALL_STUB_RETURN);
	size_t count = MIN(stubs->variables_size, VARIABLES_MAX) / sizeof(u64);
	g_autofree u64 *values = g_new(u64, count);

	if (!hotspot_read(stubs->vm, stubs->variables, values,
			  count * sizeof(u64)))
		return 0;
	for (size_t i = count; i--;) {
		if (may_point_to_entry(stubs, values[i]) &&
		    is_list(stubs->vm, values[i], call_stub_return))
			return stubs->variables + i * sizeof(u64);
	}
	return 0;
}

GArray *stubs_within(struct stubs *stubs, u64 start, u64 end)
{
	GArray *found;

	if (!stubs->was_sought)
		stubs->list = find_list(stubs);
	stubs->was_sought = true;

	found = read_list(stubs->vm,
			  hotspot_number(stubs->vm, stubs->list, sizeof(u64)));
	for (guint i = found->len; i--;) {
		const struct stub *stub = &g_array_index(found, struct stub, i);

		if (stub->start < start || stub->end > end ||
		    stub->end <= stub->start)
			g_array_remove_index_fast(found, i);
	}
	return found;
}
