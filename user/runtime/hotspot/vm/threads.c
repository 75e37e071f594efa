// SPDX-License-Identifier: MIT
/*
 * A monitor is made when its object is first contended. Until the owner then leaves it, the monitor does not
 * name the owner. Older versions point into the owner's stack instead, and newer ones leave the object in the
 * owner's list of locks.
 */

#include "runtime/hotspot/vm/objects.h"
#include "runtime/hotspot/vm/threads.h"

#define THREADS_MAX (1U << 17)
#define LOCKS_MAX 8
#define COLOUR_SHIFT_MIN 13
#define COLOUR_SHIFT_MAX 16
#define OWNER_ANONYMOUS 1
#define OWNER_DEFLATER 2

u64 hotspot_find_thread(const struct hotspot *vm, hotspot_thread_fn *matches,
			void *context)
{
	u64 list = hotspot_field(vm, 0, HS_THREAD_LIST);
	u64 threads = hotspot_field(vm, list, HS_THREAD_LIST_THREADS);
	u64 count = list ? (u32)hotspot_field(vm, list, HS_THREAD_LIST_LENGTH) :
			   THREADS_MAX;
	u64 thread = 0;

	for (u64 i = 0; i < count && i < THREADS_MAX; i++) {
		if (list)
			thread = hotspot_number(vm, threads + i * sizeof(u64),
						sizeof(u64));
		else
			thread = hotspot_field(vm, thread,
					       i ? HS_NEXT_THREAD :
						   HS_FIRST_THREAD);
		if (!thread || matches(vm, thread, context))
			return thread;
	}
	return 0;
}

u32 hotspot_tid_of(const struct hotspot *vm, u64 thread)
{
	return hotspot_field(vm, hotspot_field(vm, thread, HS_THREAD_OS),
			     HS_OS_THREAD_ID);
}

static bool is_or_has_on_stack(const struct hotspot *vm, u64 thread, void *addr)
{
	return thread == *(u64 *)addr ||
	       hotspot_field(vm, thread, HS_THREAD_STACK_BASE) - *(u64 *)addr -
			       1 <
		       hotspot_field(vm, thread, HS_THREAD_STACK_SIZE);
}

/* In a root, the generational ZGC has shifted the address to the left, by as much as its colour says. */
static bool is_object(const struct hotspot *vm, u64 addr, u64 root)
{
	for (int shift = COLOUR_SHIFT_MIN; shift <= COLOUR_SHIFT_MAX; shift++) {
		if (addr && addr == root >> shift)
			return hotspot_flag(vm, "UseZGC");
	}
	return addr == root;
}

/* The top of the list is an offset from the thread. */
static bool has_locked(const struct hotspot *vm, u64 thread, void *object)
{
	u64 locks = thread + hotspot_value(vm, HS_THREAD_LOCKS);
	u64 top = thread + (u32)hotspot_field(vm, locks, HS_LOCKS_TOP);
	u64 slot = locks + hotspot_value(vm, HS_LOCKS_BASE);

	for (int i = 0; i < LOCKS_MAX && slot < top; i++, slot += sizeof(u64)) {
		if (is_object(vm, hotspot_number(vm, slot, sizeof(u64)),
			      *(u64 *)object))
			return true;
	}
	return false;
}

static u64 find_anonymous_owner(const struct hotspot *vm, u64 monitor)
{
	u64 locker = hotspot_field(vm, monitor, HS_MONITOR_STACK_LOCKER);
	u64 object = hotspot_root(vm, monitor, HS_MONITOR_OBJECT);

	if (locker)
		return hotspot_find_thread(vm, is_or_has_on_stack, &locker);
	return object ? hotspot_find_thread(vm, has_locked, &object) : 0;
}

/* Two ordinary threads begin with the same pointer to their class's virtual functions. */
struct monitor_owner hotspot_monitor_owner(const struct hotspot *vm,
					   u64 monitor, u64 waiter,
					   bool may_search)
{
	u64 owner = hotspot_field(vm, monitor, HS_MONITOR_OWNER);

	if (owner == OWNER_ANONYMOUS && may_search)
		return (struct monitor_owner){ find_anonymous_owner(vm,
								    monitor) };
	if (owner <= OWNER_DEFLATER || owner == UINT64_MAX)
		return (struct monitor_owner){ 0 };
	if (hotspot_has(vm, HS_THREAD_OWNER_ID))
		return (struct monitor_owner){ .java_id = owner };
	if (hotspot_number(vm, owner, sizeof(u64)) ==
	    hotspot_number(vm, waiter, sizeof(u64)))
		return (struct monitor_owner){ owner };
	return (struct monitor_owner){
		may_search ?
			hotspot_find_thread(vm, is_or_has_on_stack, &owner) :
			0
	};
}

static bool has_id(const struct hotspot *vm, u64 thread, void *id)
{
	return hotspot_field(vm, thread, HS_THREAD_OWNER_ID) == *(u64 *)id;
}

u64 hotspot_thread_of_owner(const struct hotspot *vm,
			    struct monitor_owner owner)
{
	return owner.java_id ? hotspot_find_thread(vm, has_id, &owner.java_id) :
			       owner.thread;
}
