/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_LIB_DUMP_H
#define JITPROF_LIB_DUMP_H

#include "base/code.h"

/*
 * Announces code in a jitdump, where the module is not used. The caller serializes all calls,
 * and the clock is read inside the calls, so the file is sorted.
 */
struct dump;

/* If @dir is NULL, the environment chooses the directory. */
int dump_create(const char *dir, struct dump **ret);
void dump_destroy(struct dump *dump);

bool dump_is_open(const struct dump *dump);
const char *dump_path(const struct dump *dump);
int dump_load(struct dump *dump, const struct code *code);
int dump_move(struct dump *dump, u64 from, u64 to);
int dump_unload(struct dump *dump, u64 addr);

#endif /* JITPROF_LIB_DUMP_H */
