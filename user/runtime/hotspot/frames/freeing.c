// SPDX-License-Identifier: GPL-2.0-only
/*
 * HotSpot does not count the methods that it frees. But it frees a method only after it has
 * looked at all stacks and not found the method, and each version shows that in some way:
 *
 *   JDK 8         Stacks are looked at in two safepoints, or in a collection of the whole heap.
 *   JDK 9 to 19   A thread of its own, the sweeper, has the stacks looked at, and frees the code.
 *   From JDK 20   A collection of the whole heap does both.
 */

#include <unistd.h>

#include "base/clock.h"
#include "process/timens.h"
#include "runtime/hotspot/frames/freeing.h"

#define FIRST_WITH_SWEEPER_THREAD 9
#define FIRST_WITHOUT_SWEEPER 20

void freeing_init(struct freeing *freeing, const struct hotspot *vm)
{
	*freeing = (struct freeing){ vm, .sweeper = -1,
				     .quiet_since = TIME_NEVER };
}

void freeing_exit(struct freeing *freeing)
{
	if (freeing->sweeper >= 0)
		close(freeing->sweeper);
}

void freeing_begin(struct freeing *freeing, u32 pid,
		   const struct jvm_counters *counters,
		   const struct jvm_history *early)
{
	const struct hotspot *vm = freeing->vm;

	freeing->width = sizeof(u64);
	if (vm->release < FIRST_WITH_SWEEPER_THREAD) {
		freeing->counters[0] = counters->safepoints;
		freeing->counters[1] = counters->major_pauses[0];
		freeing->counters[2] = counters->unloaded_classes;
		freeing->value = early->safepoints + early->major_pauses +
				 early->unloaded_classes;
		freeing->takes_two_steps = true;
	} else if (vm->release < FIRST_WITHOUT_SWEEPER) {
		freeing->sweeper = jvm_sweeper_open(pid);
		freeing->value = early->sweeper_activity;
	} else if (counters->major_pauses[0] || counters->major_pauses[1]) {
		memcpy(freeing->counters, counters->major_pauses,
		       sizeof(counters->major_pauses));
		freeing->value = early->major_pauses;
		/* Shenandoah counts a whole concurrent collection as one pause. */
		if (!hotspot_flag(vm, "UseShenandoahGC"))
			memcpy(freeing->pause_ends, counters->major_pause_ends,
			       sizeof(counters->major_pause_ends));
	} else {
		freeing->counters[0] = jvm_count_of_collections(vm);
		freeing->width = vm->items[HS_HEAP_COLLECTIONS].width;
	}

	freeing->last_change = jvm_history_since(early, freeing->value);
	freeing->quiet_since = freeing->last_change;
	freeing_look(freeing);
}

static bool read_sum(const struct freeing *freeing,
		     const u64 addresses[FREEING_COUNTERS], u64 *ret)
{
	for (int i = 0; i < FREEING_COUNTERS; i++) {
		u64 value = 0;

		if (addresses[i] && !hotspot_read(freeing->vm, addresses[i],
						  &value, freeing->width))
			return false;
		*ret += value;
	}
	return addresses[0] || addresses[1];
}

static void note_change(struct freeing *freeing, u64 value)
{
	u64 now = kernel_time_ns();

	if (freeing->takes_two_steps)
		freeing->quiet_since = value == freeing->value + 1 ?
					       freeing->last_change :
					       now;
	freeing->last_change = now;
}

/* The ends are read first, so that each pause that has ended is also seen to have begun. */
void freeing_look(struct freeing *freeing)
{
	u64 pause_end = 0, value;
	bool has_ends = read_sum(freeing, freeing->pause_ends, &pause_end);

	value = freeing->sweeper >= 0 ? jvm_sweeper_activity(freeing->sweeper) :
					0;
	if (!value && !read_sum(freeing, freeing->counters, &value)) {
		freeing->quiet_since = TIME_NEVER;
		return;
	}
	if (value != freeing->value)
		note_change(freeing, value);
	if (!freeing->takes_two_steps &&
	    (!has_ends || pause_end != freeing->last_pause_end))
		freeing->quiet_since = freeing->last_change;
	freeing->value = value;
	freeing->last_pause_end = pause_end;
}
