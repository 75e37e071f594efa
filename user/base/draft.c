// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <glib.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "base/draft.h"
#include "base/types.h"

#define TEMPORARY_PREFIX ".jitprof-draft-"

static struct draft *volatile named;

void drafts_remove(void)
{
	for (const struct draft *draft = named; draft; draft = draft->next)
		unlinkat(draft->dir, draft->temporary, 0);
}

static void remove_and_die(int number)
{
	drafts_remove();
	raise(number);
}

static void catch_fatal_signals(void)
{
	static const int fatal[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT };
	struct sigaction action = { .sa_handler = remove_and_die,
				    .sa_flags = SA_RESETHAND };
	struct sigaction before;

	for (size_t i = 0; i < ARRAY_SIZE(fatal); i++) {
		if (!sigaction(fatal[i], NULL, &before) &&
		    before.sa_handler == SIG_DFL)
			sigaction(fatal[i], &action, NULL);
	}
}

char *draft_temporary_name(void)
{
	return g_strdup_printf(TEMPORARY_PREFIX "%d-%08x", getpid(),
			       g_random_int());
}

static void choose_temporary(struct draft *draft)
{
	draft->temporary = draft_temporary_name();
	draft->next = named;
	named = draft;
	catch_fatal_signals();
}

int draft_begin(struct draft *draft, int dir, const char *name)
{
	int fd = -1;

	*draft = (struct draft){ dir, g_strdup(name) };
	/* A file without a name can get one only through /proc. */
	if (!access("/proc/self/fd", X_OK))
		fd = openat(dir, ".", O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);
	if (fd >= 0)
		return fd;
	choose_temporary(draft);
	return openat(dir, draft->temporary,
		      O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
}

/* linkat() cannot replace a file, so even a nameless file has a temporary name for a moment. */
int draft_link(struct draft *draft, int fd)
{
	g_autofree char *self = g_strdup_printf("/proc/self/fd/%d", fd);

	if (draft->temporary)
		return 0;
	choose_temporary(draft);
	return linkat(AT_FDCWD, self, draft->dir, draft->temporary,
		      AT_SYMLINK_FOLLOW) ?
		       errno :
		       0;
}

int draft_publish(struct draft *draft)
{
	return renameat(draft->dir, draft->temporary, draft->dir, draft->name) ?
		       errno :
		       0;
}

void draft_end(struct draft *draft)
{
	struct draft *volatile *link = &named;

	if (draft->temporary) {
		unlinkat(draft->dir, draft->temporary, 0);
		while (*link != draft)
			link = &(*link)->next;
		*link = draft->next;
	}
	if (draft->dir >= 0)
		close(draft->dir);
	g_free(draft->temporary);
	g_free(draft->name);
}

bool draft_is_temporary(const char *name)
{
	return !fnmatch(TEMPORARY_PREFIX "[0-9]*-????????", name, 0);
}
