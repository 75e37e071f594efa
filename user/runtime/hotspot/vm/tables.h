/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_RUNTIME_HOTSPOT_VM_TABLES_H
#define JITPROF_RUNTIME_HOTSPOT_VM_TABLES_H

#include "base/types.h"

/*
 * Reads a running HotSpot through the tables in which HotSpot describes its own structures. Even
 * the agent reads the JVM's memory through /proc, so a stale pointer does no harm.
 */

enum hotspot_item {
	HS_THREAD_OS,
	HS_OS_THREAD_ID,

	HS_HEAPS,
	HS_ARRAY_LENGTH,
	HS_ARRAY_DATA,
	HS_ONLY_HEAP, /* JDK 8 has this in place of the three before */

	HS_REQUIRED,
	HS_HEAP_MEMORY = HS_REQUIRED,
	HS_HEAP_SEGMAP,
	HS_HEAP_SHIFT,
	HS_SPACE_LOW,
	HS_SPACE_HIGH,
	HS_SIZEOF_BLOCK,
	HS_BLOCK_USED,

	HS_BLOB_NAME,
	HS_BLOB_SIZE,
	HS_BLOB_FRAME_SIZE,
	HS_BLOB_FRAME_COMPLETE,
	HS_BLOB_CODE,
	HS_BLOB_DATA,
	HS_NMETHOD_LEVEL,
	HS_NMETHOD_ID,
	HS_NMETHOD_DEOPT,
	HS_NMETHOD_ORIGINAL_PC,
	HS_CALL_STUB_RETURN,

	HS_METHOD_CONST,
	HS_SIZEOF_CONST,
	HS_CONST_SIZE,
	HS_CONST_POOL,
	HS_CONST_FLAGS,
	HS_CONST_CODE_SIZE,
	HS_CONST_NAME,
	HS_CONST_SIGNATURE,
	HS_CONST_HAS_LINES,
	HS_SIZEOF_POOL,
	HS_POOL_HOLDER,
	HS_CLASS_NAME,
	HS_SYMBOL_LENGTH,
	HS_SYMBOL_BODY,
	HS_SLOT_SENDER_SP,
	HS_SLOT_LAST_SP,
	HS_VERSION,

	/* Unwinding can do without these. */
	HS_OPTIONAL,
	HS_NMETHOD_DEOPT_HANDLE = HS_OPTIONAL,
	HS_POOL_SOURCE_FILE,
	HS_CLASS_SOURCE_FILE, /* used instead before JDK 16 */
	HS_METHOD_ENTRY,
	HS_POOL_CACHE,
	HS_CLASS_LOADER_DATA,
	HS_SIZEOF_LOADER_DATA,
	HS_LOADER_OBJECT,
	HS_LOADER_IS_FOR_ONE_CLASS,
	HS_COUNTERS_START,
	HS_COUNTERS_TOP,
	HS_HEAP,
	HS_HEAP_COLLECTIONS,
	HS_VERSION_SECURITY,

	HS_FLAGS,
	HS_FLAG_COUNT,
	HS_SIZEOF_FLAG,
	HS_FLAG_NAME,
	HS_FLAG_ADDRESS,
	HS_FLAG_TRAITS,

	/* For naming compiled methods. Each version has only some of them. */
	HS_NMETHOD_METHOD,
	HS_NMETHOD_ENTRY_BYTECODE,
	HS_NMETHOD_METADATA,
	HS_NMETHOD_SCOPES,
	HS_NMETHOD_PLACES,
	HS_NMETHOD_DEPENDENCIES,
	HS_NMETHOD_IMMUTABLE,
	HS_NMETHOD_IMMUTABLE_SIZE,
	HS_BLOB_MUTABLE,
	HS_BLOB_RELOCATION_SIZE,
	HS_SIZEOF_PLACE,
	HS_PLACE_OFFSET,
	HS_PLACE_SCOPE,

	/* For the frames that a virtual thread has on the heap */
	HS_KNOWN_CLASSES,
	HS_CLASS_LAYOUT,
	HS_CLASS_POOL,
	HS_CLASS_FIELDS,
	HS_REFERENCE_BASE,
	HS_REFERENCE_SHIFT,

	/* For threads, objects and monitors. Each version has only some of them. */
	HS_THREAD_LIST,
	HS_THREAD_LIST_LENGTH,
	HS_THREAD_LIST_THREADS,
	HS_FIRST_THREAD, /* up to JDK 11, these two are used in place of the three before */
	HS_NEXT_THREAD,
	HS_THREAD_OBJECT,
	HS_THREAD_STACK_BASE,
	HS_THREAD_STACK_SIZE,
	HS_THREAD_ENTERS,
	HS_THREAD_WAITS_IN,
	HS_THREAD_OWNER_ID,
	HS_THREAD_LOCKS,
	HS_LOCKS_TOP,
	HS_LOCKS_BASE,
	HS_MONITOR_OBJECT,
	HS_MONITOR_OWNER,
	HS_MONITOR_STACK_LOCKER,
	HS_CLASS_BASE,
	HS_CLASS_SHIFT,
	HS_CLASS_SUPER,
	HS_CLASS_OLD_FIELDS, /* before JDK 21, these two are used in place of HS_CLASS_FIELDS */
	HS_CLASS_OLD_FIELD_COUNT,
	HS_ITEMS
};

#define HOTSPOT_HEAPS_MAX 8

struct hotspot {
	int memory; /* a descriptor of /proc/PID/mem */
	struct {
		bool found;
		u8 width; /* of a field */
		u64 value; /* an offset, a static field's address, a size or a constant */
	} items[HS_ITEMS];
	u32 release; /* of the JDK, such as 8 or 21; 0 until hotspot_read_heaps() has succeeded */

	u32 nr_heaps;
	struct hotspot_heap {
		u64 low;
		u64 high;
		u64 segmap;
		u32 shift;
	} heaps[HOTSPOT_HEAPS_MAX];
};

/* Returns the address of one of libjvm.so's symbols, or 0. */
typedef u64 hotspot_symbol_fn(void *context, const char *name);

/* Needs only @memory set. An item that this version lacks is simply not found. */
void hotspot_read_tables(struct hotspot *vm, hotspot_symbol_fn *symbol,
			 void *context);

/* The name of an item that unwinding needs and that was not found, or NULL. */
const char *hotspot_lacks(const struct hotspot *vm);

/*
 * Whether the option -XX:+@name is in effect, however it was given. The result is false if this
 * version lacks the option.
 */
bool hotspot_flag(const struct hotspot *vm, const char *name);
bool hotspot_has_flag(const struct hotspot *vm, const char *name);
/* Whether anything has set that option, to either value. */
bool hotspot_flag_was_set(const struct hotspot *vm, const char *name);

bool hotspot_read(const struct hotspot *vm, u64 addr, void *ret, size_t size);
/* These give 0 or "" for what cannot be read. A static field's @object is 0. */
u64 hotspot_number(const struct hotspot *vm, u64 addr, size_t width);
u64 hotspot_field(const struct hotspot *vm, u64 object,
		  enum hotspot_item field);
/* The same, from a copy of @size bytes of the object. */
u64 hotspot_field_in(const struct hotspot *vm, const u8 *copy, size_t size,
		     enum hotspot_item field);
void hotspot_string(const struct hotspot *vm, u64 addr, char *ret, size_t size);

static inline bool hotspot_has(const struct hotspot *vm, enum hotspot_item item)
{
	return vm->items[item].found;
}

static inline u64 hotspot_value(const struct hotspot *vm,
				enum hotspot_item item)
{
	return vm->items[item].value;
}

#endif
