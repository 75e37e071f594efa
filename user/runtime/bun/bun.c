// SPDX-License-Identifier: GPL-2.0-only
/*
 * Bun has JavaScriptCore inside, which announces compiled functions without their files or lines.
 * A function that is still interpreted has no code of its own, and so no name.
 */

#include <string.h>

#include "runtime/bun/switch.h"
#include "runtime/jit-name.h"
#include "runtime/runtime.h"

#define PREFIX "JSC-"
/* A function's name ends in a '#' and this many characters, which are a hash of its source text. */
#define HASH_LENGTH 6

static const struct tier {
	const char *name;
	enum frame_type type;
} tiers[] = {
	{ "Baseline", FRAME_BASELINE }, { "DFG", FRAME_COMPILED },
	{ "FTL", FRAME_COMPILED },	{ "WasmBBQ", FRAME_BASELINE },
	{ "WasmOMG", FRAME_COMPILED },
};

/* Returns the tier with which @text begins, as in "DFG: ", or NULL. */
static const struct tier *find_tier(const char *text)
{
	for (size_t i = 0; i < ARRAY_SIZE(tiers); i++) {
		if (g_str_has_prefix(text, tiers[i].name) &&
		    g_str_has_prefix(text + strlen(tiers[i].name), ": "))
			return &tiers[i];
	}
	return NULL;
}

/* Bun 1.3 takes a name's UTF-8 for Latin-1, and encodes that again. */
static void undo_second_encoding(char *name)
{
	g_autofree char *once = g_str_is_ascii(name) ?
					NULL :
					g_convert(name, -1, "ISO-8859-1",
						  "UTF-8", NULL, NULL, NULL);

	if (once && g_utf8_validate(once, -1, NULL))
		stpcpy(name, once);
}

/*
 * "JSC-DFG: parse#EoE7sP", or a stub such as "JSC-Thunk: CallTrampoline". The first versions with a
 * jitdump lack the prefix. The hash is the same in each tier and each run, and takes the place of
 * the file: nothing else tells two anonymous functions, or two methods of one name, apart.
 */
static bool parse_name(char *name, const char *file, struct jit_name *ret)
{
	bool has_prefix = g_str_has_prefix(name, PREFIX);
	char *text = name + (has_prefix ? strlen(PREFIX) : 0);
	const struct tier *tier = find_tier(text);
	char *hash = tier ? strrchr(text, '#') : NULL;
	char *function;

	if (!hash || strlen(hash) != 1 + HASH_LENGTH) {
		*ret = (struct jit_name){ text, "JavaScriptCore",
					  .type = FRAME_COMPILED,
					  .layer = LAYER_NATIVE };
		return has_prefix && strstr(text, ": ");
	}

	/* The function's name moves onto the space before it, to get a NUL of its own. */
	function = text + strlen(tier->name) + 1;
	memmove(function, function + 1, hash - function - 1);
	hash[-1] = '\0';
	undo_second_encoding(function);
	*ret = (struct jit_name){
		.function = *function ? function : NAME_ANONYMOUS,
		.module = hash,
		.file = "",
		.type = tier->type,
		.tier = tier->name,
		.is_local = true,
	};
	return true;
}

const struct runtime runtime_bun = {
	.name = "Bun",
	/* npm installs it as bun.exe. */
	.detect.image = "/bun(\\.exe)?$",
	.switching = {
		.gives = "names and tiers of compiled functions",
		.doctors_command = "bun",
		.why_left_off[BUN_LACKS_SWITCH] = "it is too old to announce its code; install Bun 1.3 or later",
	},
	.naming.parse = parse_name,
	.command = {
		.program = "^bun(\\.exe)?$",
		.with_value = "^(-[rcdlF]|--(preload|require|import|config|cwd|define|loader|env-file|filter|port|conditions|title))$",
		.without_script = "^(-[ep]|--(eval|print))(=|$)",
		.subcommands = "^(run|test)$",
	},
	.advice = {
		.own_switch = "BUN_JSC_useJITDump=1",
		.switch_gives_dump = true,
	},
};
