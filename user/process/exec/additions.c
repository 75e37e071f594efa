// SPDX-License-Identifier: GPL-2.0-only

#include "process/exec/additions.h"
#include "process/exec/settings.h"

void additions_init(struct additions *additions)
{
	additions->env = g_get_environ();
	additions->settings = g_ptr_array_new_with_free_func(g_free);
}

void additions_exit(struct additions *additions)
{
	g_strfreev(additions->env);
	g_ptr_array_unref(additions->settings);
}

void additions_join(struct additions *additions, const char *name,
		    const char *value, const char *separator)
{
	const char *theirs = g_environ_getenv(additions->env, name);
	g_autofree char *joined = NULL;

	if (theirs && !separator)
		return;
	joined = g_strjoin(separator, value, theirs && *theirs ? theirs : NULL,
			   NULL);
	additions->env = g_environ_setenv(additions->env, name, joined, TRUE);
	g_ptr_array_add(additions->settings,
			g_strconcat(name, "=", value, NULL));
}

void additions_set(struct additions *additions, const char *name,
		   const char *value)
{
	additions->env = g_environ_unsetenv(additions->env, name);
	if (value)
		additions_join(additions, name, value, NULL);
}

char *additions_list(const struct additions *additions)
{
	GString *list = g_string_new(NULL);

	for (guint i = 0; i < additions->settings->len; i++)
		g_string_append_printf(list, "%s%s",
				       i ? SETTINGS_SEPARATOR : "",
				       (char *)additions->settings->pdata[i]);
	return g_string_free(list, FALSE);
}
