/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_BASE_FATAL_H
#define JITPROF_BASE_FATAL_H

/*
 * Handles the two faults that end the reader at once: memory runs out, or a mapped input is cut
 * short.
 */
void fatal_faults_catch(void);

/*
 * Says that memory has run out, removes unfinished files, and ends the reader. cli/allocator.c calls
 * this function when malloc() fails, so code that only the reader runs need not check for that.
 */
__attribute__((noreturn)) void fatal_out_of_memory(void);

/* Sets the text that follows "ran out of memory" if memory runs out from now on. */
__attribute__((format(printf, 1, 2))) void fatal_explain_memory(
	const char *format, ...);

#endif
