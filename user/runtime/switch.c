// SPDX-License-Identifier: MIT

#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "process/exec/environment.h"
#include "process/exec/settings.h"
#include "protocol/spool.h"
#include "runtime/switch.h"

#define FILE_SIZE_LEAST (1UL << 30)
#define DESCRIPTORS_LEAST 64

#define SWITCH_ROW(id, name) &switch_##name,
const struct runtime_switch *const switches[NR_SWITCHED_RUNTIMES] = {
	SWITCHED_RUNTIMES(SWITCH_ROW)
};

static bool is_command(const char *name, const char *command)
{
	size_t length = strlen(command);

	return !strncmp(name, command, length) &&
	       (!name[length] || (name[length] >= '0' && name[length] <= '9'));
}

bool is_runtime_command(const char *name)
{
	for (int id = 0; id < NR_SWITCHED_RUNTIMES; id++) {
		for (const char *const *command = switches[id]->commands;
		     *command; command++) {
			if (is_command(name, *command))
				return true;
		}
	}
	return false;
}

bool resource_is_limited(int resource, u64 least)
{
	struct rlimit limit;

	return !getrlimit(resource, &limit) && limit.rlim_cur < least;
}

/* A runtime dies when its dump passes the size limit, and Erlang prints that it cannot create a dump. */
u8 common_hazard(void)
{
	if (resource_is_limited(RLIMIT_FSIZE, FILE_SIZE_LEAST) ||
	    resource_is_limited(RLIMIT_NOFILE, DESCRIPTORS_LEAST))
		return HAZARD_FILE_LIMITS;
	return access("/tmp", W_OK) ? HAZARD_NO_TMP : HAZARD_NONE;
}

bool common_hazard_applies(u8 hazard, const struct runtime_switch *runtime)
{
	return hazard && (hazard != HAZARD_NO_TMP || runtime->needs_tmp);
}

static bool can_write_in_spool(const char *variable)
{
	const char *spool = environment_get(settings_all(), variable);

	return spool && !access(spool, W_OK);
}

bool can_write_in_a_spool(void)
{
	return can_write_in_spool(SPOOL_VARIABLE) ||
	       can_write_in_spool(SPARE_SPOOL_VARIABLE);
}

bool path_has_own_dump_name(const char *path)
{
	const char *slash = strrchr(path, '/'),
		   *name = slash ? slash + 1 : path;
	char own[32];

	if (strncmp(name, "jit-", strlen("jit-")) != 0)
		return false;

	snprintf(own, sizeof(own), "jit-%d.dump", getpid());
	return !strcmp(name, own);
}

void hazards_merge(struct hazards *to, const struct hazards *from)
{
	for (int id = 0; id < NR_SWITCHED_RUNTIMES; id++)
		to->of[id] = to->of[id] ?: from->of[id];
}
