// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>

#include "base/clock.h"
#include "process/timens.h"
#include "runtime/hotspot/frames/unloading.h"

void unloading_init(struct unloading *unloading, const struct hotspot *vm)
{
	*unloading = (struct unloading){ vm, .quiet_since = TIME_NEVER };
}

void unloading_begin(struct unloading *unloading,
		     const struct jvm_counters *counters,
		     const struct jvm_history *early)
{
	const struct hotspot *vm = unloading->vm;

	unloading->counts_classes = counters->unloaded_classes;
	unloading->counter = counters->unloaded_classes ?:
				     jvm_count_of_collections(vm);
	unloading->width = unloading->counts_classes ?
				   sizeof(u64) :
				   vm->items[HS_HEAP_COLLECTIONS].width;
	unloading->safepoint_counter = counters->safepoints;

	unloading->value = unloading->counts_classes ? early->unloaded_classes :
						       0;
	unloading->quiet_since = jvm_history_since(early, unloading->value);
	unloading->safepoints = early->safepoints;
	unloading->running_since = jvm_history_since(early, early->safepoints);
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
