/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_HOTSPOT_FRAMES_CLASSES_H
#define JITPROF_RUNTIME_HOTSPOT_FRAMES_CLASSES_H

#include "runtime/hotspot/vm/tables.h"

/* Finds the fields of the classes that the JVM itself relies on. */

/* @name has slashes, as in "java/lang/Thread". Returns the address of the class, or 0 as always before JDK 21. */
u64 class_find(const struct hotspot *vm, const char *name);
/* Returns @class or the one of its superclasses that has @name, or 0. */
u64 class_ancestor(const struct hotspot *vm, u64 class, const char *name);
/* Returns the offset of a field that @class itself declares, or 0. */
u32 class_field(const struct hotspot *vm, u64 class, const char *name);
/* Returns the size of an object of @class, without what may follow its fields. */
u32 class_object_size(const struct hotspot *vm, u64 class);

#endif
