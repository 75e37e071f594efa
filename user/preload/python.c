// SPDX-License-Identifier: MIT
/*
 * With its switch on, CPython uses the C stack for each call of a Python function, so a thread with
 * a small stack would overflow. Any thread of the process may call Python, so all threads get
 * larger stacks. Only the pages that a thread touches cost memory.
 */

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "preload/hook.h"
#include "preload/python.h"
#include "process/exec/environment.h"
#include "runtime/cpython/switch.h"
#include "runtime/report.h"

/* CPython has exported this function since 3.13, the first version that we switch on. */
extern void PyThread_start_joinable_thread(void) __attribute__((weak));

/* Decided at the start, since a program may clear its environment. */
static bool has_switch;
static bool has_python;

/*
 * A @path of NULL means the program and its global libraries. RTLD_DEFAULT would keep CPython
 * loaded for good.
 */
static bool reaches_python(const char *path)
{
	void *library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
	bool found = library &&
		     dlsym(library, "PyThread_start_joinable_thread");

	if (library)
		dlclose(library);
	/* The program must not find our error. */
	dlerror();
	return found;
}

/*
 * A program may load CPython with dlopen(), as PyInstaller's and mod_wsgi do, and may keep its
 * symbols private. @caller is not in CPython if another library wraps open().
 */
static bool is_python_loaded(const void *caller)
{
	Dl_info info;

	return reaches_python(NULL) ||
	       (dladdr(caller, &info) && reaches_python(info.dli_fname));
}

/* The first call fails for the sizes that libc would refuse without this hook. */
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

	if (!has_switch || !is_python_loaded(caller))
		return false;
	make_room();
	if (!has_told_reader)
		report_send(&(struct report){ .is_about_sender = true,
					      .has_runtime = true,
					      .runtime = RUNTIME_CPYTHON });
	has_told_reader = true;
	return true;
}

/* CPython makes the same calls for its trampolines, and exits if a sandbox forbids them. */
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

static u8 find_own_hazard(void)
{
	char path[PATH_MAX] = "";

	if (!may_make_code())
		return PYTHON_SANDBOX;
	if (readlink("/proc/self/exe", path, sizeof(path) - 1) > 0 &&
	    python_uses_jit_by_default(path, environ))
		return PYTHON_USES_JIT;
	return HAZARD_NONE;
}

__attribute__((constructor)) static void decide(void)
{
	struct report report = { .is_about_sender = true };
	int saved = errno;

	has_switch = environ && environment_has(environ, PYTHON_SWITCH_VARIABLE
						"=" PYTHON_SWITCH_VALUE);
	if (!has_switch || !PyThread_start_joinable_thread)
		return;
	report.hazards.of[RUNTIME_CPYTHON] = find_own_hazard();
	if (report.hazards.of[RUNTIME_CPYTHON]) {
		has_switch = false;
		unsetenv(PYTHON_SWITCH_VARIABLE);
		report_send(&report);
	} else {
		make_room();
	}
	errno = saved;
}
