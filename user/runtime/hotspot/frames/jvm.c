// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "journal/record.h"
#include "runtime/hotspot/frames/jvm.h"
#include "symbols/symbols.h"

struct library {
	struct binary binary;
	u64 bias;
};

/* A mapping begins and ends on a page, which may be outside its segment. */
struct jvm_frames *jvm_frames_create(const struct journal_mmap *map,
				     int library,
				     struct journal_writer *journal)
{
	g_autofree char *path = g_strdup_printf("/proc/%u/mem", map->pid);
	struct jvm_frames *jvm = g_new0(struct jvm_frames, 1);

	jvm->vm.memory = open(path, O_RDONLY | O_CLOEXEC);
	jvm->error = jvm->vm.memory < 0 ? errno : 0;
	jvm->library = fcntl(library, F_DUPFD_CLOEXEC, 0);
	jvm->code_size = map->size;
	jvm->probe = map->offset + map->size / 2;
	jvm->probe_addr = map->start + map->size / 2;
	unloading_init(&jvm->unloading, &jvm->vm);
	freeing_init(&jvm->freeing, &jvm->vm);
	blobs_init(&jvm->blobs, &jvm->unloading, &jvm->freeing);
	sightings_init(&jvm->sightings, &jvm->blobs, &jvm->variables, map->pid,
		       journal);
	virtual_threads_init(&jvm->virtual_threads);
	methods_init(&jvm->methods, &jvm->unloading, map->pid, journal);
	return jvm;
}

void jvm_frames_destroy(struct jvm_frames *jvm)
{
	methods_exit(&jvm->methods);
	virtual_threads_exit(&jvm->virtual_threads);
	sightings_exit(&jvm->sightings);
	blobs_exit(&jvm->blobs);
	freeing_exit(&jvm->freeing);
	if (jvm->vm.memory >= 0)
		close(jvm->vm.memory);
	if (jvm->library >= 0)
		close(jvm->library);
	g_free(jvm);
}

static u64 find_symbol(void *context, const char *name)
{
	const struct library *library = context;
	u64 address = symbols_find_export(&library->binary, name);

	return address ? address + library->bias : 0;
}

bool jvm_frames_are_gone(const struct jvm_frames *jvm)
{
	u8 byte;

	return !hotspot_read(&jvm->vm, jvm->probe_addr, &byte, 1);
}

static void find_variables(const struct library *library,
			   struct variables *variables)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(library->binary.elf, i, &segment); i++) {
		u64 start = ALIGN8(segment.p_vaddr + segment.p_filesz);

		if (segment.p_type != PT_LOAD ||
		    start >= segment.p_vaddr + segment.p_memsz)
			continue;
		variables->start = library->bias + start;
		variables->size = segment.p_vaddr + segment.p_memsz - start;
	}
}

/* Returns NULL, or the reason why the JVM cannot be unwound, to be freed with g_free(). */
static char *read_tables(struct jvm_frames *jvm)
{
	struct library library;
	const char *lacked;

	if (jvm->error == EACCES || jvm->error == EPERM)
		return g_strdup("we may not read its memory; use sudo");
	binary_open(&library.binary, jvm->library);
	library.bias =
		jvm->probe_addr - binary_address(&library.binary, jvm->probe);
	hotspot_read_tables(&jvm->vm, find_symbol, &library);
	find_variables(&library, &jvm->variables);
	binary_close(&library.binary);

	lacked = hotspot_lacks(&jvm->vm);
	jvm->is_usable = !lacked;
	if (jvm->is_usable)
		return NULL;
	if (jvm_frames_are_gone(jvm))
		return g_strdup("it ended before we could read it");
	return g_strdup_printf(
		"it is no HotSpot that we know, as its tables lack %s", lacked);
}

static void try_tables(struct jvm_frames *jvm, u64 time)
{
	g_autofree char *why = read_tables(jvm);

	jvm->tried = true;
	jvm->has_failed = why || !hotspot_has(&jvm->vm, HS_NMETHOD_METHOD);
	jvm->reader.is_unreadable = why &&
				    (jvm_frames_are_gone(jvm) ||
				     hotspot_has(&jvm->vm, HS_BLOB_NAME));
	if (why)
		journal_remark(jvm->methods.journal, time,
			       "JVM %u was unwound by frame pointers: %s",
			       jvm->methods.pid, why);
}

/* The call stub and the code heaps exist before any Java code runs. */
static void begin(struct jvm_frames *jvm)
{
	struct jvm_counters counters = jvm_counters_find(&jvm->vm);

	jvm->call_stub_return = hotspot_field(&jvm->vm, 0, HS_CALL_STUB_RETURN);
	hotspot_read_heaps(&jvm->vm);
	unloading_begin(&jvm->unloading, &counters, &jvm->early);
	freeing_begin(&jvm->freeing, jvm->methods.pid, &counters, &jvm->early);
	sightings_begin(&jvm->sightings);
}

void jvm_frames_prepare(struct jvm_frames *jvm, u64 time)
{
	if (!jvm->tried)
		try_tables(jvm, time);
	if (jvm->is_usable && !jvm->call_stub_return)
		begin(jvm);
}

bool jvm_frames_have(struct jvm_frames *jvm, u64 addr, u64 time)
{
	jvm_frames_prepare(jvm, time);
	jvm->methods.time = time;
	jvm->blobs.time = time;
	return hotspot_heap_at(&jvm->vm, addr);
}
