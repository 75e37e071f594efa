/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CAPTURE_CODEFILES_BYPRODUCTS_H
#define JITPROF_CAPTURE_CODEFILES_BYPRODUCTS_H

#include "process/processes.h"

/*
 * The files that a runtime leaves behind because we switched it on. They are
 * removed when it, or the recording, ends. Those that the user asked for stay.
 */

void litter_note_image(struct process *process, const char *path,
		       char **command);
void litter_note_python(struct process *process, char **command);
void litter_note_dump(struct process *process, int fd, char **command);
bool byproducts_include(const struct process *process, const char *path);
/* Call the first when @process has a new file; see process/ledger.h. */
void byproducts_list(struct process *process, int ledger);
void byproducts_remove(const struct process *process, int ledger);

#endif
