// SPDX-License-Identifier: MIT
/*
 * Switched on, CPython uses the C stack for each call of a Python function, which it otherwise
 * does not. So a thread with a small stack would overflow it. Such threads get more, of which
 * only the pages that they touch cost memory.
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

extern void PyThread_start_joinable_thread(void) __attribute__((weak));

/* Decided at the start, since a program may clear its environment. */
static bool is_switched_python;

bool python_is_switched_on(void)
{
	return is_switched_python;
}

static bool is_in_python(const void *caller)
{
	Dl_info theirs, pythons;

	return dladdr(caller, &theirs) &&
	       dladdr(PyThread_start_joinable_thread, &pythons) &&
	       theirs.dli_fbase == pythons.dli_fbase;
}

/* The first call refuses the sizes that it would refuse without us. */
HOOK(int, pthread_attr_setstacksize, pthread_attr_t *attributes, size_t size)
{
	int err = NEXT(pthread_attr_setstacksize)(attributes, size);

	if (!err && size < PYTHON_STACK_NEEDED && is_switched_python &&
	    is_in_python(__builtin_return_address(0)))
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

/* That function has been exported since 3.13, the first version that we switch on. */
__attribute__((constructor)) static void decide(void)
{
	is_switched_python = PyThread_start_joinable_thread && environ &&
			     environment_has(environ, PYTHON_SWITCH_VARIABLE
					     "=" PYTHON_SWITCH_VALUE);
	if (is_switched_python && !may_make_code()) {
		is_switched_python = false;
		unsetenv(PYTHON_SWITCH_VARIABLE);
		signs_give(SIGN_PYTHON_SANDBOX | SIGN_OF_SELF);
	}
	if (is_switched_python)
		raise_default();
}
