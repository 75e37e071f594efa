/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_LAUNCH_PRELOAD_H
#define JITPROF_LAUNCH_PRELOAD_H

#include <stdbool.h>

#define PRELOAD_LIBRARY "libjitprof-preload.so"

enum preload_mode {
	PRELOAD_IF_RECOGNISED,
	PRELOAD_ALWAYS,
	PRELOAD_NEVER,
};

bool command_is_32_bit(const char *program);
char *library_path(const char *name);
bool preload_library_is_usable(const char *path);
int preload_switch_on(enum preload_mode mode, char *const *argv,
		      const char *v8_dir, char ***env);

#endif /* JITPROF_LAUNCH_PRELOAD_H */
