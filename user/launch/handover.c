// SPDX-License-Identifier: MIT

#include <alloca.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "launch/handover.h"
#include "process/exec/environment.h"
#include "process/exec/settings.h"

static uid_t first_uid;

void handover_init(const char *settings)
{
	first_uid = getuid();
	settings_init(settings);
	program_init(is_runtime_command);
}

static bool will_have(const struct handover *plan, const char *setting)
{
	return setting && (environment_has(plan->start.envp, setting) ||
			   (plan->restores &&
			    !environment_get(plan->start.envp, setting)));
}

/* access() goes by the real ids and without capabilities, as the new program will. */
static bool is_readable(const char *setting)
{
	return setting && !access(strchr(setting, '=') + 1, R_OK);
}

/*
 * An opaque program may drop its rights before it starts another program, so it gets the spare
 * library, which all users can read.
 */
static const char *choose_library(const struct handover *plan,
				  unsigned int flags)
{
	const char *usual = settings_find("LD_PRELOAD");
	const char *spare = settings_spare_library();
	bool is_opaque = plan->start.program.kind == PROGRAM_OPAQUE;

	if (!will_have(plan, usual) && !will_have(plan, spare))
		return NULL;
	/*
	 * ldd sets this variable to list a program's libraries, and our library must not be in that
	 * list.
	 */
	if (environment_get(plan->start.envp, "LD_TRACE_LOADED_OBJECTS"))
		return NULL;
	if (!(is_opaque && flags & HANDOVER_INSIST) &&
	    !start_takes_library(&plan->start))
		return NULL;
	if ((is_opaque || !is_readable(usual)) && is_readable(spare))
		return spare;
	return is_readable(usual) ? usual : NULL;
}

static u8 find_hazard(const struct runtime_switch *runtime,
		      const struct start *start, u8 common)
{
	if (common_hazard_applies(common, runtime))
		return common;
	return runtime->find_hazard ? runtime->find_hazard(start) : HAZARD_NONE;
}

/*
 * A hazard is reported only at the exec that removes the switch, and so only once for a program and
 * its children.
 */
static void judge_runtimes(struct handover *plan)
{
	u8 common = common_hazard();

	for (int id = 0; id < NR_SWITCHED_RUNTIMES; id++) {
		const struct runtime_switch *runtime = switches[id];
		const char *variable = runtime->settings->variable;

		if (!variable || !will_have(plan, settings_find(variable)))
			continue;

		if (runtime->is_set_by_user &&
		    runtime->is_set_by_user(&plan->start))
			plan->is_left_to_user[id] = true;
		else
			plan->hazards.of[id] =
				find_hazard(runtime, &plan->start, common);
	}
}

/*
 * A change of user clears the environment for safety, and not because the next program needs that.
 */
static bool changes_user(void)
{
	return getuid() != first_uid ||
	       !strcmp(program_invocation_short_name, "sudo") ||
	       !strcmp(program_invocation_short_name, "su");
}

void handover_plan(struct handover *plan, const char *path, char *const *argv,
		   char *const *envp, unsigned int flags)
{
	static char *const none[] = { NULL };
	struct program *program = &plan->start.program;

	*plan = (struct handover){ { path, argv ?: none, envp ?: none } };
	if (!*settings_all())
		return;
	program_inspect(program, path);
	if (program->kind == PROGRAM_MISSING && flags & HANDOVER_MAY_BE_HIDDEN)
		program->kind = PROGRAM_FOREIGN;
	if (program->kind == PROGRAM_MISSING)
		return;

	/* The kernel stops sampling a process that gains rights, so nobody would read its files. */
	plan->removes_all = program->kind == PROGRAM_SET_ID ||
			    getuid() != geteuid() || getgid() != getegid() ||
			    recording_is_over();
	if (plan->removes_all)
		return;

	plan->restores = changes_user();
	plan->library = choose_library(plan, flags);
	plan->start.has_library = plan->library;
	judge_runtimes(plan);
}

static void remove_unless(struct environment *env, const char *setting,
			  const char *kept)
{
	if (setting && setting != kept)
		environment_remove(env, setting);
}

static void remove_switch(struct environment *env,
			  const struct runtime_switch *runtime)
{
	for (const struct setting *s = runtime->settings; s->variable; s++)
		remove_unless(env, settings_find(s->variable), NULL);
}

static void apply(const struct handover *plan, struct environment *env)
{
	const char *sanitizer = settings_find("ASAN_OPTIONS");

	for (char *const *setting = settings_all(); *setting; setting++) {
		if (plan->removes_all)
			environment_remove(env, *setting);
		else if (plan->restores &&
			 !environment_get(env->entries, *setting))
			environment_add(env, *setting);
	}
	remove_unless(env, settings_find("LD_PRELOAD"), plan->library);
	remove_unless(env, settings_spare_library(), plan->library);
	if (plan->library)
		environment_add(env, plan->library);
	/*
	 * A script may have replaced ASAN_OPTIONS, and a sanitized program exits without our
	 * option.
	 */
	if (plan->library && sanitizer)
		environment_add(env, sanitizer);

	for (int id = 0; id < NR_SWITCHED_RUNTIMES; id++) {
		if (plan->is_left_to_user[id] || plan->hazards.of[id])
			remove_switch(env, switches[id]);
		/* The next program gets such a switch only if it is that runtime too. */
		remove_unless(env, switches[id]->in_process.setting, NULL);
	}
}

/*
 * Each variable is rewritten at most once, except LD_PRELOAD, which can be rewritten three times.
 */
static size_t room_needed(char *const *envp)
{
	size_t size = 0;

	for (char *const *setting = settings_all(); *setting; setting++) {
		const char *value = environment_get(envp, *setting) ?: "";

		if (strcmp(value, strchr(*setting, '=') + 1) != 0)
			size += 3 *
				(strlen(value) + strlen(*setting) +
				 strlen(settings_spare_library() ?: "") + 2);
	}
	for (int id = 0; id < NR_SWITCHED_RUNTIMES; id++) {
		const char *setting = switches[id]->in_process.setting;

		if (setting && environment_has(envp, setting))
			size += strlen(setting) +
				strlen(environment_get(envp, setting)) + 1;
	}
	return size + 1;
}

int handover_run(const struct handover *plan, start_fn *start, void *context)
{
	char *const *envp = plan->start.envp;
	struct environment env;
	size_t count = 0;

	if (plan->start.program.kind == PROGRAM_MISSING)
		return start(context, envp);
	while (envp[count])
		count++;
	env.entries = alloca((count + SETTINGS_MAX + 2) * sizeof(*envp));
	memcpy(env.entries, envp, (count + 1) * sizeof(*envp));
	env.left = room_needed(envp);
	env.room = alloca(env.left);
	apply(plan, &env);
	return start(context, env.entries);
}
