/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_PROCESS_EXEC_SIGNS_H
#define JITPROF_PROCESS_EXEC_SIGNS_H

/*
 * What the preloaded library tells the reader of a program that is about to be started. The
 * process maps a nameless file for a moment, and the kernel reports that among its process
 * events. So a sign needs no rights and no shared file, and comes in order.
 */
enum sign {
	/* Why any runtime is left off */
	SIGN_FILE_LIMITS = 1U << 0,
	SIGN_NO_TMP = 1U << 1,
	/* Why Node is */
	SIGN_NODE_DIRECTORY = 1U << 2,
	SIGN_NODE_NO_SPOOL = 1U << 3,
	SIGN_NODE_SNAPSHOT = 1U << 4,
	SIGN_NODE_CODE_CACHE = 1U << 5,
	/* Why CPython is */
	SIGN_PYTHON_JIT = 1U << 6,
	SIGN_PYTHON_STACK = 1U << 7,
	SIGN_PYTHON_MEMORY = 1U << 8,
	SIGN_PYTHON_NO_LIBRARY = 1U << 9,
	SIGN_PYTHON_SANDBOX = 1U << 10,
	/* The others are about the process that gives them, and not about what it starts next. */
	SIGN_OF_SELF = 1U << 11,
	/* It has switched on a CPython, which may be linked into a file of any name, as in uWSGI. */
	SIGN_HAS_PYTHON = 1U << 12,
};

/* Those that leave each runtime off. */
#define SIGNS_NODE                                                     \
	(SIGN_FILE_LIMITS | SIGN_NODE_DIRECTORY | SIGN_NODE_NO_SPOOL | \
	 SIGN_NODE_SNAPSHOT | SIGN_NODE_CODE_CACHE)
#define SIGNS_PYTHON                                                       \
	(SIGN_FILE_LIMITS | SIGN_NO_TMP | SIGN_PYTHON_JIT |                \
	 SIGN_PYTHON_STACK | SIGN_PYTHON_MEMORY | SIGN_PYTHON_NO_LIBRARY | \
	 SIGN_PYTHON_SANDBOX)
#define SIGNS_DOTNET SIGN_FILE_LIMITS
#define SIGNS_ERLANG (SIGN_FILE_LIMITS | SIGN_NO_TMP)
#define SIGNS_MONO (SIGN_FILE_LIMITS | SIGN_NO_TMP)

void signs_give(unsigned int signs);
/* Returns the signs that a mapping's path stands for, or 0. */
unsigned int signs_of_path(const char *path);

#endif
