/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_PROCESS_EXEC_SETTINGS_H
#define JITPROF_PROCESS_EXEC_SETTINGS_H

#include <limits.h>

#include "base/types.h"

/*
 * The settings that jitprof-read has added to its command's environment, each as NAME=VALUE.
 * One more variable lists all the settings, so that the preloaded library can remove or restore
 * them.
 */
#define SETTINGS_VARIABLE "JITPROF_SETTINGS"
#define SETTINGS_SEPARATOR "\x1f"
#define SETTINGS_MAX 32
#define SETTINGS_SIZE_MAX (8 * PATH_MAX)

/* The reader's pid, a colon, and the inode of its pid namespace. */
#define READER_VARIABLE "JITPROF_READER"
/* A directory with copies of our libraries, if some users may not read the originals. */
#define SPARE_LIBRARIES_VARIABLE "JITPROF_SPARE_LIBRARIES"
#define PRELOAD_LIBRARY "libjitprof-preload.so"

/* Call it once, with the value of SETTINGS_VARIABLE, which may be NULL. */
void settings_init(const char *list);

/* Returns all the settings, followed by a NULL. */
char *const *settings_all(void);
/* Returns our setting of a variable, or NULL. */
const char *settings_find(const char *name);
/* Returns the setting of LD_PRELOAD that names the spare library, or NULL. */
const char *settings_spare_library(void);

/* Also returns false if there is no way to tell, as in some containers. */
bool recording_is_over(void);

#endif
