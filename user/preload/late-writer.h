/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_PRELOAD_LATE_WRITER_H
#define JITPROF_PRELOAD_LATE_WRITER_H

/*
 * Bun's jitdump is written by a thread of its own, from a queue that Bun does not empty at exit.
 * Code whose record is lost would get the name of dead code at the same address. So the exit waits
 * a moment for that thread.
 */

/* The calling thread has written to the dump. */
void late_writer_note_thread(void);

#endif /* JITPROF_PRELOAD_LATE_WRITER_H */
