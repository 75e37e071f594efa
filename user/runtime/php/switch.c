// SPDX-License-Identifier: MIT
/*
 * PHP's switch is a setting in an ini file, which has no effect while the JIT is off. Our file's
 * directory is added to those that PHP scans, as the last. By the time PHP opens our file, PHP has
 * read all of the user's, so we can still stand back if one of them has the setting.
 */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "process/exec/environment.h"
#include "process/exec/settings.h"
#include "runtime/php/switch.h"

#define SCAN_VARIABLE "PHP_INI_SCAN_DIR"
#define OPTIONS_WITH_VALUE "BEFRScdfrtz"

/* PHP has exported the first function since 8.0, which brought the JIT. */
extern void zend_observer_startup(void) __attribute__((weak));
/* Returns 0 if an ini file has set @name. */
extern int cfg_get_string(const char *name, char **ret) __attribute__((weak));

static const char *users_directories;
static bool is_scanning;

static bool is_this_process(void)
{
	return zend_observer_startup && cfg_get_string;
}

/* Whether the cluster of short options @word has -n or -i. Sets *@wants_value if its last needs one. */
static bool cluster_avoids_scan(const char *word, bool *wants_value)
{
	size_t flags = strcspn(word, OPTIONS_WITH_VALUE);

	*wants_value = word[flags] && !word[flags + 1];
	return memchr(word, 'n', flags) || memchr(word, 'i', flags);
}

static bool is_one_of(const char *word, const char *const *options)
{
	for (; *options; options++) {
		if (!strcmp(word, *options))
			return true;
	}
	return false;
}

/* Also leaves alone a PHP that reads no ini files, or is asked to list them. */
static bool is_set_by_user(char *const *argv)
{
	static const char *const avoid_scan[] = { "--no-php-ini", "--info",
						  "--ini", NULL };
	static const char *const with_value[] = { "--define",	  "--php-ini",
						  "--file",	  "--run",
						  "--fpm-config", NULL };
	bool is_value = false;

	/* The script's own arguments begin at "--", or at the first word that is no option. */
	for (argv += !!*argv;
	     *argv && strcmp(*argv, "--") != 0 && (is_value || **argv == '-');
	     argv++) {
		if (strstr(*argv, PHP_SETTING "="))
			return true;

		if (is_value) {
			is_value = false;
			continue;
		}

		is_value = is_one_of(*argv, with_value);
		if ((*argv)[1] == '-' ? is_one_of(*argv, avoid_scan) :
					cluster_avoids_scan(*argv, &is_value))
			return true;
	}
	return false;
}

static const char *our_directory(void)
{
	return environment_get(settings_all(), PHP_DIRECTORY_VARIABLE) ?: "";
}

/* An ini file can load code, so the directory must not be another user's. */
static u8 find_hazard(void)
{
	struct stat st;

	return !lstat(our_directory(), &st) && S_ISDIR(st.st_mode) &&
			       (!st.st_uid || st.st_uid == getuid()) ?
		       HAZARD_NONE :
		       PHP_NO_INI_FILE;
}

/* An empty element stands for PHP's default directory, but an empty variable for no directory. */
static void switch_on(void)
{
	char *setting;

	users_directories = getenv(SCAN_VARIABLE);
	if (asprintf(&setting, SCAN_VARIABLE "=%s%s%s", users_directories ?: "",
		     users_directories && !*users_directories ? "" : ":",
		     our_directory()) > 0)
		is_scanning = !putenv(setting);
}

static enum config_file judge_file(const char *path)
{
	size_t length = strlen(our_directory());
	char *users_value;

	if (!is_scanning || strncmp(path, our_directory(), length) != 0 ||
	    strcmp(path + length, "/" PHP_INI_NAME) != 0)
		return CONFIG_IS_OTHER;

	/* The script and its children see the environment as the user left it. */
	is_scanning = false;
	if (users_directories)
		setenv(SCAN_VARIABLE, users_directories, 1);
	else
		unsetenv(SCAN_VARIABLE);

	return cfg_get_string(PHP_SETTING, &users_value) ? CONFIG_SWITCHES_ON :
							   CONFIG_IS_REFUSED;
}

const struct runtime_switch switch_php = {
	.commands = { "php", "php-fpm", "php-cgi" },
	.needs_tmp = true,
	.in_process = {
		.is_this_process = is_this_process,
		.is_set_by_user = is_set_by_user,
		.find_hazard = find_hazard,
		.switch_on = switch_on,
		.judge_file = judge_file,
	},
};
