/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_LAUNCH_INHERITED_H
#define JITPROF_LAUNCH_INHERITED_H

/*
 * When the command closes a pipe, the process at the other end must see that. So once the command
 * has been forked, the reader closes its own copies of the descriptors that both have inherited.
 */

/* Points the standard input and output at /dev/null. */
void inherited_close_streams(void);
/*
 * Closes the other inherited pipes and sockets. A file stays open, as the reader may have inherited
 * a lock on the file.
 */
void inherited_close_pipes(void);

#endif
