/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_PROCESS_EXEC_ENVIRONMENT_H
#define JITPROF_PROCESS_EXEC_ENVIRONMENT_H

#include <stdbool.h>
#include <stddef.h>

/*
 * Edits an environment without allocating memory. A setting is a string NAME=VALUE. The
 * setting's value may be only one part of the variable's value, separated from the other parts
 * by a space, a colon or a comma.
 */
struct environment {
	char **entries; /* with room for each setting that is added */
	char *room; /* for the text of changed entries */
	size_t left;
};

/* The value of a variable, or NULL. @name may be a whole setting. */
const char *environment_get(char *const *entries, const char *name);
bool environment_has(char *const *entries, const char *setting);

/* Puts the setting's value and a colon in front of any value that the variable has. */
void environment_add(struct environment *env, const char *setting);
/* Removes the setting's value, and the variable too if nothing else is left in it. */
void environment_remove(struct environment *env, const char *setting);

#endif
