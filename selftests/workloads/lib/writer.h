/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_WORKLOADS_LIB_WRITER_H
#define JITPROF_WORKLOADS_LIB_WRITER_H

#include "base/types.h"

/*
 * Writes ./jit-PID.dump as a runtime does that knows nothing of jitprof. Each
 * load has a line table that gives line 7 of "source.txt". The styles:
 *
 *   write       one write() per field
 *   writev      one writev() per load
 *   fwrite      one fwrite() per field, and never a flush
 *   fputc       the same, byte by byte
 *   unbuffered  fwrite(), with no buffer
 *   fprintf     fwrite(), but names by fprintf(), which no hook sees
 *   batched     a buffer of its own, written at close
 */
void writer_open(const char *style);
void writer_load(const char *name, const void *code, size_t size);
void writer_load_at(const char *name, const void *code, size_t size, u64 time);
void writer_move_last(int to_fd, const void *from, const void *to, size_t size);
void writer_write_filler(void);
void writer_close(void);
int writer_descriptor(void);

#endif /* JITPROF_WORKLOADS_LIB_WRITER_H */
