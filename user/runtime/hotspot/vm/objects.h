/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_RUNTIME_HOTSPOT_VM_OBJECTS_H
#define JITPROF_RUNTIME_HOTSPOT_VM_OBJECTS_H

#include "runtime/hotspot/vm/tables.h"

/*
 * Reads objects on the Java heap. A collection may move an object at any time, so what is read counts only if
 * a second reading agrees. All functions give 0 for what cannot be read.
 */
struct hotspot_objects {
	const struct hotspot *vm;
	/* ZGC and Shenandoah leave references to old copies, which only their own barriers can follow. */
	bool are_readable;
	u8 reference_size; /* of a field */
	u8 reference_shift;
	u64 reference_base;
	enum {
		CLASS_WORD_WHOLE,
		CLASS_WORD_COMPRESSED,
		CLASS_IN_MARK,
	} class_form;
};

/* The JVM must have set its heap up. This function takes some milliseconds. */
struct hotspot_objects hotspot_objects_of(const struct hotspot *vm);

/* Returns the object that the field at @addr refers to. */
u64 hotspot_reference(const struct hotspot_objects *objects, u64 addr);
/* The same for a field of one of HotSpot's own structs. */
u64 hotspot_root(const struct hotspot *vm, u64 owner, enum hotspot_item field);
u64 hotspot_class_of(const struct hotspot_objects *objects, u64 object);
/* Puts the signature of the class of a monitor's object into @ret, or else "". */
void hotspot_monitor_class(const struct hotspot_objects *objects, u64 monitor,
			   char *ret, size_t size);
/* Puts the signature of @class into @ret, or else "". */
void hotspot_class_signature(const struct hotspot *vm, u64 class, char *ret,
			     size_t size);

#endif
