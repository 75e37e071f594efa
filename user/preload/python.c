// SPDX-License-Identifier: MIT
/*
 * Switched on, CPython uses the C stack for each call of a Python function, which it otherwise
 * does not. So a thread with a small stack would overflow it. Such threads get more, of which
 * only the pages that they touch cost memory.
 */

#include <pthread.h>
#include <unistd.h>

#include "handover/environment.h"
#include "handover/hazards.h"
#include "preload/hook.h"

extern void PyThread_start_joinable_thread(void) __attribute__((weak));

/* That function has been exported since 3.13, the first version that we switch on. */
static bool is_switched_python(void)
{
	return PyThread_start_joinable_thread && environ &&
	       environment_has(environ,
			       PYTHON_SWITCH_VARIABLE "=" PYTHON_SWITCH_VALUE);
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

	if (!err && size < PYTHON_STACK_NEEDED && is_switched_python() &&
	    is_in_python(__builtin_return_address(0)))
		NEXT(pthread_attr_setstacksize)
	(attributes, PYTHON_STACK_NEEDED);
	return err;
}

/* Under "ulimit -s unlimited", a thread's default is only 2 MiB. */
__attribute__((constructor)) static void raise_default(void)
{
	pthread_attr_t attributes;
	size_t size;

	if (!is_switched_python() || pthread_getattr_default_np(&attributes))
		return;
	if (!pthread_attr_getstacksize(&attributes, &size) &&
	    size < PYTHON_STACK_NEEDED &&
	    !NEXT(pthread_attr_setstacksize)(&attributes, PYTHON_STACK_NEEDED))
		pthread_setattr_default_np(&attributes);
	pthread_attr_destroy(&attributes);
}
