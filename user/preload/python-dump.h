/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_PRELOAD_PYTHON_DUMP_H
#define JITPROF_PRELOAD_PYTHON_DUMP_H

#include <stdbool.h>
#include <stdio.h>

/*
 * A Python program does not know that CPython has a jitdump open for us. A daemon closes all
 * descriptors, and CPython would go on writing into whichever file gets the number next. So the
 * dump gets a high number, which the program cannot close.
 */

/*
 * Returns true if the code at @caller is opening CPython's dump at @path. *@fd is then the result
 * for the program.
 */
bool python_dump_open(const char *path, int flags, unsigned int mode,
		      const void *caller, int *fd);
/* Returns the dump's descriptor if it is in the range from @first to @last, and otherwise -1. */
int python_dump_among(unsigned int first, unsigned int last);
/*
 * The program is about to make @fd a copy of another descriptor. If @fd is the dump's, the dump
 * moves to a new number.
 */
void python_dump_give_way(int fd);

/*
 * The hooks call these functions when the program writes to a stdio file with the descriptor @fd,
 * and when it closes such a file.
 */
void python_dump_written(FILE *file, int fd);
void python_dump_closed(int fd);

#endif
