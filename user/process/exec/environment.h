/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_PROCESS_EXEC_ENVIRONMENT_H
#define JITPROF_PROCESS_EXEC_ENVIRONMENT_H

#include <stdbool.h>
#include <stddef.h>

/*
 * Editing an environment without allocating memory. A setting is a text NAME=VALUE. Its value may
 * be only a part of the variable's, which a space, a colon or a comma parts from the rest.
 */
struct environment {
	char **entries; /* with room for each setting that is added */
	char *room; /* for the text of changed entries */
	size_t left;
};

/* The value of a variable, or NULL. @name may be a whole setting. */
const char *environment_get(char *const *entries, const char *name);
bool environment_has(char *const *entries, const char *setting);

/* The setting's value goes in front of any that is there, with a colon. */
void environment_add(struct environment *env, const char *setting);
/* A variable that has nothing else is removed. */
void environment_remove(struct environment *env, const char *setting);

#endif
