/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_HOTSPOT_NAMES_H
#define JITPROF_RUNTIME_HOTSPOT_NAMES_H

#include "runtime/jit-name.h"

/*
 * The names of Java's methods and classes, and of the Ruby and Clojure functions that are compiled
 * to Java methods.
 */

/* See struct runtime_naming. */
bool java_name_parse(char *name, const char *file, struct jit_name *ret);
/* "[[I" becomes "int[][]". Free the result with g_free(). */
char *java_type_name(const char *signature);
/* Turns the name of a Java method into a Ruby method's, if JRuby has generated the method. */
void jruby_name_refine(struct jit_name *name, const char *file);
/* The same for a Clojure function. Returns whether @file is Clojure's. */
bool clojure_name_refine(struct jit_name *name, const char *file);

#endif /* JITPROF_RUNTIME_HOTSPOT_NAMES_H */
