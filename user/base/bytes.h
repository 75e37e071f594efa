/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_BASE_BYTES_H
#define JITPROF_BASE_BYTES_H

#include <glib.h>

#include "base/cursor.h"

/* This is apart from cursor.h, which programs without GLib use too. */
static inline struct cursor cursor_of(GBytes *bytes)
{
	return (struct cursor){ g_bytes_get_data(bytes, NULL),
				g_bytes_get_size(bytes) };
}

#endif
