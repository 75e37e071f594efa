/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_OUTPUT_JFR_NAMES_H
#define JITPROF_OUTPUT_JFR_NAMES_H

#include "profile/profile.h"

/* Each returns text that every reader can parse, whatever it is given. Free it with g_free(). */

char *jfr_holder_name(const struct function *function);
char *jfr_class_name(const char *signature);
char *jfr_method_name(const struct function *function);
char *jfr_descriptor(const char *signature);

#endif
