/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_PROCESS_EXEC_ADDITIONS_H
#define JITPROF_PROCESS_EXEC_ADDITIONS_H

#include <glib.h>

/* The command's environment, and a list of what we have added to it; see process/exec/settings.h. */
struct additions {
	char **env;
	GPtrArray *settings;
};

void additions_init(struct additions *additions);
void additions_exit(struct additions *additions);

/*
 * Puts @value and @separator in front of the user's value. If @separator is NULL, a variable
 * that the user has set is left unchanged.
 */
void additions_join(struct additions *additions, const char *name,
		    const char *value, const char *separator);
/*
 * Replaces a variable of our own, which an outer jitprof-read may have set. A NULL @value
 * removes it.
 */
void additions_set(struct additions *additions, const char *name,
		   const char *value);
/* The value for SETTINGS_VARIABLE. Free it with g_free(). */
char *additions_list(const struct additions *additions);

#endif
