// SPDX-License-Identifier: GPL-2.0-only

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "cli/start.h"
#include "launch/handover.h"
#include "launch/spare-libraries.h"
#include "protocol/spool.h"
#include "runtime/switch-on.h"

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
}

/* What cannot be stopped is only for a recording that ends with the command, and is not meant to run for days. */
static u32 lasting_samples(const struct record_options *options)
{
	return options->duration == TIME_NEVER && !options->rotate ?
		       counters_sampled_by_runtimes(options->counters) :
		       0;
}

/* Fills @ret with the hazards because of which runtimes were left off. */
static int add_settings(const struct launch *launch,
			struct additions *additions, struct hazards *ret)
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
		runtimes_switch_on(
			&(struct runtime_launch){
				options->command, preloaded,
				launch->agent_options,
				launch->scratch->folder.path, additions,
				counters_copy_stacks(options->counters),
				options->runtime_events ? launch->spool->path :
							  NULL,
				lasting_samples(options), launch->spool->path },
			ret);
	if (!preloaded)
		return 0;
	add_for_library(launch, additions);
	list = additions_list(additions);
	additions->env =
		g_environ_setenv(additions->env, SETTINGS_VARIABLE, list, TRUE);
	return 0;
}

/* Says why @runtime is left off, or what its switch costs, if the command is likely to start it. */
static void tell_of_runtime(const struct launch *launch,
			    const struct command *command,
			    const struct runtime *runtime)
{
	const struct runtime_switching *switching = &runtime->switching;
	u8 hazard = command->hazards.of[runtime_index(runtime)];
	char *const *argv = launch->options->command;
	bool is_named = switching->is_named_by &&
			!runtime_is_set_by_user(runtime, argv, environ) &&
			switching->is_named_by(argv);
	bool is_read = switching->is_read_if_left_off &&
		       counters_copy_stacks(launch->options->counters);

	if (hazard && (is_named || (switching->warns_any_command &&
				    hazard != HAZARD_FILE_LIMITS)))
		fprintf(stderr, "jitprof-read: any %s will %s, as %s\n",
			runtime->name,
			is_read ? "be named only from its memory" :
				  "go unnamed",
			runtime_why_left_off(runtime, hazard));
	if (hazard || !is_named)
		return;

	switched_tell_cost(launch->switched, runtime);
	if (switching->risk_without_library && !command->has_library)
		fprintf(stderr,
			"jitprof-read: without the preloaded library, %s; leave out --no-preload\n",
			switching->risk_without_library);
}

static void print_notices(const struct launch *launch,
			  const struct command *command)
{
	const struct record_options *options = launch->options;

	for (int id = 0; !options->leave_runtimes && id < NR_SWITCHED_RUNTIMES;
	     id++)
		tell_of_runtime(launch, command, runtime_at(id));

	if (options->preload == PRELOAD_ALWAYS && !command->has_library)
		fputs("jitprof-read: the command runs without the preloaded library, as it has another C library, is set-id, has capabilities, or may not read the library\n",
		      stderr);
}

int start_command(const struct launch *launch, struct command *command)
{
	const struct record_options *options = launch->options;
	struct hazards hazards = { 0 };
	struct additions additions;
	int ret;

	additions_init(&additions);
	user_describe(&options->user, &additions.env);
	ret = add_settings(launch, &additions, &hazards) ?:
		      command_fork(command, options->command, &additions,
				   &options->user,
				   options->preload == PRELOAD_ALWAYS ?
					   HANDOVER_INSIST :
					   0);
	additions_exit(&additions);
	if (ret)
		return ret;

	hazards_merge(&command->hazards, &hazards);
	print_notices(launch, command);
	return 0;
}
