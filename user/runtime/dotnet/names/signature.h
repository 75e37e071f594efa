/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_DOTNET_NAMES_SIGNATURE_H
#define JITPROF_RUNTIME_DOTNET_NAMES_SIGNATURE_H

/*
 * The runtime prints a method's signature in one way for its jitdump, and in an older way for its
 * events. A function must have the same name from both. So the events' words are translated, and
 * what only a jitdump has is removed.
 */

/* Returns an event's @signature in the words of a jitdump, to be freed with g_free(). */
char *signature_translate(const char *signature);

/*
 * Removes from @parameters each type's assembly, enclosing classes, quotes and modifiers, and each
 * function pointer's calling convention.
 */
void signature_simplify(char *parameters);

#endif /* JITPROF_RUNTIME_DOTNET_NAMES_SIGNATURE_H */
