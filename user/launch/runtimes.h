/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_LAUNCH_RUNTIMES_H
#define JITPROF_LAUNCH_RUNTIMES_H

#include <stdbool.h>

/*
 * The runtimes that we can switch on. That is done through the environment, and
 * so reaches those that a script starts. Patterns are regular expressions.
 */

struct setting {
	const char *variable;
	const char *value;
	const char *
		joint; /* goes before the user's value; NULL: that stands alone */
};

struct runtime {
	const char *name;
	const char *program; /* what doctor looks for in PATH */
	bool newer_only; /* that counts only if it matches @image */
	const char *gives;
	struct setting settings[3];
	/* In arguments or NAME=VALUE, a line each: the user has chosen. */
	const char *users_choice;
	const char *image; /* the path of a file that it maps */
	const char *files[4]; /* that our settings make it write */
	const char *preloaded; /* a command's path or first line, or NULL */
	const char *
		mentioned; /* in a shell's script, which is then preloaded too */
	const char *argument; /* the same, in any command's arguments */
	const char
		*caveat; /* how our settings can make a program fail, or NULL */
	/* A command's path or first line, if its code keeps them; or NULL */
	const char *has_frame_pointers;
	bool (*would_fail)(void); /* under our settings; or NULL */
};

extern const struct runtime runtimes[]; /* the last has no name */
extern const struct runtime *const runtime_node;

bool runtimes_switch_on(char *const *argv, bool preloaded, char ***env);
bool runtime_is_set_by_user(const struct runtime *runtime, char *const *argv,
			    char *const *env);
const struct runtime *runtime_of_image(const char *path);
bool runtime_takes_preload(const char *path, char *const *argv);

bool runtime_command_has_frame_pointers(const char *program);

#endif
