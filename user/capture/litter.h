/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CAPTURE_LITTER_H
#define JITPROF_CAPTURE_LITTER_H

#include "capture/processes.h"

/*
 * The files that a runtime leaves behind because we switched it on. They are
 * removed when it, or the recording, ends. Those that the user asked for stay.
 */

void litter_note_image(struct process *process, const char *path,
		       char **command);
void litter_note_python(struct process *process, char **command);
void litter_note_dump(struct process *process, int fd, char **command);
bool litter_includes(const struct process *process, const char *path);
/* Call the first when @process has a new file; see launch/ledger.h. */
void litter_list(struct process *process, int ledger);
void litter_remove(const struct process *process, int ledger);

#endif
