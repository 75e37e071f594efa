/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_OUTPUT_JFR_NAMES_H
#define JITPROF_OUTPUT_JFR_NAMES_H

#include "profile/profile.h"

/*
 * Makes the names of JFR's classes and methods. Each function returns text that every JFR reader
 * can parse, whatever the input. Free the text with g_free().
 */

char *jfr_holder_name(const struct function *function);
char *jfr_class_name(const char *signature);
char *jfr_method_name(const struct function *function);
char *jfr_descriptor(const char *signature);

#endif
