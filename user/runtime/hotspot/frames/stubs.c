// SPDX-License-Identifier: GPL-2.0-only
/*
 * HotSpot keeps a list of its stubs, but its tables do not say where. So each of the library's
 * variables is tried. The right one leads to a list of ranges in the code cache, among which is
 * the stub that has the known return address of calls into Java.
 */

#include "runtime/hotspot/frames/stubs.h"
#include "runtime/hotspot/vm/heaps.h"

#define STUBS_MAX 4096
/* The search gives up once it has read this many entries in all. */
#define SEARCHED_MAX (1U << 17)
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

static bool has_call_stub(const struct hotspot *vm, const GArray *stubs)
{
	u64 call_stub_return = hotspot_field(vm, 0, HS_CALL_STUB_RETURN);
	char name[64];

	for (guint i = 0; i < stubs->len; i++) {
		const struct stub *stub = &g_array_index(stubs, struct stub, i);

		if (call_stub_return < stub->start ||
		    call_stub_return >= stub->end)
			continue;
		/* Newer versions add to the name. */
		hotspot_string(vm, stub->name, name, sizeof(name));
		return strstr(name, "call_stub");
	}
	return false;
}

static bool is_list(void *context, u64 value)
{
	struct stubs *stubs = context;
	g_autoptr(GArray) list = NULL;

	if (stubs->searched > SEARCHED_MAX || value < POINTER_MIN ||
	    value >= POINTER_MAX || value % sizeof(u64) ||
	    value - stubs->variables->start < stubs->variables->size ||
	    hotspot_heap_at(stubs->vm, value))
		return false;
	list = read_list(stubs->vm, value);
	stubs->searched += list->len + 1;
	return list->len && has_call_stub(stubs->vm, list);
}

GArray *stubs_within(struct stubs *stubs, u64 start, u64 end)
{
	GArray *found;

	if (!stubs->was_sought)
		stubs->list = variables_find(stubs->vm, stubs->variables,
					     is_list, stubs);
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
