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

/* Returns true if *@fd is the answer to opening @path, which the code at @caller asks for. */
bool python_dump_open(const char *path, int flags, unsigned int mode,
		      const void *caller, int *fd);
/* The dump's descriptor if that is from @first to @last, and otherwise -1. */
int python_dump_among(unsigned int first, unsigned int last);
/* The program is about to make @fd a copy of another descriptor. */
void python_dump_give_way(int fd);

/* CPython writes to @file, whose descriptor is @fd; and closes such a file. */
void python_dump_written(FILE *file, int fd);
void python_dump_closed(int fd);

#endif
