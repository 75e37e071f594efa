/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_FORMAT_SOURCE_MAP_URL_H
#define JITPROF_FORMAT_SOURCE_MAP_URL_H

#include "format/source-map/text.h"

/*
 * The URLs that lead from a script to its map, and from the map to its sources. Nothing here touches
 * a file or a network. Free the strings that are returned with g_free().
 */

#define SOURCE_MAP_KEYWORD "sourceMappingURL="

/*
 * Returns the URL in the last "//# sourceMappingURL=" comment, or NULL. The comment counts only if
 * no code follows it, since a bundle may still have the comments of the scripts that it was made of.
 */
char *url_of_map(const struct script_text *script);
/* Returns the value of the script's "//# debugId=" comment, or NULL. */
char *url_debug_id(const struct script_text *script);

bool url_is_data(const char *url);
/* Returns the contents of a data: URL, or NULL if it is malformed. */
GBytes *url_decode_data(const char *url);
/*
 * Returns the absolute path that @url means in the file at the absolute path @base, or NULL if the
 * URL is not that of a local file.
 */
char *url_to_path(const char *url, const char *base);
/* Returns the path of a script that is named by its path or by a file: URL, and otherwise NULL. */
char *url_path_of_script(const char *name);
/* Returns what to call a source of the map at @base: its path if it has one, or else its URL. */
char *url_name_source(const char *root, const char *source, const char *base);

#endif
