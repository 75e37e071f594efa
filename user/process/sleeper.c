// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <glib.h>
#include <stdio.h>

#include "process/sleeper.h"

/* What /proc says of the thread. It changes if the thread gets a CPU. */
struct glimpse {
	struct sleeper sleeper;
	u64 switches;
};

static int read_file(u32 pid, u32 tid, const char *name, char **ret)
{
	g_autofree char *path =
		g_strdup_printf("/proc/%u/task/%u/%s", pid, tid, name);
	g_autoptr(GError) error = NULL;

	if (g_file_get_contents(path, ret, NULL, &error))
		return 0;
	return error->code == G_FILE_ERROR_ACCES ||
			       error->code == G_FILE_ERROR_PERM ?
		       -EPERM :
		       -EAGAIN;
}

static u64 number_after(const char *text, const char *label)
{
	const char *found = strstr(text, label);

	return found ? g_ascii_strtoull(found + strlen(label), NULL, 10) : 0;
}

static int read_status(u32 pid, u32 tid, struct glimpse *glimpse)
{
	g_autofree char *text = NULL;
	int ret = read_file(pid, tid, "status", &text);

	if (ret)
		return ret;
	glimpse->sleeper.is_uninterruptible = strstr(text, "\nState:\tD");
	glimpse->switches = number_after(text, "\nvoluntary_ctxt_switches:") +
			    number_after(text, "\nnonvoluntary_ctxt_switches:");
	return 0;
}

/* The file says "running", or ends in the two registers. They are 0 for a thread of the kernel. */
static int read_registers(u32 pid, u32 tid, struct sleeper *sleeper)
{
	g_autofree char *text = NULL;
	g_auto(GStrv) words = NULL;
	int ret = read_file(pid, tid, "syscall", &text);
	guint count;

	if (ret)
		return ret;
	words = g_strsplit(text, " ", 0);
	count = g_strv_length(words);
	if (count < 3)
		return -EAGAIN;
	sleeper->sp = g_ascii_strtoull(words[count - 2], NULL, 16);
	sleeper->pc = g_ascii_strtoull(words[count - 1], NULL, 16);
	return sleeper->pc ? 0 : -EAGAIN;
}

/*
 * A thread that has run since the first glimpse either still runs when its registers are read again, or has
 * left its CPU by then, which the count of switches shows afterwards.
 */
int sleeper_read(struct process_memory *memory, u32 tid, void *stack,
		 size_t room, struct sleeper *ret)
{
	struct glimpse before = { 0 }, after = { 0 };
	u32 pid = memory->pid;
	int err = read_status(pid, tid, &before) ?:
			  read_registers(pid, tid, &before.sleeper);

	if (err)
		return err;
	*ret = before.sleeper;
	ret->size = process_memory_read(memory, ret->sp, stack, room);
	if (memory->error == EPERM)
		return -EPERM;

	err = read_registers(pid, tid, &after.sleeper) ?:
		      read_status(pid, tid, &after);
	return err ?: after.switches == before.switches ? 0 : -EAGAIN;
}
