/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_DOTNET_HELPER_HELPER_H
#define JITPROF_RUNTIME_DOTNET_HELPER_HELPER_H

/*
 * The helper is a process that holds the sessions with one .NET process, on the reader's behalf.
 *
 * The runtime writes to a session's socket while it holds a lock that the program needs, as when
 * the program exits. So someone must go on reading while the reader is stopped or busy. And the
 * runtime notices a closed socket only at its next event, so someone must outlive a reader that is
 * killed, and stop the sessions.
 */

#define DOTNET_HELPER "jitprof-dotnet"

/*
 * A socket. The helper sends a byte once the runtime tells it of all changes. When the reader's end
 * is closed or shut down, the helper takes the last events, stops its sessions and exits.
 */
#define HELPER_CONTROL_FD 0
/* A file in memory, to which the helper appends records for the journal. */
#define HELPER_SPOOL_FD 1

/* The notes on a process whose code goes unnamed. They take the pid, and the cause with its cure. */
#define NOTE_NO_REPORTS ".NET %u did not report its code: %s"
#define NOTE_REPORTS_END ".NET %u stopped reporting its code: %s"

/* The same for a process whose jitdump names its code */
#define NOTE_NO_LINES ".NET %u gave no lines, or not all: %s"

/* A collection or a pause is in the spool about this long after its end. */
#define HELPER_EVENT_DELAY (300 * NSEC_PER_MSEC)

/* The helper's argument is the pid, followed by any of these. */
#define HELPER_WITH_COMPILER ",jit"
#define HELPER_WITH_ALLOCATIONS ",alloc"
#define HELPER_WITH_LOCKS ",lock"
#define HELPER_FOR_LINES ",lines" /* the code needs no names */

int dotnet_helper_main(const char *argument);

#endif /* JITPROF_RUNTIME_DOTNET_HELPER_HELPER_H */
