// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>

#include "base/library.h"

char *library_path(const char *name)
{
	g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
	g_autofree char *dir = g_path_get_dirname(self ?: "/");

	return g_build_filename(dir, name, NULL);
}
