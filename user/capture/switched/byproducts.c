// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/folder.h"
#include "capture/switched/byproducts.h"
#include "process/ledger.h"
#include "protocol/agent-log.h"

/* The preloaded library gives this name to the dump of any runtime that can reach no spool. */
static const struct byproduct stray_dump = { "jit-PID" SPOOL_STRAY_SUFFIX };

/* Returns the byproduct number @i of the process's runtime if the process writes it, or else NULL. */
static const struct byproduct *byproduct_at(const struct switched_process *state,
					    const struct process *process,
					    u32 i)
{
	const struct byproduct *file = &state->runtime->switching.byproducts[i];

	return state->byproducts & 1U << i && !(file->is_prevented_by_library &&
						process->has_library) ?
		       file :
		       NULL;
}

/* Puts the process's pid into @pattern. Free the result with g_free(). */
static char *glob_for(const struct process *process, const char *pattern)
{
	g_autofree char *pid = g_strdup_printf("%u", process->view.inner_pid);
	GString *glob = g_string_new(pattern);

	g_string_replace(glob, "PID", pid, 1);
	return g_string_free(glob, FALSE);
}

static bool is_named(const struct process *process, const char *path,
		     const char *pattern)
{
	g_autofree char *glob = glob_for(process, pattern);

	return !fnmatch(glob, strrchr(path, '/') + 1, 0);
}

bool byproducts_include(const struct switched *switched,
			const struct process *process, const char *path)
{
	const struct switched_process *state =
		switched_find(switched, process->pid);
	g_autofree char *dir = g_path_get_dirname(path);

	if (is_named(process, path, stray_dump.name) ||
	    is_named(process, dir, AGENT_DIR_PREFIX "PID"))
		return true;

	for (u32 i = 0; state && state->byproducts >> i; i++) {
		const struct byproduct *file = byproduct_at(state, process, i);

		if (file && is_named(process, path, file->name))
			return true;
	}
	return false;
}

/* A pass over the byproducts of one process, which lists each in the ledger or removes it. */
struct pass {
	const struct switched_process *state;
	const struct process *process;
	int ledger;
	bool removes;
};

static void visit_file(const struct pass *pass, const struct byproduct *file,
		       int dir, const char *name)
{
	struct stat st;

	if (fstatat(dir, name, &st, AT_SYMLINK_NOFOLLOW) ||
	    !S_ISREG(st.st_mode) || !process_may_own(pass->process, &st) ||
	    (file->has_nothing_wanted && !file->has_nothing_wanted(dir, name)))
		return;

	if (pass->removes)
		unlinkat(dir, name, 0);
	else
		ledger_add(pass->ledger, pass->process->pid, dir, name);
}

static void visit_matches(const struct pass *pass, const struct byproduct *file,
			  int dir)
{
	g_autofree char *glob = glob_for(pass->process, file->name);
	g_autoptr(GPtrArray) names = NULL;

	if (!strpbrk(glob, "*?")) {
		visit_file(pass, file, dir, glob);
		return;
	}

	names = folder_list(dir);
	for (guint i = 0; i < names->len; i++) {
		if (!fnmatch(glob, names->pdata[i], 0))
			visit_file(pass, file, dir, names->pdata[i]);
	}
}

static void visit_directory(const struct pass *pass, const char *path)
{
	const struct process *process = pass->process;
	int dir = path ? view_find(&process->view, path, O_DIRECTORY) : -1;

	if (dir < 0)
		return;

	visit_matches(pass, &stray_dump, dir);
	for (u32 i = 0; pass->state->byproducts >> i; i++) {
		const struct byproduct *file =
			byproduct_at(pass->state, process, i);

		if (file &&
		    (!file->is_beside_dump || path == process->dump_dir))
			visit_matches(pass, file, dir);
	}
	close(dir);
}

static void visit_all(const struct pass *pass)
{
	visit_directory(pass, "/tmp");
	visit_directory(pass, getenv("TMPDIR"));
	visit_directory(pass, pass->process->dump_dir);
}

void byproducts_list(const struct switched *switched,
		     const struct process *process)
{
	struct switched_process *state = switched_find(switched, process->pid);

	if (!state || !state->runtime)
		return;

	state->is_in_ledger = true;
	visit_all(&(struct pass){ state, process, switched->ledger });
}

void byproducts_remove(const struct switched *switched,
		       const struct process *process)
{
	const struct switched_process *state =
		switched_find(switched, process->pid);

	if (!state || !state->runtime)
		return;

	visit_all(&(struct pass){ state, process, .removes = true });
	if (state->is_in_ledger)
		ledger_remove_process(switched->ledger, process->pid);
}
