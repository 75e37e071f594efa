// SPDX-License-Identifier: MIT
/*
 * HotSpot reports an unload late, when the code's memory may be in use again. Samples of the new
 * code would then be credited to the old method. So after each unload the agent looks at the
 * method's memory. The load of any code that is found there gets a flag, which says that the code
 * has overtaken the unload.
 */

#include <pthread.h>
#include <search.h>
#include <stdlib.h>

#include "runtime/hotspot/agent/agent.h"
#include "runtime/hotspot/agent/session.h"
#include "runtime/hotspot/vm/heaps.h"

struct code_range {
	uintptr_t start;
	uintptr_t end;
	u64 blob;
	u64 compile_id;
};

/* The mutex guards both tsearch() trees. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static void *loaded; /* the methods that have been announced */
/* The code that has overtaken an unload; only @start is set, to the blob's address */
static void *overtakers;

static int compare_starts(const void *left, const void *right)
{
	const struct code_range *a = left, *b = right;

	return (a->start > b->start) - (a->start < b->start);
}

/* Returns the entry, for the caller to free; or NULL. */
static struct code_range *take(void **tree, uintptr_t start)
{
	struct code_range key = { start }, **node, *found;

	pthread_mutex_lock(&mutex);
	node = tfind(&key, tree, compare_starts);
	found = node ? *node : NULL;
	tdelete(&key, tree, compare_starts);
	pthread_mutex_unlock(&mutex);
	return found;
}

static void put(void **tree, struct code_range entry)
{
	struct code_range *copy = malloc(sizeof(*copy)), **node;

	if (!copy)
		return;
	*copy = entry;
	pthread_mutex_lock(&mutex);
	node = tsearch(copy, tree, compare_starts);
	if (node && *node != copy)
		**node = entry;
	if (!node || *node != copy)
		free(copy);
	pthread_mutex_unlock(&mutex);
}

void overtaking_note_method(u64 blob, const void *start, jint size)
{
	const struct hotspot *vm = self_tables();

	put(&loaded, (struct code_range){
			     (uintptr_t)start, (uintptr_t)start + size, blob,
			     hotspot_field(vm, blob, HS_NMETHOD_ID) });
}

void overtaking_note_unload(const void *start)
{
	const struct hotspot *vm = self_tables();
	struct code_range *old = take(&loaded, (uintptr_t)start);
	u64 blob;

	if (!old)
		return;
	blob = hotspot_blob_at(vm, old->start) ?:
		       hotspot_blob_after(vm, old->start, old->end);
	for (; blob;
	     blob = hotspot_blob_after(vm,
				       blob > old->start ? blob : old->start,
				       old->end)) {
		if (hotspot_blob_is_in_use(vm, blob) &&
		    (blob != old->blob ||
		     hotspot_field(vm, blob, HS_NMETHOD_ID) != old->compile_id))
			put(&overtakers, (struct code_range){ blob });
	}
	free(old);
}

u32 overtaking_flags(u64 blob)
{
	struct code_range *found = take(&overtakers, blob);
	u32 flags = found ? JITPROF_CODE_OVERTOOK : 0;

	free(found);
	return flags;
}

void overtaking_forget(void)
{
	pthread_mutex_lock(&mutex);
	tdestroy(loaded, free);
	tdestroy(overtakers, free);
	loaded = NULL;
	overtakers = NULL;
	pthread_mutex_unlock(&mutex);
}
