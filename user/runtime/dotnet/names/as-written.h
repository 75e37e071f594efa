/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_DOTNET_NAMES_AS_WRITTEN_H
#define JITPROF_RUNTIME_DOTNET_NAMES_AS_WRITTEN_H

/*
 * The C# compiler moves the bodies of async methods, iterators, lambdas and local functions into
 * methods and classes that it makes up. Their names tell where the user wrote them:
 *
 *   Shop+<PriceAsync>d__1::MoveNext()                   Shop::PriceAsync
 *   Shop+<>c::<Total>b__2_0(int32)                      Shop::Total.lambda#0(int32)
 *   Shop::<Total>g__Round|2_1(int32)                    Shop::Total.Round(int32)
 *   Shop+<>c__DisplayClass2_0+<<Total>b__3>d::MoveNext()    Shop::Total.lambda#3
 *
 * A state machine's name does not tell the method's parameters, so none are shown.
 */

/*
 * @function is "Class::Method(parameters)". Returns NULL if that is how the user wrote it. Free
 * the result with g_free().
 */
char *name_as_written(const char *function);

#endif /* JITPROF_RUNTIME_DOTNET_NAMES_AS_WRITTEN_H */
