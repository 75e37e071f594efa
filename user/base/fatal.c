// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <glib.h>
#include <malloc.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/fatal.h"
#include "base/outfile.h"
#include "base/text.h"

/* The message is formatted in advance, as there will be no memory to format it later. */
static char memory_message[2 * PATH_MAX];

static void end_with(const char *message)
{
	outfile_write_all(STDERR_FILENO, message, strlen(message));
	drafts_remove();
	_exit(EXIT_FAILURE);
}

/* Inputs are mapped, so reading a page that the file no longer has raises SIGBUS. */
static void on_lost_input(int number)
{
	end_with(
		"jitprof-read: an input was cut short or became unreadable while it was being read; let its writer finish, or use a copy\n");
}

static void on_log(const char *domain, GLogLevelFlags level, const char *text,
		   void *unused)
{
	if (level & G_LOG_LEVEL_ERROR && (strstr(text, "failed to allocate") ||
					  strstr(text, "out of memory")))
		end_with(memory_message);
	g_log_default_handler(domain, level, text, NULL);
}

/*
 * GLib aborts without logging if it lacks the memory for a slice, or for the log's own text.
 * Other libraries use a null pointer that they did not check.
 */
static void on_crash(int number)
{
	if (errno == ENOMEM)
		end_with(memory_message);
	raise(number);
}

void fatal_explain_memory(const char *format, ...)
{
	g_autofree char *raw = NULL, *clean = NULL;
	va_list args;

	va_start(args, format);
	raw = g_strdup_vprintf(format, args);
	va_end(args);
	clean = text_clean(raw, strlen(raw));
	g_snprintf(memory_message, sizeof(memory_message),
		   "jitprof-read: ran out of memory%s\n", clean);
}

void fatal_faults_catch(void)
{
	struct rlimit addresses;
	struct sigaction crash = { .sa_handler = on_crash,
				   .sa_flags = SA_RESETHAND },
			 before;

	fatal_explain_memory(
		"; raise 'ulimit -v', or use a machine that has more");
	/* Each further arena takes 64 MB of addresses. */
	if (!getrlimit(RLIMIT_AS, &addresses) &&
	    addresses.rlim_cur != RLIM_INFINITY)
		mallopt(M_ARENA_MAX, 1);
	g_log_set_default_handler(on_log, NULL);
	sigaction(SIGBUS, &(struct sigaction){ .sa_handler = on_lost_input },
		  NULL);
	sigaction(SIGABRT, &crash, NULL);
	/* A sanitizer has a better handler. */
	if (!sigaction(SIGSEGV, NULL, &before) && before.sa_handler == SIG_DFL)
		sigaction(SIGSEGV, &crash, NULL);
}
