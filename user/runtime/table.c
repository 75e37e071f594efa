// SPDX-License-Identifier: GPL-2.0-only

#include "process/mapped-file.h"
#include "runtime/runtime.h"

#define RUNTIME_ROW(id, name) &runtime_##name,
static const struct runtime *const switched[] = { SWITCHED_RUNTIMES(
	RUNTIME_ROW) };

const struct runtime *const *runtime_table(void)
{
	static GPtrArray *table;

	if (g_once_init_enter(&table)) {
		GPtrArray *rows = g_ptr_array_new();

		for (int id = 0; id < NR_SWITCHED_RUNTIMES; id++)
			g_ptr_array_add(rows, (void *)switched[id]);
		for (const struct runtime *row = other_runtimes; row->name;
		     row++)
			g_ptr_array_add(rows, (void *)row);
		g_ptr_array_add(rows, NULL);
		g_once_init_leave(&table, rows);
	}
	return (const struct runtime *const *)table->pdata;
}

int runtime_index(const struct runtime *runtime)
{
	for (int id = 0; id < NR_SWITCHED_RUNTIMES; id++) {
		if (switched[id] == runtime)
			return id;
	}
	return NR_SWITCHED_RUNTIMES + (int)(runtime - other_runtimes);
}

bool pattern_matches(const char *pattern, const char *text)
{
	static GHashTable *compiled;
	GRegex *regex;

	if (!pattern)
		return false;

	compiled = compiled ?: g_hash_table_new(NULL, NULL);
	regex = g_hash_table_lookup(compiled, pattern);
	if (!regex) {
		regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0,
				    NULL);
		g_hash_table_insert(compiled, (void *)pattern, regex);
	}
	return g_regex_match(regex, text, 0, NULL);
}

const struct runtime *runtime_of_image(const char *path)
{
	g_autofree char *plain = path_before_deletion(path);

	for_each_runtime(runtime) {
		if (pattern_matches(runtime->detect.image, plain))
			return runtime;
	}
	return NULL;
}

const struct runtime *runtime_of_dump(int fd)
{
	for_each_runtime(runtime) {
		if (runtime->detect.wrote_dump &&
		    runtime->detect.wrote_dump(fd))
			return runtime;
	}
	return NULL;
}

bool runtime_is_started_by(const char *path)
{
	for_each_runtime(runtime) {
		if (pattern_matches(runtime->detect.image, path) ||
		    pattern_matches(runtime->detect.launchers, path))
			return true;
	}
	return false;
}

const struct runtime *runtime_with_agent(void)
{
	for_each_runtime(runtime) {
		if (runtime->agent.library)
			return runtime;
	}
	g_assert_not_reached();
}

char *runtime_why_no_samples(const struct runtime *runtime, u32 event)
{
	GString *text = g_string_new(NULL);
	const char *separator = "; leave it out, or profile a program on ";

	if (runtime)
		g_string_printf(text, "%s cannot give it", runtime->name);
	else
		g_string_assign(
			text, "only a runtime can give it, and there is none");
	for_each_runtime(other) {
		if (!(other->samples.events & event))
			continue;
		g_string_append_printf(text, "%s%s", separator, other->name);
		separator = " or ";
	}
	return g_string_free(text, FALSE);
}

bool runtimes_is_pinned(const struct stack *stack)
{
	for_each_runtime(runtime) {
		if (runtime->samples.is_pinned &&
		    runtime->samples.is_pinned(stack))
			return true;
	}
	return false;
}

const struct runtime *runtime_with_frames(const struct runtime *likely)
{
	if (likely && likely->advice.frame_pointer_switch)
		return likely;

	for_each_runtime(runtime) {
		if (runtime->advice.frame_pointer_switch)
			return runtime;
	}
	g_assert_not_reached();
}

const struct runtime *runtime_with_patchpoints(const struct runtime *likely)
{
	if (likely && likely->is_patchpoint)
		return likely;

	for_each_runtime(runtime) {
		if (runtime->is_patchpoint)
			return runtime;
	}
	g_assert_not_reached();
}

bool runtimes_is_root(const char *name, const char *path)
{
	g_autofree char *plain = path_before_deletion(path);

	for_each_runtime(runtime) {
		if (!g_strcmp0(name, runtime->naming.root_function) &&
		    pattern_matches(runtime->naming.root_image, plain))
			return true;
	}
	return false;
}

bool runtimes_only_waits(const char *label)
{
	for_each_runtime(runtime) {
		if (pattern_matches(runtime->frames.waiting, label))
			return true;
	}
	return false;
}

bool runtimes_is_patchpoint(const u8 *end)
{
	for_each_runtime(runtime) {
		if (runtime->is_patchpoint && runtime->is_patchpoint(end))
			return true;
	}
	return false;
}
