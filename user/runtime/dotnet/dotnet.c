// SPDX-License-Identifier: GPL-2.0-only
/* .NET writes a jitdump and a perf map, and its generated code keeps frame pointers. */

#include <string.h>

#include "runtime/runtime.h"

static enum frame_type type_of_tier(const char *tier)
{
	static const char *const quick[] = { "QuickJitted", "MinOptJitted",
					     "Tier0", "InstrumentedTier",
					     NULL };

	return g_strv_contains(quick, tier) ? FRAME_BASELINE : FRAME_COMPILED;
}

/* "instance void [Assembly] Name.Space.Class::Method(int32)[OptimizedTier1]" */
static bool parse_name(char *name, const char *file, struct jit_name *ret)
{
	char *colons = strstr(name, "::"), *open, *close, *end, *tier;

	close = colons ? g_strrstr_len(name, colons - name, "] ") : NULL;
	open = close ? memrchr(name, '[', close - name) : NULL;
	end = open ? strrchr(colons, ')') : NULL;
	if (!end || open == name || open[-1] != ' ' || open + 1 == close)
		return false;

	tier = end + 1;
	if (*tier && (*tier++ != '[' || !g_str_has_suffix(tier, "]")))
		return false;

	tier[strcspn(tier, "]")] = '\0';
	end[1] = '\0';
	*close = '\0';
	jit_name_remove_serials(close + 2);
	*ret = (struct jit_name){
		close + 2,    open + 1,
		"",	      .type = type_of_tier(tier),
		.tier = tier, .hides_caller = !strcmp(tier, "OptimizedTier1OSR")
	};
	return true;
}

/* If an instruction of @size bytes that begins with @start ends at *@end, moves *@end before it. */
static bool follows(const u8 **end, const char *start, size_t size)
{
	if (memcmp(*end - size, start, strlen(start)) != 0)
		return false;

	*end -= size;
	return true;
}

/* "jg past; lea rdi, [rbp + counter]; mov esi, offset; call helper", in their encodings */
static bool is_patchpoint(const u8 *end)
{
	return (follows(&end, "\xe8", 5) || follows(&end, "\xff\x15", 6)) &&
	       (follows(&end, "\xbe", 5) || follows(&end, "\x33\xf6", 2)) &&
	       (follows(&end, "\x48\x8d\x7d", 4) ||
		follows(&end, "\x48\x8d\xbd", 7)) &&
	       follows(&end, "\x7f", 2);
}

const struct runtime runtime_dotnet = {
	.name = ".NET",
	.detect = { .image = "/libcoreclr\\.so$", .launchers = "/dotnet$" },
	.switching = {
		.gives = "names and tiers",
		.doctors_command = "dotnet",
		.users_choice = "(^| )(DOTNET|COMPlus)_PerfMapEnabled=",
		.byproducts = { { "jit-PID.dump" }, { "perf-PID.map" }, { "perfinfo-PID.map" } },
	},
	.is_patchpoint = is_patchpoint,
	.naming = {
		.parse = parse_name,
		/* Of types, proxies, stubs, compiled expressions and regular expressions */
		.serials = " /\\* MT: 0x[0-9a-f]+ \\*/|\\bgeneratedProxy\\K_\\d+\\b"
			   "|^stub\\K<\\d+>|::(?:lambda_method|Regex(?=\\d+_))\\K\\d+",
	},
	.advice = {
		.own_switch = "DOTNET_PerfMapEnabled=1 DOTNET_PerfMapStubGranularity=2",
		.switch_gives_dump = true,
	},
};
