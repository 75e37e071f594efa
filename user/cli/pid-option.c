// SPDX-License-Identifier: GPL-2.0-only

#include <unistd.h>

#include "base/error.h"
#include "base/text.h"
#include "cli/pid-option.h"
#include "process/own-proc.h"
#include "process/proc.h"
#include "runtime/title.h"

#define CANDIDATES_LISTED 20

/* The names of one process. Any of them may be NULL. */
struct names {
	char *command; /* the kernel's */
	char *program;
	char *script;
};

static struct names names_of(pid_t pid)
{
	g_auto(GStrv) argv = proc_strings(pid, "cmdline");
	g_auto(GStrv) command = proc_strings(pid, "comm");
	struct names names = { 0 };

	/* A thread of the kernel has no command line. */
	if (!argv[0] || !*argv[0])
		return names;
	names.command = command[0] ? g_strchomp(g_strdup(command[0])) : NULL;
	/* A program that sets its own title may put its arguments into the first word. */
	argv[0][*argv[0] == '/' ? strlen(argv[0]) : strcspn(argv[0], " ")] =
		'\0';
	names.program = g_path_get_basename(argv[0]);
	names.script = title_script_of(argv);
	return names;
}

static void names_exit(struct names *names)
{
	g_free(names->command);
	g_free(names->program);
	g_free(names->script);
}

/* A file goes by its name without the extension too, and a class by its name without the package. */
static bool script_goes_by(const char *script, const char *name)
{
	const char *dot = strrchr(script, '.');
	bool is_file = pattern_matches("\\.([a-z]+|[a-z]+\\d)$", script);

	if (!strcmp(script, name))
		return true;
	if (!dot)
		return false;
	return is_file ? strlen(name) == (size_t)(dot - script) &&
				 g_str_has_prefix(script, name) :
			 !strcmp(dot + 1, name);
}

static bool goes_by(const struct names *names, const char *name)
{
	return !g_strcmp0(names->command, name) ||
	       !g_strcmp0(names->program, name) ||
	       (names->script && script_goes_by(names->script, name));
}

/* The other words of a command line may be secrets. */
static void list_candidate(GString *list, pid_t pid, const struct names *names)
{
	g_autofree char *title =
		g_strjoin(" ", names->program, names->script, NULL);
	g_autofree char *clean = text_clean(title, strlen(title));

	g_string_append_printf(list, "%s%d (%s)", list->len ? ", " : "", pid,
			       clean);
}

/* Returns 0 after fail(). */
static pid_t find_by_name(const char *name)
{
	g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(pid_t));
	g_autoptr(GString) list = g_string_new(NULL);
	pid_t found = 0;
	u32 count = 0;

	proc_list_processes(all);
	for (guint i = 0; i < all->len; i++) {
		pid_t pid = g_array_index(all, pid_t, i);
		struct names names = names_of(pid);

		if (pid != getpid() && goes_by(&names, name)) {
			found = pid;
			if (count++ < CANDIDATES_LISTED)
				list_candidate(list, pid, &names);
		}
		names_exit(&names);
	}
	if (!count)
		failure_set(
			"no process runs '%s'; give -p an id, a program's name, or the main class, archive or script that it runs",
			name);
	else if (count > 1)
		failure_set("%u processes run '%s'; give -p one or more of %s%s",
			    count, name, list->str,
			    count > CANDIDATES_LISTED ? ", ..." : "");
	return count == 1 ? found : 0;
}

/* Returns 0 after fail(). */
static pid_t find_by_id(const char *digits)
{
	pid_t pid = 0;
	guint64 id;

	if (g_ascii_string_to_unsigned(digits, 10, 1, INT_MAX, &id, NULL))
		pid = proc_process_of((pid_t)id);
	if (pid && proc_is_running(pid))
		return pid;
	failure_set("no process %s is running; look its id up with ps", digits);
	return 0;
}

static void add_once(GArray *pids, pid_t pid)
{
	for (guint i = 0; i < pids->len; i++) {
		if (g_array_index(pids, pid_t, i) == pid)
			return;
	}
	g_array_append_val(pids, pid);
}

int pid_option_parse(GArray *pids, const char *list)
{
	g_auto(GStrv) items = text_split_list(list);

	for (char **item = items; *item; item++) {
		pid_t pid;

		if (!**item)
			return fail(
				"'%s' is not a list of processes; write -p 123,456 or -p NAME",
				list);
		if (own_proc_ensure())
			return -1;
		pid = (*item)[strspn(*item, G_CSET_DIGITS)] ?
			      find_by_name(*item) :
			      find_by_id(*item);
		if (!pid)
			return -1;
		add_once(pids, pid);
	}
	return 0;
}
