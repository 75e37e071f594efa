/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_DOTNET_NAMES_SIGNATURE_H
#define JITPROF_RUNTIME_DOTNET_NAMES_SIGNATURE_H

#include <stdbool.h>

/*
 * The runtime prints a method's signature in one way for its jitdump, and in an older way for its
 * events. The events' words are translated, so that most functions have the same name from both.
 * Events lack some parts of a type's name, and diff can do without those parts.
 */

/* Returns an event's @signature in the words of a jitdump, to be freed with g_free(). */
char *signature_translate(const char *signature);

/*
 * Removes from the parameters of @function what events lack: each type's assembly, enclosing
 * classes, quotes and modifiers, and each function pointer's calling convention.
 */
void signature_shorten(char *function);

/* Whether two overloads can have the same translated @parameters. */
bool signature_is_ambiguous(const char *parameters);

#endif /* JITPROF_RUNTIME_DOTNET_NAMES_SIGNATURE_H */
