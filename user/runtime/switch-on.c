// SPDX-License-Identifier: GPL-2.0-only

#include <string.h>

#include "protocol/runtime-event.h"
#include "runtime/switch-on.h"

static const struct setting *settings_of(const struct runtime *runtime)
{
	return switches[runtime_index(runtime)]->settings;
}

/* Appends the variable @entry as a line. A script may have put its own words around ours. */
static void append_without_ours(GString *text, const struct runtime *runtime,
				const char *entry)
{
	g_autoptr(GString) rest = g_string_new(entry);

	for (const struct setting *s = settings_of(runtime); s->value; s++) {
		g_autofree char *ours =
			g_strconcat(s->variable, "=", s->value, NULL);
		g_autofree char *longer =
			g_strconcat(s->value,
				    runtime->switching.suffix_without_library,
				    NULL);

		if (!strcmp(entry, ours))
			return;
		if (!s->separator || !g_str_has_prefix(entry, s->variable))
			continue;
		g_string_replace(rest, longer, "", 0);
		g_string_replace(rest, s->value, "", 0);
	}
	g_string_append_printf(text, "%s\n", rest->str);
}

bool runtime_is_set_by_user(const struct runtime *runtime, char *const *argv,
			    char *const *env)
{
	g_autoptr(GString) text = g_string_new(NULL);

	for (; *argv; argv++)
		g_string_append_printf(text, "%s\n", *argv);
	for (; *env; env++)
		append_without_ours(text, runtime, *env);
	return pattern_matches(runtime->switching.users_choice, text->str);
}

/* A process that has ended or has overwritten its environment shows no variable at all. */
static bool shows_variables(char *const *env)
{
	for (; *env; env++) {
		if (strchr(*env, '='))
			return true;
	}
	return false;
}

bool runtime_lost_our_setting(const struct runtime *runtime, char *const *env)
{
	const struct setting *ours = settings_of(runtime);

	return ours->variable && shows_variables(env) &&
	       !strstr(g_environ_getenv((char **)env, ours->variable) ?: "",
		       ours->value);
}

/* Our values come first, so that the user's own win. */
static void add_settings(const struct runtime *runtime,
			 const struct runtime_launch *launch)
{
	const char *suffix = launch->has_library ?
				     NULL :
				     runtime->switching.suffix_without_library;

	for (const struct setting *s = settings_of(runtime); s->value; s++) {
		g_autofree char *value = g_strconcat(s->value, suffix, NULL);

		additions_join(launch->additions, s->variable, value,
			       s->separator);
		suffix = NULL;
	}
}

/* Returns the hazard for which @runtime is left off. */
static u8 switch_on(const struct runtime *runtime,
		    const struct runtime_launch *launch)
{
	const struct runtime_switching *switching = &runtime->switching;
	u8 hazard;

	if (runtime_is_set_by_user(runtime, launch->argv,
				   launch->additions->env))
		return HAZARD_NONE;

	hazard = switching->find_hazard ? switching->find_hazard(launch->argv) :
					  HAZARD_NONE;
	if (hazard)
		return hazard;

	if (switching->switch_on)
		switching->switch_on(launch);
	else
		add_settings(runtime, launch);
	if (switching->switch_events_on)
		switching->switch_events_on(launch);
	return HAZARD_NONE;
}

void runtimes_switch_on(const struct runtime_launch *launch,
			struct hazards *ret)
{
	if (launch->has_library)
		additions_set(launch->additions, IN_PROCESS_VARIABLE, "1");
	additions_set(launch->additions, RUNTIME_EVENTS_VARIABLE,
		      launch->has_library && launch->events_dir ? "1" : NULL);
	for (int id = 0; id < NR_SWITCHED_RUNTIMES; id++)
		ret->of[id] = switch_on(runtime_at(id), launch);
}

const char *runtime_why_left_off(const struct runtime *runtime, u8 hazard)
{
	if (hazard == HAZARD_FILE_LIMITS)
		return "its limits may leave no room for the files that name its code; lift 'ulimit -f', and raise 'ulimit -n' to 64";
	if (hazard == HAZARD_NO_TMP)
		return "it cannot write in /tmp; give it a /tmp that it can write in";
	if (hazard == HAZARD_NO_SPOOL)
		return "it can write neither in the recording nor in /tmp; give it a /tmp that it can write in";
	return runtime->switching.why_left_off[hazard];
}
