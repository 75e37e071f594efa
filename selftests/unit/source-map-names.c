// SPDX-License-Identifier: GPL-2.0-only
/* The original names of functions, from maps in the styles of several tools. */

#include "format/source-map/names.h"
#include "unit.h"

/*
 * In a script, "@" is where the runtime places the function, and "^" or "^NAME~" begins a segment. In a
 * source, each "^" is where the next of those segments comes from. A "%" there is the same place again.
 */
struct example {
	const char *script;
	const char *source; /* the map has its text, unless it begins with "!" */
	const char *name;
	const char *original; /* or NULL */
};

static void put_number(GString *out, int number)
{
	static const char digits[] = G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS
		"+/";
	u32 rest = ABS(number) << 1 | (number < 0);

	do {
		g_string_append_c(out, digits[(rest & 31) | (rest > 31) << 5]);
		rest >>= 5;
	} while (rest);
}

/* Moves the text before the next of @marks from *@marked to @text. Returns that mark, or 0. */
static char take_text(const char **marked, const char *marks, GString *text)
{
	size_t length = strcspn(*marked, marks);
	char mark = (*marked)[length];

	g_string_append_len(text, *marked, (gssize)length);
	*marked += length + !!mark;
	return mark;
}

static char *make_map(struct example example, GString *script, u32 *function)
{
	g_autoptr(GString) source = g_string_new(NULL);
	g_autoptr(GString) mappings = g_string_new(NULL);
	g_autoptr(GString) names = g_string_new(NULL);
	int column = 0, original = 0, nr_names = 0;
	char mark;

	while ((mark = take_text(&example.script, "@^", script))) {
		size_t length =
			strspn(example.script, G_CSET_A_2_Z G_CSET_a_2_z);

		if (mark == '@') {
			*function = script->len;
			continue;
		}
		ck_assert(take_text(&example.source, "^%", source));
		g_string_append_c(mappings, ',');
		put_number(mappings, (int)script->len - column);
		g_string_append(mappings, "AA");
		put_number(mappings, (int)source->len - original);
		column = (int)script->len;
		original = (int)source->len;
		if (example.script[length] != '~')
			continue;
		g_string_append_printf(names, "%s\"%.*s\"", nr_names ? "," : "",
				       (int)length, example.script);
		put_number(mappings, !!nr_names++);
		example.script += length + 1;
	}
	ck_assert(!take_text(&example.source, "^%", source));
	return g_strdup_printf(
		"{\"version\":3,\"sources\":[\"a\"],\"%s\":[\"%s\"],\"names\":[%s],\"mappings\":\"%s\"}",
		*source->str == '!' ? "none" : "sourcesContent", source->str,
		names->str, mappings->str);
}

static void check(const struct example *examples, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		g_autoptr(GString) text = g_string_new(NULL);
		struct text_place place = { 0 };
		char *json = make_map(examples[i], text, &place.column);
		g_autoptr(GBytes) bytes = g_bytes_new_take(json, strlen(json));
		g_autofree char *name = NULL;
		struct mapped_text script;
		const char *fault;

		script.map = source_map_parse(bytes, "/a", &fault);
		ck_assert_pstr_eq(fault, NULL);
		script_text_init(&script.text, text->str, text->len);
		name = names_find_original(&script, place, examples[i].name);
		ck_assert_msg(!g_strcmp0(name, examples[i].original),
			      "%s gives %s", examples[i].script,
			      name ?: "nothing");
		source_map_free(script.map);
		script_text_exit(&script.text);
	}
}

/* clang-format off */
UNIT_TEST(a_function_is_named_by_the_tokens_of_its_head)
{
	static const struct example examples[] = {
		{ "^function ^parse~t@(^text~r){}", "!^function ^parse(^text){}", "t", "parse" },
		{ "^async function*^walk~t@(){}", "!^async function* ^walk(){}", "t", "walk" },
		{ "var ^add~s=^@(^a~r,e)=>r", "!const ^add = ^(^a, b) => a", "s", "add" },
		{ "var ^add~s=^@async ^a~r=>r", "!const ^add = ^async ^a => a", "s", "add" },
		{ "var ^pick~s=x||^function@(){}", "!var ^pick = x || ^function(){}", "s", "pick" },
		{ "^secret~#r@(){}", "!^#secret(){}", "#r", "#secret" },
		{ "^#r@(){}", "^#secret(){}", "#r", "#secret" },
		{ "^#r@^secret~(^i~e){}", "^%#secret(^i){}", "#r", "#secret" },
		{ "^get ^size~e@(){}", "!^get ^size(){}", "get e", "get size" },
		{ "^Cart~t.prototype.^add=^function@(){}", "!^Cart.prototype.^add = ^function(){}", "t.add", "Cart.add" },
		{ "^cart~t.^add=^function@(){}", "!^cart.^add = ^function(){}", "q.t.add", "cart.add" },
		{ "x={^sum~e:^@a=>a}", "!x = {^sum: ^a => a}", "e", "sum" },
		{ "f(^function^parse~@(^text~r){})", "!^function parse^(^text){}", "", "parse" },
	};

	check(examples, ARRAY_SIZE(examples));
}

UNIT_TEST(a_constructor_is_named_by_its_class)
{
	static const struct example examples[] = {
		{ "^class ^Cart~t{^constructor@(){}}", "!^class ^Cart {^constructor(){}}", "t", "Cart" },
		{ "^Cart~n=^class extends e{^constructor@(){}}", "!^class ^Cart {^constructor(){}}", "n", "Cart" },
		{ "^@class ^Cart~t{}", "!^class ^Cart {}", "t", "Cart" },
		{ "new ^class{^constructor@(){}}", "export ^class Cart {^constructor(){}}", "", "Cart" },
		{ "class ^Cart~t{f(){class ^Inner~t{}return'}'}constructor@(){}}", "!^Cart ^Inner", "t", "Cart" },
		{ "^class ^Cart~t{f(){}@^a=1}", "!^class ^Cart {f(){} ^a = 1}", "t", "Cart" },
		{ "^class ^Cart~t@{^a=1}", "!^class ^Cart {^a = 1}", "t", "Cart" },
		{ "^@class ^Cart~t{a=1}", "^class ^Cart {a = 1}", "<instance_members_initializer>" },
	};

	check(examples, ARRAY_SIZE(examples));
}

UNIT_TEST(a_function_that_was_moved_to_its_use_is_named_by_its_source)
{
	static const struct example examples[] = {
		{ "f(^function@(^x~t){})", "^export function parse<T>(^x: T){}", "", "parse" },
		{ "^e.^x=^async function@(){}", "^e.^x = load; ^async function load(){}", "e.x", "load" },
		{ "f(^function@(){})", "const parse = ^function () {};", "", "parse" },
		{ "f(@^x~t=>t)", "const add: (a: A, b: B) => C<D> = (^x: A): B => x", "", "add" },
		{ "f(@^x~t=>t)", "let a = 1; let add = ^x => x", "", "add" },
	};

	check(examples, ARRAY_SIZE(examples));
}

UNIT_TEST(a_function_never_gets_the_name_of_another_token)
{
	static const struct example examples[] = {
		{ "^sum~s=^items~r.^map~map(@^item~e=>e)", "const ^sum = ^items.^map(^item => item)", "" },
		{ "^filter~filter(function@(^x~e){})", "^filter(function (^x){})", "" },
		{ "^async~async function@(){}", "f(^async function (){})", "" },
		{ "f(^x~@(^x~e)=>e)", "!f(^(^x) => x)", "" },
		{ "^map~f(^map~@()=>1)", "!^%map(() => 1)", "" },
		{ "^return@(a,b)=>a", "^return (a, b) => a", "" },
		{ "s=^function@(){}()", "var result = ^function () { return {} }();", "" },
		{ "s=f(^@()=>a+b)", "const sum = ^(a + b) * 2", "" },
		{ "f(@^x~t=>t)", "let a: T, b = ^x => x", "" },
		{ "^static~static make@(){}", "^static make(){}", "make", "make" },
		{ "^Cart.prototype.add^=^function@(){}", "^add^(^){}", "Cart.add", "Cart.add" },
		{ "^f(^function ^g@(){})", "^%%f(function g(){})", "g", "g" },
		{ "^function ^Cart@(){}", "^public ^constructor(){}", "Cart", "Cart" },
		{ "^c~c?^other~b:function@(){}", "!^c ? ^other : function(){}", "" },
	};

	check(examples, ARRAY_SIZE(examples));
}
/* clang-format on */
