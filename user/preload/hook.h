/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_PRELOAD_HOOK_H
#define JITPROF_PRELOAD_HOOK_H

#include <dlfcn.h>

/* Macros for interposing on libc's functions. */

/* Begins the definition of the function @name, which never calls libc's version. */
#define REPLACEMENT(type, name, ...)                  \
	__attribute__((visibility("default")))        \
	type hook_##name(__VA_ARGS__) __asm__(#name); \
	type hook_##name(__VA_ARGS__)

/*
 * Begins the definition of the function @name, in which NEXT(@name) is libc's version. A
 * constructor looks that version up, as a signal handler could not. NEXT() looks it up too if need
 * be, since another library's constructor may call the hook first.
 */
#define HOOK(type, name, ...)                                      \
	__attribute__((visibility("default")))                     \
	type hook_##name(__VA_ARGS__) __asm__(#name);              \
	static typeof(hook_##name) *next_##name;                   \
	__attribute__((constructor)) static void find_##name(void) \
	{                                                          \
		next_##name = dlsym(RTLD_NEXT, #name);             \
	}                                                          \
	type hook_##name(__VA_ARGS__)

#define NEXT(name) (next_##name ?: (find_##name(), next_##name))

extern const char *gnu_get_libc_version(void) __attribute__((weak));

/* Returns the program's arguments, given a constructor's second parameter. Only glibc passes them. */
static inline char *const *constructors_arguments(char *const *argv)
{
	static char *const none[] = { NULL };

	return gnu_get_libc_version ? argv : none;
}

#endif
