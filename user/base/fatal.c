// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>
#include <malloc.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/fatal.h"
#include "base/outfile.h"
#include "base/text.h"

#define OUT_OF_MEMORY "jitprof-read: ran out of memory"

/* The message is formatted in advance, as there will be no memory to format it later. */
static char memory_message[2 * PATH_MAX] = OUT_OF_MEMORY
	"; raise 'ulimit -v', or use a machine that has more\n";

__attribute__((noreturn)) static void end_with(const char *message)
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

void fatal_out_of_memory(void)
{
	end_with(memory_message);
}

void fatal_explain_memory(const char *format, ...)
{
	g_autofree char *raw = NULL, *clean = NULL;
	va_list args;

	va_start(args, format);
	raw = g_strdup_vprintf(format, args);
	va_end(args);
	clean = text_clean(raw, strlen(raw));
	g_snprintf(memory_message, sizeof(memory_message), OUT_OF_MEMORY "%s\n",
		   clean);
}

void fatal_faults_catch(void)
{
	struct rlimit addresses;

	/* Each further arena takes 64 MB of addresses. */
	if (!getrlimit(RLIMIT_AS, &addresses) &&
	    addresses.rlim_cur != RLIM_INFINITY)
		mallopt(M_ARENA_MAX, 1);
	sigaction(SIGBUS, &(struct sigaction){ .sa_handler = on_lost_input },
		  NULL);
}
