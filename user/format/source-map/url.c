// SPDX-License-Identifier: GPL-2.0-only

#include "format/source-map/url.h"

#define SPACES " \t\v\f"
#define BASE64_MARK ";base64"

/* Returns what follows "//# KEYWORD" at the end of @line, or NULL. Old tools wrote "//@". */
static char *value_in(const char *line, const char *keyword)
{
	const char *found = g_strrstr(line, keyword), *mark = found, *value;

	if (!found)
		return NULL;
	while (mark > line && strchr(SPACES, mark[-1]))
		mark--;
	if (mark - line < 3 || !strchr("#@", mark[-1]) ||
	    strncmp(mark - 3, "//", 2) != 0)
		return NULL;

	/* After other code on its line, what looks like a comment may be the end of a string. */
	value = found + strlen(keyword);
	return strpbrk(value, mark - 3 == line ? SPACES "`" : SPACES "`'\"") ||
			       strstr(value, "*/") ?
		       NULL :
		       g_strdup(value);
}

static char *find_last_comment(const struct script_text *script,
			       const char *keyword)
{
	for (u32 i = script->line_starts->len; i--;) {
		g_autofree char *line = script_text_slice(
			script, g_array_index(script->line_starts, u32, i),
			script_text_line_end(script, i));
		char *value = value_in(g_strstrip(line), keyword);

		if (value || (*line && !g_str_has_prefix(line, "//")))
			return value;
	}
	return NULL;
}

char *url_of_map(const struct script_text *script)
{
	g_autofree char *url = find_last_comment(script, SOURCE_MAP_KEYWORD);

	return url && *url ? g_steal_pointer(&url) : NULL;
}

char *url_debug_id(const struct script_text *script)
{
	return find_last_comment(script, "debugId=");
}

static bool has_scheme(const char *url, const char *scheme)
{
	return !g_ascii_strncasecmp(url, scheme, strlen(scheme));
}

bool url_is_data(const char *url)
{
	return has_scheme(url, "data:");
}

/* Tools often leave a "%" in a name as it is, so a malformed escape stands for itself. */
static char *unescape(const char *start, const char *end)
{
	return g_uri_unescape_segment(start, end, NULL) ?:
		       g_strndup(start, end - start);
}

GBytes *url_decode_data(const char *url)
{
	const char *comma = strchr(url, ',');
	size_t size;
	char *text;

	if (!comma)
		return NULL;
	text = unescape(comma + 1, comma + strlen(comma));
	size = strlen(text);
	if (size > 1 && (size_t)(comma - url) >= strlen(BASE64_MARK) &&
	    has_scheme(comma - strlen(BASE64_MARK), BASE64_MARK)) {
		/* GLib drops a last group that lacks its padding. */
		char *padded = g_strconcat(text, &"==="[3 - -size % 4], NULL);

		g_free(text);
		text = padded;
		g_base64_decode_inplace(text, &size);
	}
	return g_bytes_new_take(text, size);
}

/* Returns the part of @url that is a path on this machine, or NULL. */
static const char *local_part(const char *url)
{
	if (has_scheme(url, "file:"))
		url += strlen("file:");
	else if (g_uri_peek_scheme(url))
		return NULL;

	if (g_str_has_prefix(url, "///"))
		return url + strlen("//");
	if (has_scheme(url, "//localhost/"))
		return url + strlen("//localhost");
	return g_str_has_prefix(url, "//") ? NULL : url;
}

static char *resolve(const char *start, const char *end, const char *base)
{
	g_autofree char *directory = g_path_get_dirname(base);
	g_autofree char *path = unescape(start, end);

	return g_canonicalize_filename(path, directory);
}

char *url_to_path(const char *url, const char *base)
{
	const char *path = local_part(url);

	return path ? resolve(path, path + strcspn(path, "?#"), base) : NULL;
}

char *url_path_of_script(const char *name)
{
	if (*name == '/')
		return g_strdup(name);
	return has_scheme(name, "file:") ? url_to_path(name, "/") : NULL;
}

/*
 * A source keeps its query. Bundlers use that for a part or a translation of a file, whose lines
 * need not be the file's.
 */
char *url_name_source(const char *root, const char *source, const char *base)
{
	bool is_whole = !*root || g_uri_peek_scheme(source);
	g_autoptr(GString) url = g_string_new(is_whole ? "" : root);
	const char *path;

	if (!is_whole && !g_str_has_suffix(root, "/"))
		g_string_append_c(url, '/');
	g_string_append(url, source);
	path = local_part(url->str);
	if (path)
		return resolve(path, url->str + url->len, base);
	g_string_replace(url, "/./", "/", 0);
	return g_strdup(url->str);
}
