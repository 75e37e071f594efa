// SPDX-License-Identifier: GPL-2.0-only

#include "runtime/title.h"
#include "unit.h"

UNIT_TEST(a_title_has_the_script_and_no_other_word)
{
	/* The runtime's file, a command line with | between its words, and the title */
	static const char *const cases[][3] = {
		{ "/node", "/bin/node|/app/server.js|secret",
		  "node server.js" },
		{ "/node", "node|-r|dotenv|--inspect|--env-file|.env|a.js",
		  "node a.js" },
		{ "/node", "node|--max-old-space-size=9|--|a.js", "node a.js" },
		{ "/node", "node|-e|secret|more", "node" },
		{ "/node", "node|--eval=1|secret", "node" },
		{ "/node", "node|-|secret", "node" },
		{ "/node", "node|-r", "node" },
		{ "/node", "node|/C#/a.js", "node a.js" },
		{ "/node", "/opt/my-app|secret", "my-app" },
		{ "/node", "npm exec a/secret" },
		{ "/node", "" },
		{ "/libjvm.so", "java|-cp|a.jar|-Dp=secret|com.ex.Main|secret",
		  "java com.ex.Main" },
		{ "/libjvm.so", "java|-jar|/srv/shop.jar|secret",
		  "java shop.jar" },
		{ "/libjvm.so", "java|-p|mods|-m|shop/com.ex.Main",
		  "java com.ex.Main" },
		{ "/libjvm.so", "java|@options|secret" },
		{ "/libjvm.so", "javac|A.java" },
		{ "/libcoreclr.so",
		  "dotnet|exec|--runtimeconfig|a.json|/app/Shop.dll",
		  "dotnet Shop.dll" },
		{ "/python3.11", "python3|-X|dev|-m|http.server|80",
		  "python3 http.server" },
		{ "/python3.13", "python3|-Bc|secret" },
		{ "/python3.13", "python3|-mpip|secret" },
		{ "/python3.13", "python3|-Rc|secret" },
		{ "/python3.13", "python3|-Zc|pw=\"secret\"", "python3" },
		{ "/deno", "deno|run|file:///a.js?key=a/secret", "deno a.js" },
		{ "/deno", "deno|run|data:text/secret", "deno" },
		{ "/deno", "deno|run|http://me:secret@host", "deno" },
		{ "/deno", "deno|run|/a/my größe.ts", "deno my größe.ts" },
		{ "/deno", "deno|run|-A|main.ts", "deno main.ts" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		g_auto(GStrv) argv = g_strsplit(cases[i][1], "|", -1);
		g_autofree char *title =
			title_of_command(runtime_of_image(cases[i][0]), argv);

		ck_assert_pstr_eq(title, cases[i][2]);
	}
}
