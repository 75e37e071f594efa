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

/* Returns how much of @flag is at the start of @text. To V8, an underscore is a dash. */
static size_t common_length(const char *text, const char *flag)
{
	size_t i = 0;

	while (flag[i] && flag[i] == (text[i] == '_' ? '-' : text[i]))
		i++;
	return i;
}

bool v8_has_flag(const char *text, const char *flag)
{
	while (text && (text = strstr(text, "--"))) {
		size_t i;

		if (skip(&text, V8_FLAGS)) {
			skip(&text, V8_MAP_FLAG);
			continue;
		}
		text += 2;
		i = common_length(text, flag);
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

bool v8_flags_may_be_frozen(char *const *argv)
{
	return asks(argv, NULL, "freeze-flags-after-init");
}

static bool asks_for_traces(const char *text)
{
	static const char *const starts[] = {
		"trace-deopt",	 "trace-opt",	     "trace-osr",
		"trace-turbo",	 "trace-maglev",     "trace-baseline",
		"trace-wasm",	 "trace-concurrent", "print-",
		"redirect-code",
	};

	while (text && (text = strstr(text, "--"))) {
		text += 2;
		for (size_t i = 0; i < ARRAY_SIZE(starts); i++) {
			if (!starts[i][common_length(text, starts[i])])
				return true;
		}
	}
	return false;
}

bool v8_traces_are_wanted(char *const *argv, const char *flags_variable)
{
	for (; *argv; argv++) {
		if (asks_for_traces(*argv))
			return true;
	}
	return asks_for_traces(flags_variable);
}
