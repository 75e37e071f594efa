/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_INPUT_UNSUPPORTED_H
#define JITPROF_INPUT_UNSUPPORTED_H

/*
 * Recognises well-known kinds of files and directories that are no input, so that a
 * refusal can tell the user what they have named.
 */

#include "base/folder.h"

struct unsupported {
	const char *name; /* continues "PATH is " */
	const char *advice; /* what to do with such a file, or NULL */
};

/* Returns NULL if the kind is not a well-known one. */
const struct unsupported *unsupported_file(GBytes *bytes);
/* For a directory that no format recognises. Never returns NULL. */
const struct unsupported *unsupported_directory(const struct folder *dir);

#endif /* JITPROF_INPUT_UNSUPPORTED_H */
