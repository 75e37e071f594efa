/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_OUTPUT_RECORDED_H
#define JITPROF_OUTPUT_RECORDED_H

#include "base/folder.h"
#include "profile/profile.h"

/* The files that a recording gets beside its journal, and the list in which --write names them. */

/* A set of these is the choice of files. They are written in this order. */
enum recorded {
	RECORDED_FLAMEGRAPH = 1 << 0,
	RECORDED_JFR = 1 << 1,
	RECORDED_PERF = 1 << 2,
	RECORDED_PPROF = 1 << 3,
	RECORDED_OTLP = 1 << 4,
	RECORDED_JITDUMP = 1 << 5,
};

#define RECORDED_DEFAULT \
	(RECORDED_FLAMEGRAPH | RECORDED_JFR | RECORDED_PERF | RECORDED_JITDUMP)

/* Reads a list such as "flamegraph,jfr" or "none" into the set @ret, or calls fail(). */
int recorded_parse(const char *list, u32 *ret);
/* Whether a file of the set @chosen is made from the profile's address map. */
bool recorded_needs_addresses(u32 chosen);

/*
 * Writes the files of the set @chosen, and adds their names to @names. perf.data refers to other
 * files by path, so @final_dir gives the path that @dir will have in the end. @tell, unless it is
 * NULL, is called before each file is written.
 */
int recorded_write(u32 chosen, const struct profile *profile,
		   const struct folder *dir, const char *final_dir,
		   GPtrArray *names, void (*tell)(const char *name));
/* Whether recorded_write() can write a file of this name. */
bool recorded_has_file(const char *name);

#endif /* JITPROF_OUTPUT_RECORDED_H */
