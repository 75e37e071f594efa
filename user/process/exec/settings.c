// SPDX-License-Identifier: MIT

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "process/exec/environment.h"
#include "process/exec/settings.h"
#include "protocol/spool.h"

/* These are constant once the process has started. */
static char whole[SETTINGS_SIZE_MAX], parts[SETTINGS_SIZE_MAX];
static char *settings[SETTINGS_MAX + 2];
static char spare_library[PATH_MAX], over[PATH_MAX], spare_over[PATH_MAX];
static char readers_directory[32];
static pid_t reader;
static u64 readers_namespace;

static const char *read_number(const char *text, u64 *ret)
{
	for (*ret = 0; *text >= '0' && *text <= '9'; text++)
		*ret = *ret * 10 + *text - '0';
	return text + !!*text;
}

static void make_path(char *ret, const char *before, const char *variable,
		      const char *name)
{
	const char *dir = environment_get(settings, variable);

	if (dir)
		snprintf(ret, PATH_MAX, "%s%s/%s", before, dir, name);
}

void settings_init(const char *list)
{
	char *rest = parts;
	size_t count = 0;
	u64 pid;

	if (!list ||
	    sizeof(SETTINGS_VARIABLE "=") + strlen(list) > sizeof(whole))
		return;
	stpcpy(stpcpy(whole, SETTINGS_VARIABLE "="), list);
	stpcpy(parts, list);
	while (rest && count < SETTINGS_MAX) {
		char *setting = strsep(&rest, SETTINGS_SEPARATOR);

		if (strchr(setting, '='))
			settings[count++] = setting;
	}
	if (settings_find("LD_PRELOAD"))
		settings[count] = whole;

	make_path(spare_library, "LD_PRELOAD=", SPARE_LIBRARIES_VARIABLE,
		  PRELOAD_LIBRARY);
	make_path(over, "", SPOOL_VARIABLE, SPOOL_OVER_NAME);
	make_path(spare_over, "", SPARE_SPOOL_VARIABLE, SPOOL_OVER_NAME);
	read_number(read_number(environment_get(settings, READER_VARIABLE) ?:
									     "",
				&pid),
		    &readers_namespace);
	reader = (pid_t)pid;
	snprintf(readers_directory, sizeof(readers_directory), "/proc/%d",
		 reader);
}

char *const *settings_all(void)
{
	return settings;
}

const char *settings_find(const char *name)
{
	const char *value = environment_get(settings, name);

	return value ? value - strlen(name) - 1 : NULL;
}

const char *settings_spare_library(void)
{
	return *spare_library ? spare_library : NULL;
}

/* /proc may also hide a reader that is another user's. */
static bool reader_is_gone(void)
{
	struct stat st;

	return reader > 0 && access(readers_directory, F_OK) &&
	       !stat("/proc/self/ns/pid", &st) &&
	       st.st_ino == readers_namespace && kill(reader, 0) &&
	       errno == ESRCH;
}

bool recording_is_over(void)
{
	return !access(spare_over, F_OK) || !access(over, F_OK) ||
	       reader_is_gone();
}
