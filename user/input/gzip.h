/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_INPUT_GZIP_H
#define JITPROF_INPUT_GZIP_H

/* Unpacks an input that is compressed with gzip. The input may have several members. */

#include <glib.h>

#include "base/types.h"

bool gzip_has_magic(GBytes *bytes);
/* Returns up to @size bytes from the start of the contents. Damage only makes the result shorter. */
GBytes *gzip_peek(GBytes *packed, size_t size);
/* Returns the contents, or NULL after fail(). Contents of over @size_max bytes take no memory. */
GBytes *gzip_unpack(GBytes *packed, const char *path, u64 size_max);

#endif
