// SPDX-License-Identifier: GPL-2.0-only
/* Parsing source maps, and following their URLs. */

#include "format/source-map/places.h"
#include "format/source-map/url.h"
#include "unit.h"

#define PLAIN(sources, mappings) \
	"{'version':3,'sources':[" sources "],'mappings':'" mappings "'}"
#define SECTION(line, column, map) \
	"{'offset':{'line':" #line ",'column':" #column "},'map':" map "}"
#define INDEX(sections) "{'version':3,'sections':[" sections "]}"

static const char *fault;

/* In @json, a single quote stands for a double one, except in the first line's prefix. */
static struct source_map *parse(const char *json)
{
	char *text = g_strdup(json);
	g_autoptr(GBytes) bytes = g_bytes_new_take(text, strlen(text));

	g_strdelimit(strchr(text, '{') ?: text, "'", '"');
	return source_map_parse(bytes, "/app/dist/a.js.map", &fault);
}

/* @expected is "FILE:LINE:COLUMN", as the map counts, or "". */
static void check_segment(struct source_map *map, const struct segment *segment,
			  const char *expected)
{
	const char *file = source_map_file(map, segment);
	g_autofree char *found =
		file ? g_strdup_printf("%s:%u:%u", file, segment->original.line,
				       segment->original.column) :
		       g_strdup("");

	ck_assert_str_eq(found, expected);
}

static void check_at(struct source_map *map, u32 line, u32 column,
		     const char *expected)
{
	check_segment(map,
		      source_map_find(map, (struct text_place){ line, column }),
		      expected);
}

UNIT_TEST(a_segment_lasts_to_the_next_on_its_line)
{
	struct source_map *map = parse(PLAIN("'../a.ts',null,'b.ts'",
					     "EAAA,gBAgBC,E,ECAA;;KCDD,HAAE"));

	check_at(map, 0, 1, "");
	check_at(map, 0, 17, "/app/a.ts:0:0");
	check_at(map, 0, 18, "/app/a.ts:16:1");
	check_at(map, 0, 20, "");
	check_at(map, 0, 22, "");
	check_at(map, 1, 30, "");
	check_at(map, 2, 2, "/app/dist/b.ts:15:2");
	check_at(map, 2, 5, "/app/dist/b.ts:15:0");
	check_at(map, 3, 5, "");
	source_map_free(map);
}

UNIT_TEST(a_section_shifts_the_columns_of_its_first_line_only)
{
	struct source_map *map = parse("\xef\xbb\xbf)]}'junk\n" INDEX(
		SECTION(0, 0, PLAIN("'/a'", "AAAA")) "," SECTION(
			0, 10, PLAIN("'/b'", "EAAA;CACA"))));

	check_at(map, 0, 9, "/a:0:0");
	check_at(map, 0, 11, "");
	check_at(map, 0, 12, "/b:0:0");
	check_at(map, 1, 1, "/b:1:0");
	source_map_free(map);
}

UNIT_TEST(a_broken_map_is_refused_with_its_fault)
{
	static const char *const cases[][2] = {
		{ "", "not valid JSON" },
		{ "{'version':3,'sources':['a'],'mappings':'AA",
		  "not valid JSON" },
		{ "[]", "version 3" },
		{ "{'version':2,'sources':[],'mappings':''}", "version 3" },
		{ "{'version':3,'mappings':''}", "lacks" },
		{ PLAIN("'a'", "AA"), "malformed" },
		{ PLAIN("'a'", "AAAAAA"), "malformed" },
		{ PLAIN("'a'", "AAAg"), "malformed" },
		{ PLAIN("'a'", "AA!A"), "malformed" },
		{ PLAIN("'a'", "DAAA"), "malformed" },
		{ PLAIN("'a'", "ggggggEAAA"), "malformed" },
		{ PLAIN("'a'", "AA+/////DA,CACA"), "malformed" },
		{ PLAIN("'a'", "ACAA"), "does not list" },
		{ PLAIN("'a'", "ADAA"), "does not list" },
		{ INDEX("{'offset':{'line':0,'column':0},'url':'b.map'}"),
		  "lacks" },
		{ INDEX(SECTION(-1, 0, PLAIN("'a'", ""))), "lacks" },
		{ INDEX(SECTION(0, 0, PLAIN("'a'", "UAAA")) "," SECTION(
			  0, 5, PLAIN("'b'", "AAAA"))),
		  "overlap" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		ck_assert_msg(!parse(cases[i][0]), "%s", cases[i][0]);
		ck_assert_msg(strstr(fault, cases[i][1]), "%s: %s", cases[i][0],
			      fault);
	}
}

UNIT_TEST(a_map_of_very_many_values_is_refused_unparsed)
{
	g_autofree char *commas = g_strnfill(3 << 20, ',');
	g_autofree char *in_string =
		g_strdup_printf(PLAIN("'\\''", "%s"), commas);

	ck_assert(!parse(commas) && strstr(fault, "2 million"));
	source_map_free(parse(in_string));
	ck_assert_pstr_eq(fault, NULL);
}

UNIT_TEST(sources_are_named_by_path_or_by_url)
{
	static const char *const cases[][3] = {
		{ "", "../src/a%20b.ts", "/app/src/a b.ts" },
		{ "", "100%.ts", "/app/dist/100%.ts" },
		{ "../src", "a.ts", "/app/src/a.ts" },
		{ "/srv/", "./a.ts", "/srv/a.ts" },
		{ "/srv", "file:///etc/../a.ts", "/a.ts" },
		{ "", "webpack://shop/./src/a.ts", "webpack://shop/src/a.ts" },
		{ "https://example.org", "a.ts", "https://example.org/a.ts" },
		{ "", "a.vue?3f2a", "/app/dist/a.vue?3f2a" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		g_autofree char *name = url_name_source(cases[i][0],
							cases[i][1],
							"/app/dist/a.js.map");

		ck_assert_str_eq(name, cases[i][2]);
	}
}

UNIT_TEST(only_a_local_url_has_a_path)
{
	static const char *const cases[][2] = {
		{ "a%20b.map?v=1#x", "/app/a b.map" },
		{ "../../../m", "/m" },
		{ "FILE:///m/%C3%A4.map", "/m/ä.map" },
		{ "file://localhost/m", "/m" },
		{ "file://host/m" },
		{ "//host/m" },
		{ "https://example.org/m" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		g_autofree char *path = url_to_path(cases[i][0], "/app/a.js");

		ck_assert_pstr_eq(path, cases[i][1]);
	}
}

UNIT_TEST(a_data_url_is_in_base64_or_has_escapes)
{
	static const char *const cases[][2] = {
		{ "data:application/json;charset=utf-8;base64,e30=", "{}" },
		{ "data:;BASE64,e30", "{}" },
		{ "data:;base64,ew%3D%3D", "{" },
		{ "data:application/json,%7B%22a%22,1", "{\"a\",1" },
		{ "data:;base64,", "" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		g_autoptr(GBytes) bytes = url_decode_data(cases[i][0]);
		g_autoptr(GBytes) expected =
			g_bytes_new(cases[i][1], strlen(cases[i][1]));

		ck_assert_msg(g_bytes_equal(bytes, expected), "%s",
			      cases[i][0]);
	}
	ck_assert_ptr_null(url_decode_data("data:x"));
}

UNIT_TEST(the_last_comment_after_all_code_names_the_map)
{
	static const char *const cases[][2] = {
		{ "f()\n//# sourceMappingURL=a\n//# sourceMappingURL=b\n",
		  "b" },
		{ "f()\r\n//@ sourceMappingURL=a \r\n\r\n//# debugId=1", "a" },
		{ "f();//#sourceMappingURL=a", "a" },
		{ "f()\u2028//# sourceMappingURL=a\u2029// end", "a" },
		{ "//# sourceMappingURL=data:,it's", "data:,it's" },
		{ "//# sourceMappingURL=a\nf()" },
		{ "f('//# sourceMappingURL=a')" },
		{ "f(`\n//# sourceMappingURL=a`)" },
		{ "// sourceMappingURL=a" },
		{ "//# sourceMappingURL=" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		g_autofree char *url = NULL;
		struct script_text text;

		script_text_init(&text, cases[i][0], strlen(cases[i][0]));
		url = url_of_map(&text);
		ck_assert_pstr_eq(url, cases[i][1]);
		script_text_exit(&text);
	}
}

UNIT_TEST(text_is_counted_in_utf16)
{
	static const char utf8[] = "\xef\xbb\xbf"
				   "ä𝒳x\r\n\xe9y\rz\u2028w";
	static const struct {
		struct text_place place;
		u16 unit;
	} cases[] = { { { 0, 0 }, 0xe4 },   { { 0, 3 }, 'x' },
		      { { 0, 4 }, '\r' },   { { 0, 5 }, 0 },
		      { { 1, 0 }, 0xfffd }, { { 1, 1 }, 'y' },
		      { { 2, 0 }, 'z' },    { { 3, 0 }, 'w' },
		      { { 4, 0 }, 0 } };
	struct script_text text;

	script_text_init(&text, utf8, strlen(utf8));
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		ck_assert_uint_eq(
			script_text_at(&text,
				       script_text_offset(&text,
							  cases[i].place)),
			cases[i].unit);
	script_text_exit(&text);
}

static struct mapped_text mapped(const char *script, const char *json)
{
	struct mapped_text result = { .map = parse(json) };

	script_text_init(&result.text, script, strlen(script));
	return result;
}

static void free_mapped(struct mapped_text *script)
{
	source_map_free(script->map);
	script_text_exit(&script->text);
}

UNIT_TEST(a_line_without_a_column_is_not_guessed)
{
	struct mapped_text script =
		mapped("a,b\nc,d\ne,f",
		       PLAIN("'/a'", "AAAA,EAAE;AACA,EACA;AAAA,E"));

	check_segment(script.map, places_of_line(&script, 0), "/a:0:2");
	for (u32 line = 1; line < 4; line++)
		check_segment(script.map, places_of_line(&script, line), "");
	free_mapped(&script);
}

UNIT_TEST(a_bundlers_own_code_does_not_get_the_last_modules_line)
{
	struct mapped_text script = mapped("a(b);var c=wrap(()=>{});\na();b()",
					   PLAIN("'/a'", "AAAA,EAAE;AACA"));

	check_segment(script.map,
		      places_of_code(&script, (struct text_place){ 0, 3 }),
		      "/a:0:2");
	check_segment(script.map,
		      places_of_function(&script, (struct text_place){ 0, 16 }),
		      "");
	check_segment(script.map,
		      places_of_code(&script, (struct text_place){ 1, 4 }),
		      "/a:1:2");
	free_mapped(&script);
}

UNIT_TEST(a_map_of_another_text_does_not_fit)
{
	static const char words[] =
		PLAIN("'a'", "AAAA,KAAK,KAAK,KAAK,KAAK,KAAK");
	static const struct {
		const char *script, *map;
		bool fits;
	} cases[] = {
		{ "aaaa bbbb cccc dddd eeee ffff", words, true },
		{ "aaaa bbbb cccc dddd eeeeee ff", words, true },
		{ "aaaaaaa bbbb cccc dddd eeee ffff", words, false },
		{ "\naaaa bbbb cccc dddd eeee ffff", words, false },
		{ "abcdefg", PLAIN("'a'", "AAAA,CAAC,CAAC,CAAC,CAAC,CAAC"),
		  true },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct mapped_text script =
			mapped(cases[i].script, cases[i].map);

		ck_assert_msg(!places_find_misfit(&script) == cases[i].fits,
			      "%s", cases[i].script);
		free_mapped(&script);
	}
}

UNIT_TEST(a_function_begins_within_its_line_and_at_a_token)
{
	static const char script[] = "class t{#b=xy}\n";
	static const char starts[] = "^    ^^^^^^^ ^   ";
	struct script_text text;

	script_text_init(&text, script, strlen(script));
	for (u32 i = 0; starts[i]; i++)
		ck_assert_msg(places_may_have_function(
				      &text, (struct text_place){ 0, i }) ==
				      (starts[i] == '^'),
			      "at %u", i);
	script_text_exit(&text);
}
