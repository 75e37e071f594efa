/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_RUNTIME_H
#define JITPROF_RUNTIME_RUNTIME_H

#include <stdbool.h>

#include "process/exec/additions.h"

/*
 * The runtimes that we recognize. Those that have a @program we also switch on. That is done
 * through the environment, and so reaches those that a script starts. Patterns are regular
 * expressions.
 */

struct setting {
	const char *variable;
	const char *value;
	/* Goes before the user's value; NULL: that stands alone */
	const char *joint;
};

struct runtime {
	const char *name;
	const char *program; /* what doctor looks for in PATH */
	const char *gives;
	/* What a user starts it with, to have its code named; or NULL */
	const char *own_switch;
	/* Gives a perf map, which is not buffered as its jitdump is; or NULL. */
	const char *map_switch;
	const char *instead; /* what to do if it has no such switch; or NULL */
	bool newer_only; /* @program counts only if it matches @image */
	bool interprets; /* unless it is switched on, stacks have only the interpreter's functions */
	bool switch_is_for_jit; /* @own_switch names compiled code, and no interpreted function */
	bool takes_agent;
	bool buffers_map; /* its perf map is whole only once it has exited */
	bool switch_gives_dump; /* and not only a perf map */
	/* Where in its generated code stacks are usually cut; or NULL */
	const char *why_cut;
	struct setting settings[3];
	/* In arguments or NAME=VALUE, a line each: the user has chosen. */
	const char *users_choice;
	const char *image; /* the path of a file that it maps */
	const char *files[4]; /* that our settings make it write */
	const char *
		launchers; /* the path of a program that loads @image, or NULL */
	unsigned int signs; /* that tell why it was left off */
	/* How our settings can make a program fail, or NULL */
	const char *caveat;
	const char *
		cost; /* of our settings, if users must hear of it beforehand; or NULL */
	bool (*would_fail)(void); /* under our settings; or NULL */
};

extern const struct runtime
	runtimes[]; /* those with a program come first, and the last has no name */
extern const struct runtime *const runtime_node;
extern const struct runtime *const runtime_python;

/* @left_off may be NULL. */
void runtimes_switch_on(char *const *argv, bool preloaded,
			const struct runtime *left_off,
			struct additions *additions);
bool runtime_is_set_by_user(const struct runtime *runtime, char *const *argv,
			    char *const *env);
const struct runtime *runtime_of_image(const char *path);
/* Whether the program at @path is a runtime, or a launcher of one. */
bool runtime_is_started_by(const char *path);

#endif
