/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SERIES_CLOSING_H
#define JITPROF_SERIES_CLOSING_H

#include "name/recording.h"

/* What closing does to a recording's directory, in a series or alone. @files is of RECORDED_*. */

bool closing_is_lean(u32 files);
/* Returns the NAMING_* flags that suit @files alone, where the journal stays as it is. */
u32 closing_naming_of_files(u32 files);
/* Returns the NAMING_* flags with which to open the recording for closing_write(). */
u32 closing_naming(u32 files);
/* Opens and names the recording in @dir, and reads the source maps of @owners. */
int closing_open(struct recording *recording, const struct folder *dir,
		 u32 naming, struct script_owners *owners);
/*
 * Adds what the source maps say to the journal, makes that lean if it is to be, and writes the files as
 * recorded_write() does.
 */
int closing_write(const struct recording *recording, u32 files,
		  const struct folder *dir, const char *final_dir,
		  GPtrArray *names, void (*tell)(const char *name));

#endif
