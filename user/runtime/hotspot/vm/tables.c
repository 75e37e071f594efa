// SPDX-License-Identifier: MIT

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "runtime/hotspot/vm/tables.h"

#define WORD_MAX 96
#define ENTRIES_MAX 10000
/* These bits of a flag's traits say where its value came from, and are 0 for the default. */
#define FLAG_ORIGIN 0xf

#ifdef __aarch64__
#define IS_ARM64 true
#else
#define IS_ARM64 false
#endif

/*
 * "Type::field", "Type" for its size, or a constant. Versions differ, so some items have several
 * names.
 */
static const char *const names[HS_ITEMS][4] = {
	[HS_THREAD_OS] = { "JavaThread::_osthread", "Thread::_osthread" },
	[HS_OS_THREAD_ID] = { "OSThread::_thread_id" },

	[HS_HEAPS] = { "CodeCache::_heaps" },
	[HS_ARRAY_LENGTH] = { "GrowableArrayBase::_len",
			      "GenericGrowableArray::_len" },
	[HS_ARRAY_DATA] = { "GrowableArray<int>::_data" },
	[HS_ONLY_HEAP] = { "CodeCache::_heap" },
	[HS_HEAP_MEMORY] = { "CodeHeap::_memory" },
	[HS_HEAP_SEGMAP] = { "CodeHeap::_segmap" },
	[HS_HEAP_SHIFT] = { "CodeHeap::_log2_segment_size" },
	[HS_SPACE_LOW] = { "VirtualSpace::_low_boundary" },
	[HS_SPACE_HIGH] = { "VirtualSpace::_high_boundary" },
	[HS_SIZEOF_BLOCK] = { "HeapBlock" },
	[HS_BLOCK_USED] = { "HeapBlock::Header::_used" },

	[HS_BLOB_NAME] = { "CodeBlob::_name" },
	[HS_BLOB_SIZE] = { "CodeBlob::_size" },
	[HS_BLOB_FRAME_SIZE] = { "CodeBlob::_frame_size" },
	[HS_BLOB_FRAME_COMPLETE] = { "CodeBlob::_frame_complete_offset" },
	[HS_BLOB_CODE] = { "CodeBlob::_code_begin", "CodeBlob::_code_offset" },
	[HS_BLOB_DATA] = { "CodeBlob::_data_offset" },
	[HS_NMETHOD_LEVEL] = { "nmethod::_comp_level" },
	[HS_NMETHOD_ID] = { "nmethod::_compile_id" },
	[HS_NMETHOD_DEOPT] = { "CompiledMethod::_deopt_handler_begin",
			       "nmethod::_deopt_handler_offset",
			       "nmethod::_deopt_handler_entry_offset",
			       "nmethod::_deoptimize_offset" },
	[HS_NMETHOD_DEOPT_HANDLE] = { "CompiledMethod::_deopt_mh_handler_begin",
				      "nmethod::_deopt_mh_handler_offset",
				      "nmethod::_deoptimize_mh_offset" },
	[HS_NMETHOD_ORIGINAL_PC] = { "nmethod::_orig_pc_offset" },
	[HS_CALL_STUB_RETURN] = { "StubRoutines::_call_stub_return_address" },

	[HS_METHOD_CONST] = { "Method::_constMethod" },
	[HS_SIZEOF_CONST] = { "ConstMethod" },
	[HS_CONST_SIZE] = { "ConstMethod::_constMethod_size" },
	[HS_CONST_POOL] = { "ConstMethod::_constants" },
	[HS_CONST_FLAGS] = { "ConstMethod::_flags",
			     "ConstMethod::_flags._flags" },
	[HS_CONST_CODE_SIZE] = { "ConstMethod::_code_size" },
	[HS_CONST_NAME] = { "ConstMethod::_name_index" },
	[HS_CONST_SIGNATURE] = { "ConstMethod::_signature_index" },
	[HS_CONST_HAS_LINES] = { "ConstMethod::_has_linenumber_table",
				 "ConstMethodFlags::_misc_has_linenumber_table" },
	[HS_SIZEOF_POOL] = { "ConstantPool" },
	[HS_POOL_HOLDER] = { "ConstantPool::_pool_holder" },
	[HS_POOL_SOURCE_FILE] = { "ConstantPool::_source_file_name_index" },
	[HS_CLASS_SOURCE_FILE] = { "InstanceKlass::_source_file_name_index" },
	[HS_METHOD_ENTRY] = { "Method::_i2i_entry" },
	[HS_POOL_CACHE] = { "ConstantPool::_cache" },
	[HS_CLASS_LOADER_DATA] = { "Klass::_class_loader_data" },
	[HS_SIZEOF_LOADER_DATA] = { "ClassLoaderData" },
	[HS_LOADER_OBJECT] = { "ClassLoaderData::_class_loader" },
	[HS_LOADER_IS_FOR_ONE_CLASS] = { "ClassLoaderData::_has_class_mirror_holder",
					 "ClassLoaderData::_is_unsafe_anonymous",
					 "ClassLoaderData::_is_anonymous" },
	[HS_COUNTERS_START] = { "PerfMemory::_start" },
	[HS_COUNTERS_TOP] = { "PerfMemory::_top" },
	[HS_HEAP] = { "Universe::_collectedHeap" },
	[HS_HEAP_COLLECTIONS] = { "CollectedHeap::_total_collections" },
	[HS_CLASS_NAME] = { "Klass::_name" },
	[HS_SYMBOL_LENGTH] = { "Symbol::_length" },
	[HS_SYMBOL_BODY] = { "Symbol::_body", "Symbol::_body[0]" },
	[HS_SLOT_SENDER_SP] = { "frame::interpreter_frame_sender_sp_offset" },
	[HS_SLOT_LAST_SP] = { "frame::interpreter_frame_last_sp_offset" },
	[HS_VERSION] = { "Abstract_VM_Version::_vm_major_version" },
	[HS_VERSION_SECURITY] = { "Abstract_VM_Version::_vm_security_version" },

	[HS_FLAGS] = { "JVMFlag::flags", "Flag::flags" },
	[HS_FLAG_COUNT] = { "JVMFlag::numFlags", "Flag::numFlags" },
	[HS_SIZEOF_FLAG] = { "JVMFlag", "Flag" },
	[HS_FLAG_NAME] = { "JVMFlag::_name", "Flag::_name" },
	[HS_FLAG_ADDRESS] = { "JVMFlag::_addr", "Flag::_addr" },
	[HS_FLAG_TRAITS] = { "JVMFlag::_flags", "Flag::_flags" },

	[HS_NMETHOD_METHOD] = { "nmethod::_method", "CompiledMethod::_method" },
	[HS_NMETHOD_ENTRY_BYTECODE] = { "nmethod::_entry_bci" },
	[HS_NMETHOD_METADATA] = { "nmethod::_metadata_offset" },
	[HS_NMETHOD_SCOPES] = { "nmethod::_scopes_data_offset",
				"CompiledMethod::_scopes_data_begin" },
	[HS_NMETHOD_PLACES] = { "nmethod::_scopes_pcs_offset" },
	[HS_NMETHOD_DEPENDENCIES] = { "nmethod::_dependencies_offset" },
	[HS_NMETHOD_IMMUTABLE] = { "nmethod::_immutable_data" },
	[HS_NMETHOD_IMMUTABLE_SIZE] = { "nmethod::_immutable_data_size" },
	[HS_BLOB_MUTABLE] = { "CodeBlob::_mutable_data" },
	[HS_BLOB_RELOCATION_SIZE] = { "CodeBlob::_relocation_size" },
	[HS_SIZEOF_PLACE] = { "PcDesc" },
	[HS_PLACE_OFFSET] = { "PcDesc::_pc_offset" },
	[HS_PLACE_SCOPE] = { "PcDesc::_scope_decode_offset" },

	[HS_KNOWN_CLASSES] = { "vmClasses::_klasses[static_cast<int>(vmClassID::Object_klass_knum)]" },
	[HS_CLASS_LAYOUT] = { "Klass::_layout_helper" },
	[HS_CLASS_POOL] = { "InstanceKlass::_constants" },
	[HS_CLASS_FIELDS] = { "InstanceKlass::_fieldinfo_stream" },
	[HS_REFERENCE_BASE] = { "CompressedOops::_base",
				"CompressedOops::_narrow_oop._base",
				"Universe::_narrow_oop._base" },
	[HS_REFERENCE_SHIFT] = { "CompressedOops::_shift",
				 "CompressedOops::_narrow_oop._shift",
				 "Universe::_narrow_oop._shift" },

	[HS_THREAD_LIST] = { "ThreadsSMRSupport::_java_thread_list" },
	[HS_THREAD_LIST_LENGTH] = { "ThreadsList::_length" },
	[HS_THREAD_LIST_THREADS] = { "ThreadsList::_threads" },
	[HS_FIRST_THREAD] = { "Threads::_thread_list" },
	[HS_NEXT_THREAD] = { "JavaThread::_next" },
	[HS_THREAD_OBJECT] = { "JavaThread::_threadObj" },
	[HS_THREAD_STACK_BASE] = { "JavaThread::_stack_base",
				   "Thread::_stack_base" },
	[HS_THREAD_STACK_SIZE] = { "JavaThread::_stack_size",
				   "Thread::_stack_size" },
	[HS_THREAD_ENTERS] = { "JavaThread::_current_pending_monitor",
			       "Thread::_current_pending_monitor" },
	[HS_THREAD_WAITS_IN] = { "JavaThread::_current_waiting_monitor",
				 "Thread::_current_waiting_monitor" },
	[HS_THREAD_OWNER_ID] = { "JavaThread::_monitor_owner_id" },
	[HS_THREAD_LOCKS] = { "JavaThread::_lock_stack" },
	[HS_LOCKS_TOP] = { "LockStack::_top" },
	[HS_LOCKS_BASE] = { "LockStack::_base[0]" },
	[HS_MONITOR_OBJECT] = { "ObjectMonitor::_object" },
	[HS_MONITOR_OWNER] = { "ObjectMonitor::_owner" },
	[HS_MONITOR_STACK_LOCKER] = { "ObjectMonitor::_stack_locker" },
	[HS_CLASS_BASE] = { "CompressedKlassPointers::_base",
			    "CompressedKlassPointers::_narrow_klass._base",
			    "Universe::_narrow_klass._base" },
	[HS_CLASS_SHIFT] = { "CompressedKlassPointers::_shift",
			     "CompressedKlassPointers::_narrow_klass._shift",
			     "Universe::_narrow_klass._shift" },
	[HS_CLASS_SUPER] = { "Klass::_super" },
	[HS_CLASS_OLD_FIELDS] = { "InstanceKlass::_fields" },
	[HS_CLASS_OLD_FIELD_COUNT] = { "InstanceKlass::_java_fields_count" },
};

struct reading {
	struct hotspot *vm;
	hotspot_symbol_fn *symbol;
	void *context;
	char types[HS_ITEMS][WORD_MAX]; /* of the fields */
};

struct table {
	u64 entry;
	u64 stride;
	u64 name_offset;
	u32 left;
	char name[WORD_MAX]; /* of @entry */
};

bool hotspot_read(const struct hotspot *vm, u64 addr, void *ret, size_t size)
{
	return pread(vm->memory, ret, size, (off_t)addr) == (ssize_t)size;
}

/* x86-64 and arm64 are both little-endian. */
u64 hotspot_number(const struct hotspot *vm, u64 addr, size_t width)
{
	u64 number = 0;

	return hotspot_read(vm, addr, &number, width) ? number : 0;
}

u64 hotspot_field(const struct hotspot *vm, u64 object, enum hotspot_item field)
{
	if (!hotspot_has(vm, field))
		return 0;
	return hotspot_number(vm, object + hotspot_value(vm, field),
			      vm->items[field].width);
}

u64 hotspot_field_in(const struct hotspot *vm, const u8 *copy, size_t size,
		     enum hotspot_item field)
{
	u64 number = 0, offset = hotspot_value(vm, field);

	if (offset < size && size - offset >= vm->items[field].width)
		memcpy(&number, copy + offset, vm->items[field].width);
	return number;
}

void hotspot_string(const struct hotspot *vm, u64 addr, char *ret, size_t size)
{
	ssize_t got = pread(vm->memory, ret, size - 1, (off_t)addr);

	ret[got > 0 ? got : 0] = '\0';
}

/* Returns the value of the JVM's variable whose name is "gHotSpotVM" + @table + @part. */
static u64 variable(const struct reading *reading, const char *table,
		    const char *part)
{
	char name[WORD_MAX];

	snprintf(name, sizeof(name), "gHotSpotVM%s%s", table, part);
	return hotspot_number(reading->vm,
			      reading->symbol(reading->context, name), 8);
}

static struct table open_table(const struct reading *reading, const char *table,
			       const char *name_offset)
{
	u64 stride = variable(reading, table, "EntryArrayStride");

	return (struct table){ variable(reading, table, "s") - stride, stride,
			       variable(reading, table, name_offset),
			       stride ? ENTRIES_MAX : 0 };
}

static void read_word(const struct hotspot *vm, u64 pointer, char *ret)
{
	hotspot_string(vm, hotspot_number(vm, pointer, 8), ret, WORD_MAX);
}

/* An entry without a name ends a table. */
static bool next_entry(const struct hotspot *vm, struct table *table)
{
	table->entry += table->stride;
	read_word(vm, table->entry + table->name_offset, table->name);
	return table->left-- && *table->name;
}

/* Returns the item of that name, if it is wanted, and marks it as found. */
static int claim(struct hotspot *vm, const char *name)
{
	for (int item = 0; item < HS_ITEMS; item++) {
		for (size_t i = 0; i < ARRAY_SIZE(*names) && names[item][i];
		     i++) {
			if (!strcmp(name, names[item][i])) {
				vm->items[item].found = true;
				return item;
			}
		}
	}
	return -1;
}

static void read_fields(struct reading *reading)
{
	struct table table =
		open_table(reading, "Struct", "EntryTypeNameOffset");
	u64 field = variable(reading, "Struct", "EntryFieldNameOffset");
	u64 type = variable(reading, "Struct", "EntryTypeStringOffset");
	u64 is_static = variable(reading, "Struct", "EntryIsStaticOffset");
	u64 address = variable(reading, "Struct", "EntryAddressOffset");
	u64 offset = variable(reading, "Struct", "EntryOffsetOffset");
	struct hotspot *vm = reading->vm;

	while (next_entry(vm, &table)) {
		char word[WORD_MAX], name[2 * WORD_MAX + 2];
		u64 value_offset;
		int item;

		read_word(vm, table.entry + field, word);
		snprintf(name, sizeof(name), "%s::%s", table.name, word);
		item = claim(vm, name);
		if (item < 0)
			continue;
		value_offset = hotspot_number(vm, table.entry + is_static, 4) ?
				       address :
				       offset;
		vm->items[item].value =
			hotspot_number(vm, table.entry + value_offset, 8);
		vm->items[item].width = sizeof(void *);
		read_word(vm, table.entry + type, reading->types[item]);
	}
}

/* A field whose type is not listed is a pointer. */
static void read_types(const struct reading *reading)
{
	struct table table = open_table(reading, "Type", "EntryTypeNameOffset");
	u64 size_offset = variable(reading, "Type", "EntrySizeOffset");
	struct hotspot *vm = reading->vm;

	while (next_entry(vm, &table)) {
		u64 size = hotspot_number(vm, table.entry + size_offset, 8);
		int item = claim(vm, table.name);

		if (item >= 0)
			vm->items[item].value = size;
		for (item = 0; item < HS_ITEMS && size < 8; item++) {
			if (!strcmp(reading->types[item], table.name))
				vm->items[item].width = size;
		}
	}
}

static void read_constants(const struct reading *reading)
{
	struct table table =
		open_table(reading, "IntConstant", "EntryNameOffset");
	u64 value = variable(reading, "IntConstant", "EntryValueOffset");
	struct hotspot *vm = reading->vm;

	while (next_entry(vm, &table)) {
		int item = claim(vm, table.name);

		if (item >= 0)
			vm->items[item].value =
				(s32)hotspot_number(vm, table.entry + value, 4);
	}
}

/* The tables lack these two slots in JDK 8, and on arm64. No version has moved them. */
static void add_slots(struct hotspot *vm)
{
	vm->items[HS_SLOT_SENDER_SP].found = true;
	vm->items[HS_SLOT_SENDER_SP].value = -1;
	vm->items[HS_SLOT_LAST_SP].found = true;
	vm->items[HS_SLOT_LAST_SP].value = -2;
}

void hotspot_read_tables(struct hotspot *vm, hotspot_symbol_fn *symbol,
			 void *context)
{
	struct reading reading = { vm, symbol, context };

	read_fields(&reading);
	read_types(&reading);
	read_constants(&reading);
	if (IS_ARM64 || hotspot_has(vm, HS_ONLY_HEAP))
		add_slots(vm);
}

const char *hotspot_lacks(const struct hotspot *vm)
{
	int first = hotspot_has(vm, HS_ONLY_HEAP) ? HS_REQUIRED : HS_HEAPS;

	for (int item = first; item < HS_OPTIONAL; item++) {
		if (!hotspot_has(vm, item) && item != HS_ONLY_HEAP)
			return names[item][0];
	}
	return NULL;
}

/* Returns the address of the flag's entry, or 0. */
static u64 find_flag(const struct hotspot *vm, const char *name)
{
	u64 flag = hotspot_field(vm, 0, HS_FLAGS);
	u64 count = hotspot_field(vm, 0, HS_FLAG_COUNT);
	char word[WORD_MAX];

	for (u64 i = 0; flag && i < count && i < ENTRIES_MAX; i++) {
		read_word(vm, flag + hotspot_value(vm, HS_FLAG_NAME), word);
		if (!strcmp(word, name))
			return flag;
		flag += hotspot_value(vm, HS_SIZEOF_FLAG);
	}
	return 0;
}

bool hotspot_flag(const struct hotspot *vm, const char *name)
{
	u64 flag = find_flag(vm, name);

	return flag &&
	       hotspot_number(vm, hotspot_field(vm, flag, HS_FLAG_ADDRESS), 1);
}

bool hotspot_has_flag(const struct hotspot *vm, const char *name)
{
	return find_flag(vm, name);
}

bool hotspot_flag_was_set(const struct hotspot *vm, const char *name)
{
	u64 flag = find_flag(vm, name);

	return flag && hotspot_field(vm, flag, HS_FLAG_TRAITS) & FLAG_ORIGIN;
}
