// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>

#include "process/exec/signs.h"
#include "runtime/hazards.h"
#include "runtime/runtime.h"
#include "runtime/v8/flags.h"

#define PYTHON_3_13 "python3\\.(1[3-9]|[2-9]\\d)"

static bool erlang_lacks_jit(void);

/* Odd spellings, such as "01" and doubled spaces, tell ours from the user's. */
const struct runtime runtimes[] = {
	{
		.name = "Node",
		.program = "node",
		.gives = "names, tiers and lines",
		.own_switch =
			"NODE_OPTIONS='--perf-prof --perf-basic-prof --interpreted-frames-native-stack'",
		.switch_gives_dump = true,
		.map_switch = "--perf-basic-prof",
		.settings = { { "NODE_OPTIONS", V8_FLAGS, " " } },
		.users_choice = "--perf[-_](basic[-_])?prof(?![-_]unwinding)",
		.image = "/(node|nodejs|libnode\\.so[.\\d]*)$",
		.files = { "perf-PID.map" },
		.signs = SIGNS_NODE,
		.caveat =
			"switched on, Node rejects code that was cached without jitprof",
	},
	{
		.name = ".NET",
		.program = "dotnet",
		.gives = "names and tiers",
		.own_switch =
			"DOTNET_PerfMapEnabled=1 DOTNET_PerfMapStubGranularity=2",
		.switch_gives_dump = true,
		/* Without the second, .NET 10 stops its dump at once. */
		.settings = { { "DOTNET_PerfMapEnabled", "01" },
			      { "DOTNET_PerfMapStubGranularity", "2" } },
		.users_choice = "(^| )(DOTNET|COMPlus)_PerfMapEnabled=",
		.image = "/libcoreclr\\.so$",
		.files = { "jit-PID.dump", "perf-PID.map", "perfinfo-PID.map" },
		.launchers = "/dotnet$",
		.signs = SIGNS_DOTNET,
	},
	{
		.name = "CPython 3.13+",
		.program = "python3",
		.newer_only = true,
		.gives = "names of Python functions",
		/* Its jitdump is buffered, so a running process is named only by its perf map. */
		.own_switch = "PYTHONPERFSUPPORT=1",
		.map_switch =
			"PYTHONPERFSUPPORT=1 in place of the jitdump's switch",
		.interprets = true,
		.settings = { { PYTHON_SWITCH_VARIABLE, PYTHON_SWITCH_VALUE } },
		.users_choice =
			"(^| )PYTHON(PERFSUPPORT|_PERF_JIT_SUPPORT)=|-X\\s*perf",
		.image = "/(lib)?" PYTHON_3_13 "[^/]*$",
		.files = { "jit-PID.dump" },
		.caveat =
			"switched on, CPython recurses only about 5,000 calls deep, and needs executable memory",
		.cost = "its calls take about twice the CPU time, and recursion is limited to about 5,000 calls",
		.signs = SIGNS_PYTHON,
	},
	{
		.name = "Erlang",
		.program = "erl",
		.gives = "names and lines",
		.own_switch = "ERL_AFLAGS='+JPperf true'",
		.switch_gives_dump = true,
		.why_cut =
			"in Erlang's built-in functions, which run on another stack than their callers",
		.settings = { { "ERL_AFLAGS", "+JPperf  true", " " } },
		/* The emulator has each "+JPperf", also ours, as "-JPperf". */
		.users_choice =
			"\\+JPperf|emu_flavor\\s+emu|(?s)-JPperf.*-JPperf",
		.image = "/beam\\.[a-z.]*smp$",
		.files = { "jit-PID.dump", "perf-PID.map" },
		.signs = SIGNS_ERLANG,
		.would_fail = erlang_lacks_jit,
	},
	{
		.name = "Mono",
		.program = "mono",
		.gives = "names, from a perf map",
		.own_switch =
			"MONO_ENV_OPTIONS=--jitmap MONO_DEBUG=disable_omit_fp",
		.buffers_map = true,
		.settings = { { "MONO_ENV_OPTIONS", "--jitmap  ", " " },
			      { "MONO_DEBUG", "disable_omit_fp", "," } },
		.users_choice = "--jit(map|dump)",
		.image = "/mono(-sgen|-boehm)?$",
		.signs = SIGNS_MONO,
		.files = { "perf-PID.map" },
	},
	{
		/* The preloaded library gives it the agent, so it has no settings. */
		.name = "JVM",
		.program = "java",
		.gives = "names, inlined frames, lines, allocations and locks",
		.takes_agent = true,
		.why_cut =
			"in the JVM's stubs for exceptions and deoptimization, or in code that it has unloaded, whose callers cannot be known",
		.users_choice = "-agentpath:.*/libjitprof-jvm",
		.image = "/libjvm\\.so$",
		.launchers =
			"/(java|javac|javadoc|jshell|jar|jlink|jwebserver)$",
	},
	{
		.name = "Deno",
		.image = "/deno$",
		.own_switch =
			"DENO_V8_FLAGS=--perf-prof,--perf-basic-prof,--interpreted-frames-native-stack",
	},
	{
		.name = "Bun",
		.image = "/bun$",
		.own_switch = "BUN_JSC_useJITDump=1",
	},
	{
		.name = "Julia",
		.image = "/libjulia\\.so[.\\d]*$",
		.own_switch = "ENABLE_JITPROFILING=1",
	},
	{
		.name = "PHP",
		.image = "/(lib)?php(-fpm|-cgi)?[.\\d]*(\\.so)?$",
		.own_switch = "-d opcache.jit_debug=0x20",
		.interprets = true,
		.switch_is_for_jit = true,
	},
	{
		.name = "Ruby",
		.image = "/(ruby[.\\d]*|libruby[-.\\d]*\\.so[.\\d]*)$",
		.own_switch = "--yjit-perf",
		.interprets = true,
		.switch_is_for_jit = true,
	},
	{
		.name = "CPython 3.12",
		.image = "/(lib)?python3\\.12[a-z]*(\\.so[.\\d]*)?$",
		.own_switch = "PYTHONPERFSUPPORT=1",
		.interprets = true,
	},
	{
		.name = "CPython before 3.12",
		.image = "/(lib)?python[23]\\.\\d+[a-z]*(\\.so[.\\d]*)?$",
		.instead = "use CPython 3.13 or later",
		.interprets = true,
	},
	{
		.name = "PyPy",
		.image = "/libpypy[.\\d]*-c\\.so$",
		.interprets = true,
	},
	{
		.name = "LuaJIT",
		.image = "/(lib)?luajit[^/]*$",
		.interprets = true,
	},
	{ 0 },
};

const struct runtime *const runtime_node = &runtimes[0];
const struct runtime *const runtime_python = &runtimes[2];

static bool matches(const char *pattern, const char *text)
{
	static GHashTable *compiled;
	GRegex *regex;

	compiled = compiled ?: g_hash_table_new(NULL, NULL);
	regex = g_hash_table_lookup(compiled, pattern);
	if (!regex) {
		regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0,
				    NULL);
		g_hash_table_insert(compiled, (void *)pattern, regex);
	}
	return g_regex_match(regex, text, 0, NULL);
}

/* Before OTP 24, whose runtime system is number 12, it refuses the flag. */
static bool erlang_lacks_jit(void)
{
	g_autofree char *found = g_find_program_in_path("erl");
	g_autofree char *script = found ? realpath(found, NULL) : NULL;
	g_autofree char *text = NULL;

	return script && g_file_get_contents(script, &text, NULL, NULL) &&
	       matches("/erts-(\\d|1[01])\\.", text);
}

/* A script may have put its own words before ours. */
static void append_without_ours(GString *text, const struct runtime *runtime,
				const char *entry)
{
	g_autoptr(GString) rest = g_string_new(entry);

	for (const struct setting *s = runtime->settings; s->variable; s++) {
		g_autofree char *ours =
			g_strconcat(s->variable, "=", s->value, NULL);

		if (!strcmp(entry, ours))
			return;
		if (!s->joint || !g_str_has_prefix(entry, s->variable))
			continue;
		g_string_replace(rest, V8_FLAGS V8_MAP_FLAG, "", 0);
		g_string_replace(rest, s->value, "", 0);
	}
	g_string_append_printf(text, "%s\n", rest->str);
}

/* Whether its files are the user's, or the user has said what it is to write. */
bool runtime_is_set_by_user(const struct runtime *runtime, char *const *argv,
			    char *const *env)
{
	g_autoptr(GString) text = g_string_new(NULL);

	for (; *argv; argv++)
		g_string_append_printf(text, "%s\n", *argv);
	for (; *env; env++)
		append_without_ours(text, runtime, *env);
	return matches(runtime->users_choice, text->str);
}

/*
 * Ours come first, so that the user's own win. Without the preloaded library, a killed Node loses
 * the end of its dump. Its perf map is not buffered, and makes up for that.
 */
static void switch_on(const struct runtime *runtime, bool preloaded,
		      struct additions *additions)
{
	bool needs_map = runtime == runtime_node && !preloaded;

	for (const struct setting *s = runtime->settings; s->variable; s++)
		additions_join(additions, s->variable,
			       needs_map ? V8_FLAGS V8_MAP_FLAG : s->value,
			       s->joint);
}

void runtimes_switch_on(char *const *argv, bool preloaded,
			const struct runtime *left_off,
			struct additions *additions)
{
	for (const struct runtime *row = runtimes; row->program; row++) {
		if (row != left_off &&
		    !runtime_is_set_by_user(row, argv, additions->env) &&
		    !(row->would_fail && row->would_fail()))
			switch_on(row, preloaded, additions);
	}
}

const struct runtime *runtime_of_image(const char *path)
{
	for (const struct runtime *row = runtimes; row->name; row++) {
		if (matches(row->image, path))
			return row;
	}
	return NULL;
}

bool runtime_is_started_by(const char *path)
{
	for (const struct runtime *row = runtimes; row->name; row++) {
		if (matches(row->image, path) ||
		    (row->launchers && matches(row->launchers, path)))
			return true;
	}
	return false;
}
