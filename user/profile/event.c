// SPDX-License-Identifier: GPL-2.0-only

#include "profile/event.h"
#include "base/error.h"
#include "base/text.h"

const char *const thread_state_names[STATES] = {
	[STATE_RUNNING] = "running",
	[STATE_PREEMPTED] = "preempted",
	[STATE_SLEEPING] = "sleeping",
	[STATE_UNINTERRUPTIBLE] = "uninterruptible",
	[STATE_UNMOUNTED] = "unmounted",
	[STATE_PINNED] = "pinned",
};

static void clear_field(void *field)
{
	g_free(((struct field *)field)->name);
}

static void destroy_event(void *data)
{
	struct event *event = data;

	g_array_unref(event->fields);
	g_free(event->name);
	g_free(event);
}

GPtrArray *events_create(void)
{
	return g_ptr_array_new_with_free_func(destroy_event);
}

/* Returns the event called @name, and adds it if needed. A new event has @is_cpu set. */
struct event *events_add(GPtrArray *events, const char *name)
{
	g_autofree char *clean = text_clean(name, strlen(name));
	struct event *event;

	for (guint i = 0; i < events->len; i++) {
		event = events->pdata[i];
		if (!strcmp(event->name, clean))
			return event;
	}
	event = g_new(struct event, 1);
	*event = (struct event){
		.id = events->len,
		.name = g_steal_pointer(&clean),
		.is_cpu = true,
		.format = "",
		.fields = g_array_new(FALSE, FALSE, sizeof(struct field)),
	};
	g_array_set_clear_func(event->fields, clear_field);
	g_ptr_array_add(events, event);
	return event;
}

/* perf calls its clock "cpu-clock", and adds modifiers such as ":u". */
static bool goes_by(const struct event *event, const char *name)
{
	const char *rest = event->name + MIN(strlen(name), strlen(event->name));

	if (!strcmp(name, "cpu"))
		return event_is_plain(event);
	return g_str_has_prefix(event->name, name) && *rest == ':' &&
	       !rest[1 + strspn(rest + 1, "ukhpPGHSDW")];
}

/* Returns the event that the user means by @name, or NULL after fail(). */
const struct event *events_find(const GPtrArray *events, const char *name)
{
	g_autoptr(GString) names = g_string_new(NULL);

	for (guint i = 0; i < events->len; i++) {
		const struct event *event = events->pdata[i];

		if (!strcmp(event->name, name))
			return event;
		g_string_append_printf(names, "%s%s", i ? ", " : "",
				       event->name);
	}
	for (guint i = 0; i < events->len; i++) {
		if (goes_by(events->pdata[i], name))
			return events->pdata[i];
	}
	failure_set("the input has no event '%s'; choose from %s", name,
		    names->str);
	return NULL;
}

/* A name may have a PMU before it, as in "cpu_core/cycles/u", and modifiers or terms after it. */
struct event event_by_name(const char *name)
{
	g_autoptr(GRegex) regex = g_regex_new(
		"^(?:\\w+/)?(?:(cpu|cpu[-_]time|cpu-clock|task-clock)|(?:cpu-)?cycles)(?:[,/][^:]*?)?(?:[:/]([ukhpPGHSDW]*))?$",
		G_REGEX_RAW, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	g_autofree char *clock = NULL, *modifiers = NULL;
	bool has_user, has_kernel;

	/* In "cpu/cache-misses/", "cpu" is the PMU. */
	if (g_str_has_prefix(name, "cpu/"))
		name += strlen("cpu/");
	if (!g_regex_match(regex, name, 0, &match))
		return (struct event){ 0 };
	clock = g_match_info_fetch(match, 1);
	modifiers = g_match_info_fetch(match, 2);
	has_user = modifiers && strchr(modifiers, 'u');
	has_kernel = modifiers && strchr(modifiers, 'k');
	return (struct event){
		.is_cpu = true,
		.is_time = clock && *clock,
		.has_clock = clock && *clock,
		.excludes_user = has_kernel && !has_user,
		.excludes_kernel = has_user && !has_kernel,
	};
}
