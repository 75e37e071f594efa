/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_RUNTIME_SWITCH_H
#define JITPROF_RUNTIME_SWITCH_H

#include "process/exec/start.h"
#include "runtime/list.h"

/*
 * A runtime's switch is the part of the environment that makes the runtime announce its code.
 * The reader adds the switches to the command's environment. Before each exec, the reader or the
 * preloaded library takes a switch out again if there is a hazard: a reason why the runtime would
 * fail, or behave differently, with its switch on.
 *
 * The preloaded library asks about hazards in a child of vfork() or in a signal handler, so the
 * functions of struct runtime_switch must not allocate memory, take a lock or use much stack.
 */

enum {
	HAZARD_NONE,
	HAZARD_FILE_LIMITS, /* the process's limits leave no room for a dump */
	HAZARD_NO_TMP, /* the process cannot write in /tmp */
	HAZARD_NO_SPOOL, /* nor can the process write in a spool */
	HAZARD_FIRST_OWN, /* each runtime numbers its own hazards from here */
	NR_HAZARDS = 12
};

struct hazards {
	u8 of[NR_SWITCHED_RUNTIMES];
};

struct setting {
	const char *variable;
	/* An odd spelling, such as "01" or a doubled space, tells our value from the user's. */
	const char *
		value; /* or NULL, for a variable that only switch_events_on() sets */
	/* This goes between our value and the user's. If it is NULL, the user's stands alone. */
	const char *separator;
};

/* The reader sets this variable if the preloaded library is to use the in-process switches. */
#define IN_PROCESS_VARIABLE "JITPROF_SWITCH"

enum config_file {
	CONFIG_IS_OTHER,
	CONFIG_SWITCHES_ON,
	CONFIG_IS_REFUSED, /* the file is ours, but the user has chosen otherwise */
};

/*
 * Some switches are too dangerous for an environment that every program inherits. The preloaded
 * library turns such a switch on inside the runtime's own process, before main(), and takes the
 * setting out for any program that the runtime starts. These functions may allocate memory. Only
 * the first two, and either @setting or switch_on(), are required.
 */
struct in_process_switch {
	/* Is called at the start of every program, so it should go by a weak symbol first. */
	bool (*is_this_process)(void);
	bool (*is_set_by_user)(char *const *argv);
	u8 (*find_hazard)(void);
	const char *setting; /* NAME=VALUE, in an odd spelling */
	const char *
		separator; /* required if the user may have set the variable too */
	void (*switch_on)(void);
	/* For a switch that is a file. This sees each path that the program opens with fopen(). */
	enum config_file (*judge_file)(const char *path);

	/* A dump that these two recognize goes to a spool; see preload/own-dump.h. */
	bool (*is_dump)(const char *path);
	bool (*is_dump_directory)(const char *path);
	/* Code may run before its record is written, so the module must not stamp the writes. */
	bool writes_late;
};

struct runtime_switch {
	/* The first setting is the one that switches the runtime on. */
	struct setting settings[4];
	/* The commands that start the runtime. A version number may follow each name. */
	const char *commands[7];
	bool needs_tmp; /* the runtime fails or complains if it cannot write in /tmp */
	/* Whether the user has told this program what to announce; or NULL */
	bool (*is_set_by_user)(const struct start *start);
	/* Returns one of the runtime's own hazards, or HAZARD_NONE; or NULL */
	u8 (*find_hazard)(const struct start *start);
	/* A switch has either this or @settings. */
	struct in_process_switch in_process;
};

#define DECLARE_SWITCH(id, name) \
	extern const struct runtime_switch switch_##name;
SWITCHED_RUNTIMES(DECLARE_SWITCH)

extern const struct runtime_switch *const switches[NR_SWITCHED_RUNTIMES];

/* Whether @name is one of the commands of any switch. */
bool is_runtime_command(const char *name);
/* Returns the hazard of the calling process that may concern any runtime, or HAZARD_NONE. */
u8 common_hazard(void);
/* Whether @hazard, a result of common_hazard(), is a reason to leave @runtime off. */
bool common_hazard_applies(u8 hazard, const struct runtime_switch *runtime);
bool resource_is_limited(int resource, u64 least);
/* Whether the calling process may write in one of the reader's spools. */
bool can_write_in_a_spool(void);
/* Whether the last part of @path is jit-PID.dump, with the caller's pid. */
bool path_has_own_dump_name(const char *path);
/* Adds the hazards of @from for those runtimes that have none in @to. */
void hazards_merge(struct hazards *to, const struct hazards *from);

#endif /* JITPROF_RUNTIME_SWITCH_H */
