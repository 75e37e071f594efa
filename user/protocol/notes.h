/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_PROTOCOL_NOTES_H
#define JITPROF_PROTOCOL_NOTES_H

#include "base/code.h"

/*
 * Encodes and decodes notes, the module's format for the facts about code beyond its name and
 * bytes: lines, unwind data, inlined frames and their columns, tier and flags.
 */

size_t notes_size(const struct code *code);
void notes_write(const struct code *code, void *notes);
int notes_read(struct code *code, const void *notes, size_t size);

#endif /* JITPROF_PROTOCOL_NOTES_H */
