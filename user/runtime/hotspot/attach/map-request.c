// SPDX-License-Identifier: GPL-2.0-only

#include <sys/prctl.h>
#include <unistd.h>

#include "process/priority.h"
#include "runtime/hotspot/attach/map-request.h"
#include "runtime/hotspot/attach/request.h"

/* The helper inherits the reader's blocked signals, so Ctrl-C does not cut a request short. */
pid_t map_request_begin(pid_t jvm)
{
	g_autofree char *number = g_strdup_printf("%d", jvm);
	char *argv[] = { MAP_REQUEST_PROGRAM, number, NULL };
	pid_t helper;

	return priority_spawn(&helper, "/proc/self/exe", NULL, NULL, argv) ?
		       0 :
		       helper;
}

int map_request_main(const char *jvm)
{
	static const char *const words[] = { "jcmd", "Compiler.perfmap", "",
					     "" };
	g_autoptr(GString) reply = g_string_new(NULL);
	struct jvm_process process;

	prctl(PR_SET_NAME, MAP_REQUEST_PROGRAM);
	closefrom(STDIN_FILENO);
	if (!jvm_process_init(&process, (pid_t)strtol(jvm, NULL, 10)) &&
	    !jvm_take_credentials(&process))
		jvm_request(&process, words, reply);
	_exit(!g_str_has_prefix(reply->str, "0\n"));
}
