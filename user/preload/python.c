// SPDX-License-Identifier: MIT
/*
 * Switched on, CPython uses the C stack for each call of a Python function, which it otherwise
 * does not. So a thread with a small stack would overflow it. Any thread of the process may call
 * Python, so all get more, of which only the pages that they touch cost memory.
 */

#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "handover/environment.h"
#include "handover/hazards.h"
#include "handover/signs.h"
#include "preload/hook.h"
#include "preload/python.h"

/* CPython has exported this function since 3.13, the first version that we switch on. */
extern void PyThread_start_joinable_thread(void) __attribute__((weak));

/* Decided at the start, since a program may clear its environment. */
static bool has_switch;
static bool has_python;

static const void *base_of(const void *code)
{
	Dl_info info;

	return code && dladdr(code, &info) ? info.dli_fbase : NULL;
}

/* A program may load CPython with dlopen(), as PyInstaller's and mod_wsgi do. */
static const void *find_python(const void *caller)
{
	const void *function = PyThread_start_joinable_thread;
	Dl_info info;
	void *library;

	if (function || !dladdr(caller, &info))
		return base_of(function);
	library = dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
	if (library) {
		function = dlsym(library, "PyThread_start_joinable_thread");
		dlclose(library);
	}
	/* The program must not find our error. */
	dlerror();
	return base_of(function);
}

/* The first call refuses the sizes that it would refuse without us. */
HOOK(int, pthread_attr_setstacksize, pthread_attr_t *attributes, size_t size)
{
	int err = NEXT(pthread_attr_setstacksize)(attributes, size);

	if (!err && size < PYTHON_STACK_NEEDED && has_python)
		NEXT(pthread_attr_setstacksize)
	(attributes, PYTHON_STACK_NEEDED);
	return err;
}

/* Under "ulimit -s unlimited", a thread's default is only 2 MiB. */
static void raise_default(void)
{
	pthread_attr_t attributes;
	size_t size;

	if (pthread_getattr_default_np(&attributes))
		return;
	if (!pthread_attr_getstacksize(&attributes, &size) &&
	    size < PYTHON_STACK_NEEDED &&
	    !NEXT(pthread_attr_setstacksize)(&attributes, PYTHON_STACK_NEEDED))
		pthread_setattr_default_np(&attributes);
	pthread_attr_destroy(&attributes);
}

static void make_room(void)
{
	has_python = true;
	raise_default();
}

bool python_opens_dump(const void *caller)
{
	static bool has_told_reader;
	const void *base = has_switch ? find_python(caller) : NULL;

	if (!base || base != base_of(caller))
		return false;
	make_room();
	if (!has_told_reader)
		signs_give(SIGN_HAS_PYTHON | SIGN_OF_SELF);
	has_told_reader = true;
	return true;
}

/* CPython does just this for its trampolines, and exits if a sandbox forbids it. */
static bool may_make_code(void)
{
	void *page = mmap(NULL, 1, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	bool may = page != MAP_FAILED &&
		   !mprotect(page, 1, PROT_READ | PROT_EXEC);

	if (page != MAP_FAILED)
		munmap(page, 1);
	return may;
}

__attribute__((constructor)) static void decide(void)
{
	has_switch = environ && environment_has(environ, PYTHON_SWITCH_VARIABLE
						"=" PYTHON_SWITCH_VALUE);
	if (!has_switch || !PyThread_start_joinable_thread)
		return;
	if (may_make_code()) {
		make_room();
	} else {
		has_switch = false;
		unsetenv(PYTHON_SWITCH_VARIABLE);
		signs_give(SIGN_PYTHON_SANDBOX | SIGN_OF_SELF);
	}
}
