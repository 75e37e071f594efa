/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_RUNTIME_PHP_SWITCH_H
#define JITPROF_RUNTIME_PHP_SWITCH_H

#include "runtime/switch.h"

/* This variable tells the preloaded library where the reader has put our ini file. */
#define PHP_DIRECTORY_VARIABLE "JITPROF_PHP_INI_DIR"
#define PHP_INI_NAME "jitprof.ini"
#define PHP_SETTING "opcache.jit_debug"

enum {
	PHP_NO_INI_FILE = HAZARD_FIRST_OWN,
};

#endif /* JITPROF_RUNTIME_PHP_SWITCH_H */
