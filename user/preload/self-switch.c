// SPDX-License-Identifier: MIT

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "preload/hook.h"
#include "preload/self-switch.h"
#include "process/exec/environment.h"
#include "process/exec/settings.h"
#include "runtime/report.h"

/* These are constant once main() runs. */
static int own_id = -1;
static const struct in_process_switch *active;

bool self_is_runtime(enum runtime_id id)
{
	return own_id == (int)id;
}

const struct in_process_switch *self_switch(void)
{
	return active;
}

static void tell_reader(u8 hazard)
{
	struct report report = { .is_about_sender = true,
				 .has_runtime = true,
				 .runtime = own_id };

	report.hazards.of[own_id] = hazard;
	report_send(&report);
}

bool self_switch_allows_file(const char *path)
{
	enum config_file verdict = path && active && active->judge_file ?
					   active->judge_file(path) :
					   CONFIG_IS_OTHER;

	if (verdict == CONFIG_SWITCHES_ON)
		tell_reader(HAZARD_NONE);
	return verdict != CONFIG_IS_REFUSED;
}

/* Our value comes first, so that the user's own wins. */
static void add_setting(const struct in_process_switch *runtime)
{
	const char *theirs = environment_get(environ, runtime->setting);
	char *joined;

	if (asprintf(&joined, "%s%s%s", runtime->setting,
		     theirs ? runtime->separator : "", theirs ?: "") > 0)
		putenv(joined);
}

static u8 find_hazard(const struct runtime_switch *runtime)
{
	u8 common = common_hazard();

	if (common_hazard_applies(common, runtime))
		return common;
	if (common && !can_write_in_a_spool())
		return HAZARD_NO_SPOOL;
	return runtime->in_process.find_hazard ?
		       runtime->in_process.find_hazard() :
		       HAZARD_NONE;
}

static void switch_on(const struct runtime_switch *runtime, char *const *argv)
{
	const struct in_process_switch *own = &runtime->in_process;
	u8 hazard;

	if (own->is_set_by_user(argv) || recording_is_over())
		return;

	hazard = find_hazard(runtime);
	if (hazard || !own->judge_file)
		tell_reader(hazard);
	if (hazard)
		return;

	active = own;
	if (own->switch_on)
		own->switch_on();
	else
		add_setting(own);
}

/* This runs after exec.c has read our settings, and before v8-files.c asks about the result. */
__attribute__((constructor(102))) static void decide(int argc, char **argv)
{
	int saved = errno;

	for (int id = 0; own_id < 0 && id < NR_SWITCHED_RUNTIMES; id++) {
		if (switches[id]->in_process.is_this_process &&
		    switches[id]->in_process.is_this_process())
			own_id = id;
	}
	if (own_id >= 0 && settings_find(IN_PROCESS_VARIABLE))
		switch_on(switches[own_id], constructors_arguments(argv));
	errno = saved;
}
