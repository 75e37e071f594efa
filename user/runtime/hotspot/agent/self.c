// SPDX-License-Identifier: MIT
/* Reads the JVM's internal structures from within the JVM's process. */

#include <dlfcn.h>
#include <fcntl.h>

#include "runtime/hotspot/agent/agent.h"
#include "runtime/hotspot/vm/heaps.h"

/* Set up before any callback runs, and constant from then on. */
static struct hotspot self = { .memory = -1 };
static bool describes_always, describes_never;

static u64 find_symbol(void *library, const char *name)
{
	return (uintptr_t)dlsym(library, name);
}

void self_open(void)
{
	void *library = self.memory < 0 ?
				dlopen("libjvm.so", RTLD_LAZY | RTLD_NOLOAD) :
				NULL;

	if (!library)
		return;
	self.memory = open("/proc/self/mem", O_RDONLY | O_CLOEXEC);
	hotspot_read_tables(&self, find_symbol, library);
	hotspot_read_heaps(&self);
	describes_always = hotspot_flag(&self, "DebugNonSafepoints");
	describes_never = !describes_always &&
			  hotspot_flag_was_set(&self, "DebugNonSafepoints");
	dlclose(library);
}

const struct hotspot *self_tables(void)
{
	return &self;
}

u64 self_blob_at(const void *code)
{
	return hotspot_blob_at(&self, (uintptr_t)code);
}

/* If nobody has set its option, HotSpot describes all of a method while an agent listens. */
bool self_describes_all_code(bool is_from_before_agent)
{
	return describes_always || (!describes_never && !is_from_before_agent);
}

u64 self_level_of(u64 blob)
{
	return hotspot_field(&self, blob, HS_NMETHOD_LEVEL);
}

jint self_size_of(u64 blob, const void *code, jint size)
{
	uintptr_t start = (uintptr_t)code;
	u64 end = blob ? hotspot_blob_code_end(&self, blob) : 0;

	return end > start + size ? (jint)(end - start) : size;
}
