/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_RUNTIME_H
#define JITPROF_RUNTIME_RUNTIME_H

#include "process/exec/additions.h"
#include "protocol/runtime-event.h"
#include "protocol/runtime-sample.h"
#include "runtime/jit-name.h"
#include "runtime/switch.h"

/*
 * All that jitprof knows of one runtime. Code outside runtime/ names no runtime, and learns of
 * each through this struct. Only the name and detect.image are required; every other member may be
 * zero. A pattern is a regular expression.
 */

/* How the runtime is recognized, by what a process maps. */
struct runtime_detection {
	const char *
		image; /* a pattern for the path of a file that has the runtime's code */
	const char *
		launchers; /* a pattern for the path of a program that loads @image */
	/* For a runtime in a file of another name: whether the runtime wrote the jitdump of @fd */
	bool (*wrote_dump)(int fd);
	bool is_library; /* it generates code inside another runtime's process */
};

/* The command that is about to be started. */
struct runtime_launch {
	char *const *argv;
	bool has_library; /* the command is offered the preloaded library */
	const char *agent_options; /* see protocol/agent-log.h */
	const char *scratch_dir; /* lasts as long as the command; or NULL */
	struct additions *additions; /* to the command's environment */
	bool copies_stacks; /* if false, stacks are found by frame pointers alone */
	/* Where a runtime may write the events of -e jit; or NULL, if those are not wanted */
	const char *events_dir;
	/* The SAMPLED_* that a runtime may write to @spool_dir, with no way to stop before its process ends */
	u32 lasting_samples;
	const char *spool_dir;
};

/* A file that the runtime writes only because we have switched the runtime on. */
struct byproduct {
	const char *
		name; /* a glob, in which PID stands for the process's own pid */
	/* The file lies beside the jitdump. Otherwise it may also be in /tmp or $TMPDIR. */
	bool is_beside_dump;
	/* Where the preloaded library is, a file of this name is one that the user has asked for. */
	bool is_prevented_by_library;
	/* Decides by a process's arguments and environment, in place of users_choice. */
	bool (*is_unwanted)(char *const *argv, char *const *env);
	/* The file is removed only if this function agrees. */
	bool (*has_nothing_wanted)(int dir, const char *name);
};

/* The reader's side of switching the runtime on; runtime/switch.h has the rest. */
struct runtime_switching {
	const char *gives; /* what doctor says that a profile will have */
	const char *doctors_command; /* what doctor looks for in PATH, or NULL */
	bool command_must_match_image; /* because older versions have the same command */
	/*
	 * A pattern for an argument or a NAME=VALUE by which the user has said what the runtime is
	 * to write. The runtime is then left as it is, and its files stay.
	 */
	const char *users_choice;
	/* This follows the first setting's value if the command lacks the preloaded library. */
	const char *suffix_without_library;
	/* Is called in place of adding the switch's settings. */
	void (*switch_on)(const struct runtime_launch *launch);
	/* Adds what -e jit and the lasting samples need beyond that. */
	void (*switch_events_on)(const struct runtime_launch *launch);
	/* Finds a hazard that takes more work than an exec may do, such as reading an installation. */
	u8 (*find_hazard)(char *const *argv);
	/* For each of the runtime's own hazards, the reason, and a cure after a semicolon. */
	const char *why_left_off[NR_HAZARDS];
	bool is_read_if_left_off; /* its frames are then named from its memory */
	struct byproduct byproducts[4];

	/* The notices before the command starts. */
	bool (*is_named_by)(
		char *const
			*argv); /* the command will surely start the runtime */
	bool warns_any_command; /* of a hazard, even if @is_named_by says no */
	const char *cost; /* of the switch, if users must hear of it beforehand */
	const char *risk_without_library;
	const char *caveat; /* how the switch can make a command fail */
};

/* A library of ours that the runtime loads. It writes the log of protocol/agent-log.h. */
struct runtime_agent {
	const char *library;
	const char *
		build_needs; /* what jitprof must be built with, to have the library */
	const char *language; /* of the functions in the log */
	/* Returns the name of an object's type in the log, to be freed with g_free(). */
	char *(*name_type)(const char *signature);
	const char *
		exit_thread; /* a thread's later name that must not replace its earlier one */
	/* The reader runs this function, and nothing else, if it is started under this name. */
	const char *helper_name;
	int (*helper_main)(const char *argument);
};

/* How the runtime's code is named. */
struct runtime_naming {
	/*
	 * Takes an announced name apart, and may cut @name into the pieces that @ret points to.
	 * A file does not say which runtime wrote it, so this function sees all names, and must
	 * return false and leave @name alone unless the form is the runtime's. @file is the source
	 * file that the code's lines give, or "".
	 */
	bool (*parse)(char *name, const char *file, struct jit_name *ret);
	/*
	 * Returns true if parse() may give several overloads the function of this @name, which has no
	 * NUL. *@ret is then the number that tells them apart. See name/loads/overloads.h.
	 */
	bool (*find_overload)(const char *name, size_t size, u32 *ret);
	/* Cuts a function's name to the form that it has where the runtime tells less of it. */
	void (*shorten)(char *function);
	/* A pattern for the serial numbers in names. It may match what stays, before a \K. */
	const char *serials;
	/*
	 * Corrects the line tables of the runtime's code among @codes, which are all the struct code
	 * of a recording. New file names go into @strings.
	 */
	void (*correct_lines)(const GPtrArray *codes, GStringChunk *strings);
	/* A pattern for the source files whose lines are those of a translation. */
	const char *transpiled_files;
	/* A native function in which stacks begin, and a pattern for the path of its file */
	const char *root_function;
	const char *root_image;
};

/*
 * What a stack's frames say about what its thread was doing. The patterns are for a function's
 * label, except where they say otherwise.
 */
struct runtime_frames {
	/* Once the runtime has named any code, all the functions of a program have frames. */
	bool are_complete;
	/* A stub through which it enters a program. That shows the runtime in a file of any name. */
	const char *entry;
	/* These three are also tried on a native frame's file, and on a thread's label. */
	const char *compiler;
	const char *collector;
	const char *
		housekeeping; /* its other threads, which run nothing of the program's */
	const char *
		interpreter; /* a frame of it stands for a function that has no name */
	const char *
		waiting; /* the library's functions that only wait, on behalf of their callers */

	/*
	 * Its own native functions; this is also tried on their file. With this pattern, the runtime's time is
	 * split by kind of code, so its frames must tell their tiers.
	 */
	const char *own;
	const char *
		quick; /* the stubs that only a quick tier calls, which count as part of it */
	bool collector_is_unnamed; /* it runs on the program's threads, and usually has no symbols */
	const char *
		library; /* for the module of a function that comes with the runtime */
	const char *
		dispatch; /* the stubs that find the target of a virtual call */
};

/* What -e jit gets from the runtime. A text has a cure after a semicolon, if there is one. */
struct runtime_events {
	u64 topics; /* see protocol/runtime-event.h */
	const char *needs; /* why a process may give none of those */
	u64 lacked_topics; /* those that a user may look for in vain */
	const char *why_lacked;
};

struct stack;

/* The samples that the runtime takes itself; see protocol/runtime-sample.h. */
struct runtime_samples {
	u32 events; /* SAMPLED_* */
	const char *
		needs; /* why a process may give none of those, with a cure after a semicolon */
	const char *
		for_depth; /* a semicolon, and how to have it record more frames */
	/* Whether a thread that is parked on an object of @class waits for a lock. @methods are its frames' names. */
	bool (*parks_for_lock)(const char *class, const char *const *methods,
			       u32 depth);
	/* Whether a thread that sleeps with @stack runs a virtual thread that cannot leave it. */
	bool (*is_pinned)(const struct stack *stack);
	/* A pattern for the functions whose wait for a lock can end without a record of that */
	const char *may_end_untold;
	/* Whether an object can be garbage although it has survived a collection */
	bool (*may_outlast)(const char *class, u64 size);
	const char *unseen_waits; /* those that -e lock leaves out */
	const char *
		unseen_deadlocks; /* a clause on the deadlocks that are not found */
};

/* How to find, in a command line, what the runtime runs. Each member is a pattern for a word. */
struct runtime_command {
	const char *program; /* for the base name of the first word */
	const char *with_value; /* the options whose value may be the next word */
	const char *
		without_script; /* the options after which no word is a script */
	const char *subcommands; /* the words that come before the script */
	const char *
		main_thread; /* a name that the runtime gives to the first thread of any program */
};

/* What the summary says when the runtime's frames are unnamed or cut. */
struct runtime_advice {
	const char *
		own_switch; /* what a user starts the runtime with, to have its code named */
	const char *
		map_switch; /* gives a perf map, which is not buffered as the jitdump is */
	const char *
		why_not_switched; /* why jitprof does not use @own_switch by itself */
	/* What else can be done, if there is no switch for the compiled or the interpreted functions */
	const char *for_jit;
	const char *for_interpreter;
	const char *
		other_code; /* code in the process that the runtime never announces */
	const char *
		why_cut; /* where in its generated code stacks are usually cut */
	const char *
		frame_pointer_switch; /* for a runtime that omits frame pointers */
	const char *
		exact_lines_switch; /* cures code with JITPROF_CODE_APPROXIMATE */
	const char *
		unread_code; /* what reading its memory does not name, and its switch does */
	/* If jitprof asks a running process for its code: the code that the answer leaves out */
	const char *unreported;
	bool interprets; /* unless it is switched on, stacks have only the interpreter's functions */
	bool has_no_jit; /* so unnamed code in its process is a library's */
	bool switch_is_for_jit; /* @own_switch names compiled code, and no interpreted function */
	bool switch_gives_dump; /* and not only a perf map */
	bool buffers_map; /* its perf map is whole only once the process has exited */
};

struct runtime {
	const char *name;
	struct runtime_detection detect;
	struct runtime_switching switching;
	struct runtime_agent agent;
	/* For attaching to a running process, or reading its frames; see runtime/live.h. */
	const struct live_ops *live;
	/*
	 * Whether the call instruction that ends at @end, after PATCHPOINT_SIZE_MAX readable bytes,
	 * may have moved its function to optimized code; see unwind/no-data.c.
	 */
	bool (*is_patchpoint)(const u8 *end);
	struct runtime_naming naming;
	struct runtime_frames frames;
	struct runtime_events events;
	struct runtime_samples samples;
	struct runtime_command command;
	struct runtime_advice advice;
};

#define DECLARE_RUNTIME(id, name) extern const struct runtime runtime_##name;
SWITCHED_RUNTIMES(DECLARE_RUNTIME)

/* The runtimes that are recognized and not switched on. The last row has no name. */
extern const struct runtime other_runtimes[];

/*
 * Returns the table of all runtimes, which ends with a NULL. The runtimes that are switched on come
 * first, each at its enum runtime_id.
 */
const struct runtime *const *runtime_table(void);
int runtime_index(const struct runtime *runtime);

/* NOLINTBEGIN(bugprone-macro-parentheses): @each is declared here */
#define for_each_runtime(each)                                           \
	for (const struct runtime *const *row_ = runtime_table(), *each; \
	     (each = *row_); row_++)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline const struct runtime *runtime_at(int index)
{
	return runtime_table()[index];
}

static inline bool runtime_has_switch(const struct runtime *runtime)
{
	return runtime_index(runtime) < NR_SWITCHED_RUNTIMES;
}

static inline bool runtime_switches_in_process(const struct runtime *runtime)
{
	return runtime_has_switch(runtime) &&
	       switches[runtime_index(runtime)]->in_process.is_this_process;
}

/* Returns the runtime whose code the file at @path has, or NULL. */
const struct runtime *runtime_of_image(const char *path);
/* Returns the runtime that shows itself by the jitdump of @fd, or NULL. */
const struct runtime *runtime_of_dump(int fd);
/* Whether the program at @path is a runtime, or the launcher of a runtime. */
bool runtime_is_started_by(const char *path);
/* The runtime that writes an agent's log, and whose samples have frames of bytecode. */
const struct runtime *runtime_with_agent(void);
/* Says that @runtime, or with NULL a native program, lacks @event, and which runtimes have it. Free it with g_free(). */
char *runtime_why_no_samples(const struct runtime *runtime, u32 event);
/*
 * These return @likely if that runtime has frames that we read, or has patchpoints. Otherwise they
 * return the first runtime that has, since a process may embed a second runtime. @likely may be NULL.
 */
const struct runtime *runtime_with_frames(const struct runtime *likely);
const struct runtime *runtime_with_patchpoints(const struct runtime *likely);
/* Whether the native function @name in the file at @path is any runtime's root_function. */
bool runtimes_is_root(const char *name, const char *path);
/* Whether a function's label matches any runtime's frames.waiting. */
bool runtimes_only_waits(const char *label);
/* Asks each runtime's is_pinned(). */
bool runtimes_is_pinned(const struct stack *stack);
/* Asks each runtime's is_patchpoint(). */
bool runtimes_is_patchpoint(const u8 *end);

/* @pattern must be a string constant, since the compiled form is cached by its address. */
bool pattern_matches(const char *pattern, const char *text);

#endif /* JITPROF_RUNTIME_RUNTIME_H */
