// SPDX-License-Identifier: GPL-2.0-only

#include "base/search.h"
#include "protocol/agent-log.h"
#include "runtime/hotspot/frames/description.h"
#include "runtime/hotspot/frames/sources.h"
#include "runtime/hotspot/vm/heaps.h"

/* The cache is emptied at half of this size, which leaves the other half for one compiled method. */
#define SIZE_MAX_CACHED (32U << 20)

static void destroy_method(void *data)
{
	struct source_method *method = data;

	g_free(method->name);
	g_free(method->file);
	g_array_unref(method->lines);
	g_free(method);
}

void source_methods_init(struct source_methods *methods,
			 const struct hotspot *vm)
{
	*methods = (struct source_methods){
		vm, g_hash_table_new_full(NULL, NULL, NULL, destroy_method)
	};
}

void source_methods_exit(struct source_methods *methods)
{
	g_hash_table_unref(methods->by_pointer);
}

void source_methods_turn_to(struct source_methods *methods,
			    struct witness witness)
{
	methods->witness = witness;
	if (methods->size < SIZE_MAX_CACHED / 2)
		return;
	g_hash_table_remove_all(methods->by_pointer);
	methods->size = 0;
}

/* A freed blob keeps its header for long, so the heap must have the blob too. */
bool witness_is_intact(const struct hotspot *vm, const struct witness *witness)
{
	return hotspot_field(vm, witness->blob, HS_NMETHOD_ID) ==
		       witness->compile_id &&
	       hotspot_field(vm, witness->blob, HS_NMETHOD_METHOD) ==
		       witness->method &&
	       hotspot_blob_is_in_use(vm, witness->blob) &&
	       hotspot_blob_at(vm, witness->blob) == witness->blob;
}

static int compare_lines(const void *a, const void *b)
{
	return COMPARE(((const struct agent_line *)a)->bytecode_index,
		       ((const struct agent_line *)b)->bytecode_index);
}

const struct source_method *source_methods_at(struct source_methods *methods,
					      u64 pointer)
{
	struct source_method *method =
		g_hash_table_lookup(methods->by_pointer,
				    GSIZE_TO_POINTER(pointer));
	struct description now;

	if (method && (!memcmp(&method->witness, &methods->witness,
			       sizeof(method->witness)) ||
		       witness_is_intact(methods->vm, &method->witness))) {
		method->witness = methods->witness;
		return method;
	}
	if (methods->size >= SIZE_MAX_CACHED ||
	    !description_read(methods->vm, pointer, &now))
		return NULL;

	method = g_new(struct source_method, 1);
	*method = (struct source_method){ now.name,
					  description_file(methods->vm, &now),
					  description_lines(methods->vm, &now),
					  methods->witness };
	methods->size += sizeof(*method) + strlen(method->name) +
			 strlen(method->file) +
			 method->lines->len * sizeof(struct agent_line);
	g_array_sort(method->lines, compare_lines);
	g_hash_table_insert(methods->by_pointer, GSIZE_TO_POINTER(pointer),
			    method);
	return method;
}

/* Of several entries for one bytecode, the JVM takes the first there, and the last further on. */
u32 source_method_line(const struct source_method *method, u32 bytecode_index)
{
	const struct agent_line *lines = (const void *)method->lines->data;
	size_t n = COUNT_UP_TO(method->lines->len, i, lines[i].bytecode_index,
			       bytecode_index);

	while (n > 1 && lines[n - 2].bytecode_index == bytecode_index)
		n--;
	return n ? lines[n - 1].line : 0;
}
