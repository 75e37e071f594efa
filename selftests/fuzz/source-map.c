// SPDX-License-Identifier: GPL-2.0-only
/* The input is a script, and after a NUL its map. Without a NUL, the script's inline map is used. */

#include "format/source-map/names.h"
#include "format/source-map/url.h"
#include "lib/harness.h"

#define PLACES_MAX 96

static GBytes *find_map(const struct script_text *text, const u8 *separator,
			const u8 *end)
{
	g_autofree char *url = url_of_map(text);

	g_free(url_debug_id(text));
	if (url)
		g_free(url_to_path(url, "/a/b.js"));
	if (separator)
		return g_bytes_new(separator + 1, end - separator - 1);
	return url && url_is_data(url) ? url_decode_data(url) : NULL;
}

static void ask_about(const struct mapped_text *script, struct text_place place)
{
	static const char *const names[] = { "", "t", "get t", "e.t" };
	const struct segment *segment = places_of_function(script, place);

	g_assert(!segment || (segment->generated.line == place.line &&
			      source_map_file(script->map, segment)));
	places_of_line(script, place.line);
	places_may_have_function(&script->text, place);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		g_free(names_find_original(script, place, names[i]));
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	const u8 *separator = size ? memchr(data, 0, size) : NULL;
	g_autoptr(GBytes) bytes = NULL;
	struct mapped_text script;
	const char *fault;

	script_text_init(&script.text, (const char *)data,
			 separator ? (size_t)(separator - data) : size);
	bytes = find_map(&script.text, separator, data + size);
	script.map = bytes ? source_map_parse(bytes, "/a/b.map", &fault) : NULL;
	if (script.map) {
		places_find_misfit(&script);
		for (u32 i = 0; i <= MIN(script.text.length, PLACES_MAX); i++)
			ask_about(&script, script_text_place(&script.text, i));
		ask_about(&script,
			  (struct text_place){ UINT32_MAX, UINT32_MAX });
		source_map_free(script.map);
	}
	script_text_exit(&script.text);
	return 0;
}
