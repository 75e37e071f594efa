// SPDX-License-Identifier: GPL-2.0-only

#include "runtime/hotspot/frames/classes.h"
#include "runtime/hotspot/frames/numbers.h"
#include "runtime/hotspot/frames/symbol.h"

#define KNOWN_CLASSES_MAX 256
#define ANCESTORS_MAX 64
#define OLD_FIELD_TAG_BITS 2
#define FIELDS_SIZE_MAX 1024
/* Each of these flags of a field adds a number to its entry. */
#define FIELD_EXTRAS 0x15

u64 class_find(const struct hotspot *vm, const char *name)
{
	u64 slot = hotspot_value(vm, HS_KNOWN_CLASSES);

	for (int i = 0; slot && i < KNOWN_CLASSES_MAX; i++) {
		u64 class =
			hotspot_number(vm, slot + i * sizeof(u64), sizeof(u64));
		g_autofree char *its =
			symbol_read(vm,
				    hotspot_field(vm, class, HS_CLASS_NAME));

		if (!strcmp(its, name))
			return class;
	}
	return 0;
}

u64 class_ancestor(const struct hotspot *vm, u64 class, const char *name)
{
	for (int i = 0; class && i < ANCESTORS_MAX; i++) {
		g_autofree char *its =
			symbol_read(vm,
				    hotspot_field(vm, class, HS_CLASS_NAME));

		if (!strcmp(its, name))
			return class;
		class = hotspot_field(vm, class, HS_CLASS_SUPER);
	}
	return 0;
}

/* Before JDK 21, the table is an array of these. */
struct old_field {
	u16 modifiers;
	u16 name;
	u16 signature;
	u16 initial_value;
	u32 tagged_offset;
};

static u32 find_old_field(const struct hotspot *vm, u64 class, const char *name)
{
	u64 table = hotspot_field(vm, class, HS_CLASS_OLD_FIELDS) + sizeof(u32);
	u64 count = hotspot_field(vm, class, HS_CLASS_OLD_FIELD_COUNT);
	u64 pool = hotspot_field(vm, class, HS_CLASS_POOL);
	struct old_field field;

	for (u64 i = 0; i < count && hotspot_read(vm, table + i * sizeof(field),
						  &field, sizeof(field));
	     i++) {
		g_autofree char *its = symbol_of_pool(vm, pool, field.name);

		if (!strcmp(its, name))
			return field.tagged_offset >> OLD_FIELD_TAG_BITS;
	}
	return 0;
}

/*
 * The table begins with the counts of the class's own fields and of those that the JVM adds. An
 * entry has the field's name, type, offset, modifiers and flags.
 */
u32 class_field(const struct hotspot *vm, u64 class, const char *name)
{
	u64 table = hotspot_field(vm, class, HS_CLASS_FIELDS);
	u64 pool = hotspot_field(vm, class, HS_CLASS_POOL);
	u8 bytes[FIELDS_SIZE_MAX];
	struct cursor rest = { bytes,
			       MIN(hotspot_number(vm, table, sizeof(u32)),
				   sizeof(bytes)) };
	u32 count;

	if (hotspot_has(vm, HS_CLASS_OLD_FIELDS))
		return find_old_field(vm, class, name);
	if (!hotspot_read(vm, table + sizeof(u32), bytes, rest.left))
		return 0;
	count = number_take(vm, &rest);
	number_take(vm, &rest);
	while (count-- && rest.left) {
		g_autofree char *its =
			symbol_of_pool(vm, pool, number_take(vm, &rest));
		u32 offset;

		number_take(vm, &rest);
		offset = number_take(vm, &rest);
		if (!strcmp(its, name))
			return offset;
		number_take(vm, &rest);
		for (int extras = __builtin_popcount(number_take(vm, &rest) &
						     FIELD_EXTRAS);
		     extras; extras--)
			number_take(vm, &rest);
	}
	return 0;
}

/* The lowest bit is a flag. */
u32 class_object_size(const struct hotspot *vm, u64 class)
{
	return hotspot_field(vm, class, HS_CLASS_LAYOUT) & ~7U;
}
