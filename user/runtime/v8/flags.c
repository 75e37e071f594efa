// SPDX-License-Identifier: MIT

#include <string.h>

#include "base/types.h"
#include "runtime/v8/flags.h"

static bool skip(const char **text, const char *word)
{
	bool is_there = !strncmp(*text, word, strlen(word));

	*text += is_there ? strlen(word) : 0;
	return is_there;
}

bool v8_has_flag(const char *text, const char *flag)
{
	while (text && (text = strstr(text, "--"))) {
		size_t i = 0;

		if (skip(&text, V8_FLAGS)) {
			skip(&text, V8_MAP_FLAG);
			continue;
		}
		/* To V8, an underscore is a dash. */
		for (text += 2;
		     flag[i] && flag[i] == (text[i] == '_' ? '-' : text[i]);)
			i++;
		if (!flag[i] && strchr(" =,'\"", text[i]))
			return true;
	}
	return false;
}

static bool asks(char *const *argv, const char *flags_variable,
		 const char *flag)
{
	for (; *argv; argv++) {
		if (v8_has_flag(*argv, flag))
			return true;
	}
	return v8_has_flag(flags_variable, flag);
}

bool v8_dump_is_wanted(char *const *argv, const char *flags_variable)
{
	return asks(argv, flags_variable, "perf-prof");
}

bool v8_map_is_wanted(char *const *argv, const char *flags_variable)
{
	return asks(argv, flags_variable, "perf-basic-prof") ||
	       asks(argv, flags_variable, "perf-basic-prof-only-functions");
}

bool v8_log_is_wanted(char *const *argv, const char *flags_variable)
{
	static const char *const flags[] = {
		"prof",
		"log",
		"log-all",
		"log-code",
		"log-deopt",
		"log-ic",
		"log-maps",
		"log-source-code",
		"log-function-events",
		"log-timer-events",
		"log-internal-timer-events",
	};

	for (size_t i = 0; i < ARRAY_SIZE(flags); i++) {
		if (asks(argv, flags_variable, flags[i]))
			return true;
	}
	return false;
}
