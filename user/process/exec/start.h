/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_PROCESS_EXEC_START_H
#define JITPROF_PROCESS_EXEC_START_H

#include "process/exec/program.h"

/*
 * Describes a program that is about to be started, and searches its arguments and its script
 * for clues about what the program will do.
 */
struct start {
	const char *path; /* or NULL, if there is no such file */
	char *const *argv;
	char *const *envp;
	struct program program;
	bool has_library;
};

/*
 * Whether one of @words, which end with a NULL, is a whole word in the arguments, or near the
 * beginning of the program's script or of a text file among its first arguments. An argument
 * may name the file without one of @endings, which also end with a NULL; or @endings may be NULL.
 */
bool start_mentions(const struct start *start, const char *const *words,
		    const char *const *endings);
bool start_may_drop_rights(const struct start *start);
/* Whether preloading our library into the program is useful and safe. */
bool start_takes_library(const struct start *start);

#endif
