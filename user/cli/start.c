// SPDX-License-Identifier: GPL-2.0-only

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/start.h"
#include "launch/handover.h"
#include "launch/spare-libraries.h"
#include "process/exec/signs.h"
#include "protocol/spool.h"
#include "runtime/cpython/command.h"
#include "runtime/hotspot/attach/agent.h"
#include "runtime/left-off.h"

static void add_for_library(const struct launch *launch,
			    struct additions *additions)
{
	struct stat pids = { 0 };
	g_autofree char *spare = spare_libraries_offer();
	g_autofree char *reader = NULL;

	stat("/proc/self/ns/pid", &pids);
	reader = g_strdup_printf("%d:%llu", getpid(), (u64)pids.st_ino);
	additions_set(additions, READER_VARIABLE, reader);
	additions_set(additions, SPOOL_VARIABLE, launch->spool->path);
	additions_set(additions, SPARE_LIBRARIES_VARIABLE, spare);
	if (!launch->options->leave_runtimes)
		agent_switch_on(launch->agent_options, additions);
}

static int add_settings(const struct launch *launch,
			struct additions *additions,
			const struct runtime *left_off)
{
	const struct record_options *options = launch->options;
	int preloaded = preload_switch_on(options->preload, options->command,
					  additions);
	g_autofree char *list = NULL;

	if (preloaded < 0)
		return -1;
	additions_join(additions, "JITPROF_DUMP_DIR", launch->spool->path,
		       NULL);
	additions_set(additions, SPARE_SPOOL_VARIABLE,
		      launch->scratch->spool.path);
	if (!launch->with_module)
		additions_set(additions, "JITPROF_NO_MODULE", "1");
	if (!options->leave_runtimes)
		runtimes_switch_on(options->command, preloaded, left_off,
				   additions);
	if (!preloaded)
		return 0;
	add_for_library(launch, additions);
	list = additions_list(additions);
	additions->env =
		g_environ_setenv(additions->env, SETTINGS_VARIABLE, list, TRUE);
	return 0;
}

static void tell_if_left_off(const struct runtime *runtime, unsigned int signs)
{
	const char *why = why_left_off(runtime, signs);

	if (why)
		fprintf(stderr, "jitprof-read: any %s will go unnamed, as %s\n",
			runtime->name, why);
}

static void print_notices(const struct launch *launch,
			  const struct command *command, bool has_python)
{
	tell_if_left_off(runtime_node, command->signs & ~SIGN_FILE_LIMITS);
	if (has_python && command->signs & SIGNS_PYTHON)
		tell_if_left_off(runtime_python, command->signs);
	else if (has_python)
		switched_tell_cost(launch->switched, runtime_python);
	if (has_python && !(command->signs & SIGNS_PYTHON) &&
	    !command->has_library)
		fputs("jitprof-read: without the preloaded library, CPython can overflow a small stack, and can write its jitdump into a file of a program that closes all descriptors; leave out --no-preload\n",
		      stderr);
	if (launch->options->preload == PRELOAD_ALWAYS && !command->has_library)
		fputs("jitprof-read: the command runs without the preloaded library, as it has another C library, is set-id, has capabilities, or may not read the library\n",
		      stderr);
}

/* Returns the path of a CPython that the command is known to start with our settings, or NULL. */
static char *find_python(const struct record_options *options)
{
	if (options->leave_runtimes ||
	    runtime_is_set_by_user(runtime_python, options->command, environ))
		return NULL;
	return python_of_command(options->command);
}

int start_command(const struct launch *launch, struct command *command)
{
	const struct record_options *options = launch->options;
	g_autofree char *python = find_python(options);
	bool has_jit = python && !*(getenv("PYTHON_JIT") ?: "") &&
		       python_has_jit_by_default(python);
	struct additions additions;
	int ret;

	additions_init(&additions);
	user_describe(&options->user, &additions.env);
	ret = add_settings(launch, &additions, has_jit ? runtime_python : NULL) ?:
		      command_fork(command, options->command, &additions,
				   &options->user,
				   options->preload == PRELOAD_ALWAYS ?
					   HANDOVER_INSIST :
					   0);
	additions_exit(&additions);
	if (ret)
		return ret;
	command->signs |= has_jit ? SIGN_PYTHON_JIT : 0;
	print_notices(launch, command, python);
	return 0;
}
