// SPDX-License-Identifier: MIT

#include <string.h>

#include "runtime/hotspot/vm/objects.h"
#include "runtime/hotspot/vm/text.h"

/* From this release on, HotSpot's structs refer to objects through handles. */
#define RELEASE_WITH_HANDLES 16
#define CLASS_SHIFT_IN_MARK 42

/* The option for compressed classes has gone since they became the only kind. */
struct hotspot_objects hotspot_objects_of(const struct hotspot *vm)
{
	struct hotspot_objects objects = {
		vm,
		!hotspot_flag(vm, "UseZGC") &&
			!hotspot_flag(vm, "UseShenandoahGC"),
		sizeof(u64),
	};

	if (hotspot_flag(vm, "UseCompressedOops")) {
		objects.reference_size = sizeof(u32);
		objects.reference_shift =
			hotspot_field(vm, 0, HS_REFERENCE_SHIFT) % 32;
		objects.reference_base =
			hotspot_field(vm, 0, HS_REFERENCE_BASE);
	}
	if (hotspot_flag(vm, "UseCompactObjectHeaders"))
		objects.class_form = CLASS_IN_MARK;
	else if (hotspot_flag(vm, "UseCompressedClassPointers") ||
		 !hotspot_has_flag(vm, "UseCompressedClassPointers"))
		objects.class_form = CLASS_WORD_COMPRESSED;
	return objects;
}

u64 hotspot_reference(const struct hotspot_objects *objects, u64 addr)
{
	u64 reference =
		hotspot_number(objects->vm, addr, objects->reference_size);

	return reference ? objects->reference_base +
				   (reference << objects->reference_shift) :
			   0;
}

u64 hotspot_root(const struct hotspot *vm, u64 owner, enum hotspot_item field)
{
	u64 value = hotspot_has(vm, field) ?
			    hotspot_number(vm, owner + hotspot_value(vm, field),
					   sizeof(u64)) :
			    0;

	return value && vm->release >= RELEASE_WITH_HANDLES ?
		       hotspot_number(vm, value, sizeof(u64)) :
		       value;
}

u64 hotspot_class_of(const struct hotspot_objects *objects, u64 object)
{
	const struct hotspot *vm = objects->vm;
	u64 header[2], compressed;

	if (!objects->are_readable ||
	    !hotspot_read(vm, object, header, sizeof(header)))
		return 0;
	if (objects->class_form == CLASS_WORD_WHOLE)
		return header[1];
	compressed = objects->class_form == CLASS_IN_MARK ?
			     header[0] >> CLASS_SHIFT_IN_MARK :
			     (u32)header[1];
	return hotspot_field(vm, 0, HS_CLASS_BASE) +
	       (compressed << hotspot_field(vm, 0, HS_CLASS_SHIFT) % 32);
}

void hotspot_class_signature(const struct hotspot *vm, u64 class, char *ret,
			     size_t size)
{
	u64 symbol = hotspot_field(vm, class, HS_CLASS_NAME);
	size_t length = (u16)hotspot_field(vm, symbol, HS_SYMBOL_LENGTH);

	*ret = '\0';
	if (!length || length + sizeof("L;") > size)
		return;
	hotspot_string(vm, symbol + hotspot_value(vm, HS_SYMBOL_BODY), ret + 1,
		       length + 1);
	if (strlen(ret + 1) != length)
		return;

	/* The name of an array's class is its signature. */
	if (ret[1] == '[') {
		memmove(ret, ret + 1, length + 1);
	} else {
		*ret = 'L';
		memcpy(ret + 1 + length, ";", sizeof(";"));
	}
	hotspot_mend_text(ret);
}

void hotspot_monitor_class(const struct hotspot_objects *objects, u64 monitor,
			   char *ret, size_t size)
{
	const struct hotspot *vm = objects->vm;
	u64 object = hotspot_root(vm, monitor, HS_MONITOR_OBJECT);
	u64 class = hotspot_class_of(objects, object);

	hotspot_class_signature(vm, class, ret, size);
	if (hotspot_root(vm, monitor, HS_MONITOR_OBJECT) != object ||
	    hotspot_class_of(objects, object) != class)
		*ret = '\0';
}
