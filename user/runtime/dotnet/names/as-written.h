/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_DOTNET_NAMES_AS_WRITTEN_H
#define JITPROF_RUNTIME_DOTNET_NAMES_AS_WRITTEN_H

#include "base/types.h"

/*
 * The C# compiler moves the body of an async method or an iterator into a state machine, which is a
 * class that the compiler makes up. The name of that class tells which method the user wrote:
 *
 *   Shop+<PriceAsync>d__1::MoveNext()    Shop::PriceAsync
 *
 * The name does not tell the method's parameters, so none are shown.
 */

/*
 * @function is "Class::Method(parameters)". Returns NULL unless that is the body of a state
 * machine. Free the result with g_free().
 */
char *name_as_written(const char *function);

/*
 * Finds the 1 of "<PriceAsync>d__1" in @name, which need not end in a NUL. The state machines of
 * overloads differ only in that number.
 */
bool state_machine_number(const char *name, size_t size, u32 *ret);

#endif /* JITPROF_RUNTIME_DOTNET_NAMES_AS_WRITTEN_H */
