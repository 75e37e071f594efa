// SPDX-License-Identifier: GPL-2.0-only
/*
 * Ends the reader, with a message, when an allocation fails in any of its libraries.
 *
 * libelf, libdw, Jansson and the demangler report a failed allocation as they report a file without
 * symbols or a name that is not mangled. The reader would go on, and write a profile that lacks
 * names. These libraries have no common hook, so the reader defines the allocation functions, which
 * all libraries then call. The functions leave the work to the C library, or to a preloaded
 * allocator.
 */

#include <dlfcn.h>
#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>

#include "base/fatal.h"

/*
 * A damaged file can claim a section of any size, and must not end a recording. The caller handles
 * the failure of a request that is at least this large.
 */
#define IMPLAUSIBLE_SIZE (1UL << 30)

static struct {
	void *(*malloc)(size_t size);
	void *(*calloc)(size_t count, size_t size);
	void *(*realloc)(void *block, size_t size);
	int (*posix_memalign)(void **block, size_t alignment, size_t size);
} next;

/*
 * The first allocation comes before a second thread exists. Before glibc 2.34, dlsym() itself
 * allocates, and copes with a failure; this function returns false for that allocation.
 */
static bool find_next_allocator(void)
{
	static volatile bool searching;

	if (next.malloc)
		return true;
	if (searching)
		return false;
	searching = true;
	next.calloc = dlsym(RTLD_NEXT, "calloc");
	next.realloc = dlsym(RTLD_NEXT, "realloc");
	next.posix_memalign = dlsym(RTLD_NEXT, "posix_memalign");
	next.malloc = dlsym(RTLD_NEXT, "malloc");
	return true;
}

/* A request for 0 bytes may return NULL without having failed. */
static void *checked(void *block, size_t size)
{
	if (!block && size && size < IMPLAUSIBLE_SIZE)
		fatal_out_of_memory();
	return block;
}

void *malloc(size_t size)
{
	return find_next_allocator() ? checked(next.malloc(size), size) : NULL;
}

void *calloc(size_t count, size_t size)
{
	size_t total;

	if (!find_next_allocator() ||
	    __builtin_mul_overflow(count, size, &total)) {
		errno = ENOMEM;
		return NULL;
	}
	return checked(next.calloc(count, size), total);
}

void *realloc(void *block, size_t size)
{
	return find_next_allocator() ?
		       checked(next.realloc(block, size), size) :
		       NULL;
}

/* Before version 2.76, GLib takes its slices from here, and aborts without logging on failure. */
int posix_memalign(void **block, size_t alignment, size_t size)
{
	int error = find_next_allocator() ?
			    next.posix_memalign(block, alignment, size) :
			    ENOMEM;

	if (error == ENOMEM)
		fatal_out_of_memory();
	return error;
}
