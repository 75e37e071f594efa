/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_HANDOVER_SIGNS_H
#define JITPROF_HANDOVER_SIGNS_H

/*
 * What the preloaded library tells the reader of a program that is about to be started. The
 * process maps a nameless file for a moment, and the kernel reports that among its process
 * events. So a sign needs no rights and no shared file, and comes in order.
 */
enum sign {
	/* Why Node is left off */
	SIGN_NODE_DIRECTORY = 1U << 0,
	SIGN_NODE_SNAPSHOT = 1U << 1,
	SIGN_NODE_CODE_CACHE = 1U << 2,
	/* Why CPython is left off */
	SIGN_PYTHON_JIT = 1U << 3,
	SIGN_PYTHON_STACK = 1U << 4,
};

#define SIGNS_NODE \
	(SIGN_NODE_DIRECTORY | SIGN_NODE_SNAPSHOT | SIGN_NODE_CODE_CACHE)
#define SIGNS_PYTHON (SIGN_PYTHON_JIT | SIGN_PYTHON_STACK)

void signs_give(unsigned int signs);
/* Returns the signs that a mapping's path stands for, or 0. */
unsigned int signs_of_path(const char *path);

#endif
