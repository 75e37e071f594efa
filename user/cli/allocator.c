// SPDX-License-Identifier: GPL-2.0-only
/*
 * Ends the reader, with a message, when an allocation fails in any of its libraries.
 *
 * libelf, libdw, Jansson and the demangler report a failed allocation as they report a file without
 * symbols or a name that is not mangled. The reader would go on, and write a profile that lacks
 * names. These libraries have no common hook, so the reader defines the allocation functions, which
 * all libraries then call. The functions leave the work to the next definition, usually glibc's.
 */

#include <dlfcn.h>
#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/fatal.h"

#define LARGE_SECTION (16UL << 20)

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

/*
 * libelf allocates whatever size a file claims for a section. One damaged or very large file must
 * not end a recording, so the reader warns and goes on without such a section.
 */
static bool skips_large_section(size_t size, const void *caller)
{
	static bool has_warned;
	Dl_info library;

	if (size < LARGE_SECTION || !dladdr(caller, &library) ||
	    !strstr(library.dli_fname, "/libelf"))
		return false;
	if (!has_warned)
		warning_print(
			"a program or library has a section of %zu MiB that does not fit in memory, so NAMES, lines or callers may be MISSING. The file is damaged, or the reader needs more memory.",
			size >> 20);
	has_warned = true;
	return true;
}

/* A request for 0 bytes may return NULL without having failed. */
static void *checked(void *block, size_t size, const void *caller)
{
	if (!block && size && !skips_large_section(size, caller))
		fatal_out_of_memory();
	return block;
}

void *malloc(size_t size)
{
	if (!find_next_allocator())
		return NULL;
	return checked(next.malloc(size), size, __builtin_return_address(0));
}

void *calloc(size_t count, size_t size)
{
	size_t total;

	if (!find_next_allocator())
		return NULL;
	if (__builtin_mul_overflow(count, size, &total))
		total = SIZE_MAX;
	return checked(next.calloc(count, size), total,
		       __builtin_return_address(0));
}

void *realloc(void *block, size_t size)
{
	if (!find_next_allocator())
		return NULL;
	return checked(next.realloc(block, size), size,
		       __builtin_return_address(0));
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
