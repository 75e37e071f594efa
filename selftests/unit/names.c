// SPDX-License-Identifier: GPL-2.0-only

#include "base/text.h"
#include "name/v8.h"
#include "unit.h"

UNIT_TEST(v8_names_are_taken_apart)
{
	static const struct {
		const char *name;
		struct v8_name parts;
	} cases[] = {
		{ "JS:*hot /a/p.js:12:7",
		  { "hot", "/a/p.js", 12, FRAME_COMPILED } },
		{ "JS:^get x /my dir/p.js:1:2",
		  { "get x", "/my dir/p.js", 1, FRAME_BASELINE } },
		{ "JS:*GET /users /a.js:1:2",
		  { "GET /users", "/a.js", 1, FRAME_COMPILED } },
		{ "JS:~ node:fs:3:4",
		  { "(anonymous)", "node:fs", 3, FRAME_INTERPRETED } },
		{ "LazyCompile:*f file:///m.mjs:5",
		  { "f", "file:///m.mjs", 5, FRAME_COMPILED } },
		{ "InterpretedFunction:f [eval]:1:9",
		  { "f", "[eval]", 1, FRAME_INTERPRETED } },
		{ "Builtin:Call", { "Builtin:Call", "v8", 0, FRAME_COMPILED } },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		g_autofree char *name = g_strdup(cases[i].name);
		struct v8_name parts;

		ck_assert_msg(v8_name_parse(name, &parts), "%s", cases[i].name);
		ck_assert_str_eq(parts.function, cases[i].parts.function);
		ck_assert_str_eq(parts.script, cases[i].parts.script);
		ck_assert_uint_eq(parts.line, cases[i].parts.line);
		ck_assert_int_eq(parts.type, cases[i].parts.type);
	}
}

UNIT_TEST(other_names_are_left_alone)
{
	static const char *const names[] = { "times_2", "JS:",		"JS:*f",
					     "JS::1",	"RegExp:a b:1", "" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		g_autofree char *name = g_strdup(names[i]);
		struct v8_name parts;

		ck_assert(!v8_name_parse(name, &parts));
		ck_assert_str_eq(name, names[i]);
	}
}

UNIT_TEST(names_become_plain_text)
{
	static const char raw[] = "é\x1b[0m\n\0\xff\xc2\x9b\xe2\x82";
	g_autofree char *clean = text_clean(raw, sizeof(raw) - 1);
	g_autofree char *word = text_for_shell("a b;c");

	ck_assert_str_eq(clean, "é\\x1b[0m\\x0a\\x00\\xff\\xc2\\x9b\\xe2\\x82");
	ck_assert_str_eq(word, "'a b;c'");
}

UNIT_TEST(numbers_are_readable)
{
	ck_assert(!strcmp(COUNT(1234567), "1,234,567"));
	ck_assert(!strcmp(COUNT(999), "999"));
	ck_assert(!strcmp(SHARE(1, 100000), "<0.1%"));
	ck_assert(!strcmp(SHARE(0, 0), "0.0%"));
}
