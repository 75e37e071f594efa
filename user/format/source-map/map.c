// SPDX-License-Identifier: GPL-2.0-only

#include <jansson.h>
#include <limits.h>

#include "base/search.h"
#include "base/text.h"
#include "format/source-map/map.h"
#include "format/source-map/url.h"

/* Jansson takes up to this many bytes for each value, however short the value's text is. */
#define VALUE_SIZE 200
#define VALUES_MAX (1U << 21)
#define NAME_MAX_SIZE 1024

struct source {
	const char *root;
	const json_t *url;
	const json_t *content;
	bool is_disowned;
	/* These two are made when they are first needed. */
	char *file;
	struct script_text text;
};

static void clear_source(void *data)
{
	struct source *source = data;

	g_free(source->file);
	script_text_exit(&source->text);
}

static void add_sources(struct source_map *map, const json_t *json)
{
	const json_t *urls = json_object_get(json, "sources");
	const json_t *contents = json_object_get(json, "sourcesContent");
	const char *root =
		json_string_value(json_object_get(json, "sourceRoot"));

	for (size_t i = 0; i < json_array_size(urls); i++) {
		struct source source = { root ?: "", json_array_get(urls, i),
					 json_array_get(contents, i) };

		g_array_append_val(map->sources, source);
	}
}

static void add_names(struct source_map *map, const json_t *names)
{
	for (size_t i = 0; i < json_array_size(names); i++) {
		const json_t *name = json_array_get(names, i);
		const char *text = json_string_value(name);
		bool is_usable = text && *text &&
				 json_string_length(name) <= NAME_MAX_SIZE;

		g_ptr_array_add(map->names, is_usable ? (void *)text : NULL);
	}
}

static int compare_segments(const void *a, const void *b, void *unused)
{
	return COMPARE(text_place_order(((const struct segment *)a)->generated),
		       text_place_order(
			       ((const struct segment *)b)->generated));
}

/*
 * The segments of a line may come in any order, but nearly always come sorted. With SEGMENTS_MAX of
 * them, sort_mostly_sorted() could take gigabytes.
 */
static void sort_segments(GArray *array, guint first)
{
	struct segment *segments = (void *)array->data;

	for (guint i = first + 1; i < array->len; i++) {
		if (compare_segments(&segments[i - 1], &segments[i], NULL) <= 0)
			continue;
		g_qsort_with_data(segments + first, (int)(array->len - first),
				  sizeof(*segments), compare_segments, NULL);
		return;
	}
}

static bool has_known_version(const json_t *json)
{
	return json_number_value(json_object_get(json, "version")) == 3;
}

static const char *add_plain(struct source_map *map, const json_t *json,
			     struct text_place offset)
{
	const json_t *mappings = json_object_get(json, "mappings");
	struct section section = { offset, map->sources->len,
				   .first_name = map->names->len };
	guint first = map->segments->len;
	const char *fault;

	if (!json_is_string(mappings) ||
	    !json_is_array(json_object_get(json, "sources")))
		return "it lacks its mappings or its sources";
	add_sources(map, json);
	add_names(map, json_object_get(json, "names"));
	section.nr_sources = map->sources->len - section.first_source;
	section.nr_names = map->names->len - section.first_name;

	fault = mappings_decode(json_string_value(mappings),
				json_string_length(mappings), &section,
				map->segments);
	if (!fault)
		sort_segments(map->segments, first);
	return fault;
}

static bool read_number(const json_t *object, const char *key, u32 *ret)
{
	const json_t *number = json_object_get(object, key);

	*ret = json_integer_value(number);
	return json_is_integer(number) &&
	       (u64)json_integer_value(number) <= INT32_MAX;
}

static const char *add_section(struct source_map *map, const json_t *section)
{
	const json_t *offset = json_object_get(section, "offset");
	const json_t *json = json_object_get(section, "map");
	/* This segment ends the last one of the section before. */
	struct segment start = { .source = SEGMENT_NONE, .name = SEGMENT_NONE };
	GArray *segments = map->segments;

	if (!read_number(offset, "line", &start.generated.line) ||
	    !read_number(offset, "column", &start.generated.column) ||
	    !has_known_version(json))
		return "one of its sections lacks an offset or a map of version 3";
	if (segments->len &&
	    compare_segments(&g_array_index(segments, struct segment,
					    segments->len - 1),
			     &start, NULL) > 0)
		return "its sections overlap or are out of order";
	g_array_append_val(segments, start);
	return add_plain(map, json, start.generated);
}

static const char *add_all(struct source_map *map)
{
	const json_t *sections = json_object_get(map->json, "sections");
	const char *fault = NULL;

	if (!has_known_version(map->json))
		return "it is not a source map of version 3";
	if (!json_is_array(sections))
		return add_plain(map, map->json, (struct text_place){ 0 });
	for (size_t i = 0; !fault && i < json_array_size(sections); i++)
		fault = add_section(map, json_array_get(sections, i));
	return fault;
}

/* Every value but the outermost follows a comma, a bracket or a brace. Counting stops above the limit. */
static u32 count_values(const char *text, size_t size)
{
	bool is_in_string = false;
	u32 count = 0;

	for (size_t i = 0; i < size && count <= VALUES_MAX; i++) {
		if (text[i] == '"')
			is_in_string = !is_in_string;
		else if (is_in_string)
			i += text[i] == '\\';
		else
			count += text[i] == ',' || text[i] == '[' ||
				 text[i] == '{';
	}
	return count;
}

static bool skip(const char **text, const char *end, const char *prefix)
{
	bool is_there = (size_t)(end - *text) >= strlen(prefix) &&
			!memcmp(*text, prefix, strlen(prefix));

	*text += is_there ? strlen(prefix) : 0;
	return is_there;
}

/* A map may begin with a line that keeps a browser from running it as a script. */
static const char *load_json(GBytes *bytes, struct source_map *map)
{
	const char *text = g_bytes_get_data(bytes, NULL) ?: "";
	const char *end = text + g_bytes_get_size(bytes);
	u32 values;

	skip(&text, end, TEXT_BOM_IN_UTF8);
	if (skip(&text, end, ")]}'")) {
		while (text < end && *text != '\n' && *text != '\r')
			text++;
	}
	values = count_values(text, end - text);
	if (values > VALUES_MAX)
		return "it has more than 2 million names, sources and other values";
	/* A source's text is kept as it is, and may be kept in UTF-16 too. */
	map->footprint = 3 * (end - text) + (size_t)values * VALUE_SIZE;
	map->json = json_loadb(text, end - text, JSON_ALLOW_NUL, NULL);
	return map->json ? NULL : "it is not valid JSON";
}

struct source_map *source_map_parse(GBytes *bytes, const char *path,
				    const char **fault)
{
	struct source_map *map = g_new(struct source_map, 1);

	*map = (struct source_map){
		g_array_new(FALSE, FALSE, sizeof(struct segment)),
		g_array_new(FALSE, FALSE, sizeof(struct source)),
		g_ptr_array_new(),
		.path = g_strdup(path),
	};
	g_array_set_clear_func(map->sources, clear_source);
	*fault = load_json(bytes, map) ?: add_all(map);
	map->footprint += map->segments->len * sizeof(struct segment);
	map->debug_id =
		json_string_value(json_object_get(map->json, "debugId"));
	if (*fault)
		g_clear_pointer(&map, source_map_free);
	return map;
}

void source_map_free(struct source_map *map)
{
	g_array_unref(map->segments);
	g_array_unref(map->sources);
	g_ptr_array_unref(map->names);
	json_decref(map->json);
	g_free(map->path);
	g_free(map);
}

const struct segment *source_map_find(const struct source_map *map,
				      struct text_place place)
{
	const struct segment *segments = (const void *)map->segments->data;
	size_t count = COUNT_UP_TO(map->segments->len, i,
				   text_place_order(segments[i].generated),
				   text_place_order(place));

	return count && segments[count - 1].generated.line == place.line ?
		       &segments[count - 1] :
		       NULL;
}

const struct segment *source_map_step(const struct source_map *map,
				      const struct segment *segment, int step)
{
	size_t index =
		segment - (const struct segment *)map->segments->data + step;

	return index < map->segments->len ? segment + step : NULL;
}

static struct source *source_of(const struct source_map *map,
				const struct segment *segment)
{
	return segment && segment->source != SEGMENT_NONE ?
		       &g_array_index(map->sources, struct source,
				      segment->source) :
		       NULL;
}

void source_map_disown(struct source_map *map, u32 source)
{
	g_array_index(map->sources, struct source, source).is_disowned = true;
	map->nr_disowned++;
}

const char *source_map_file(struct source_map *map,
			    const struct segment *segment)
{
	struct source *source = source_of(map, segment);
	const char *url = source ? json_string_value(source->url) : NULL;

	if (!url || !*url || source->is_disowned ||
	    strnlen(source->root, PATH_MAX) + strnlen(url, PATH_MAX) >=
		    PATH_MAX)
		return NULL;
	if (!source->file)
		source->file = url_name_source(source->root, url, map->path);
	return source->file;
}

const struct script_text *source_map_content(struct source_map *map,
					     const struct segment *segment)
{
	struct source *source = source_of(map, segment);

	if (!source || !json_is_string(source->content))
		return NULL;
	if (!source->text.units)
		script_text_init(&source->text,
				 json_string_value(source->content),
				 json_string_length(source->content));
	return &source->text;
}

const char *source_map_name(const struct source_map *map,
			    const struct segment *segment)
{
	return segment && segment->name != SEGMENT_NONE ?
		       map->names->pdata[segment->name] :
		       NULL;
}
