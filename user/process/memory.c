// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <sys/uio.h>
#include <unistd.h>

#include "process/memory.h"

/* The place of start_brk in /proc/PID/stat, counted from the field after the process's name */
#define STAT_START_BRK 44

void process_memory_init(struct process_memory *memory, u32 pid)
{
	*memory = (struct process_memory){ pid, -1 };
}

void process_memory_exit(struct process_memory *memory)
{
	if (memory->fd >= 0)
		close(memory->fd);
}

static size_t read_file(struct process_memory *memory, u64 addr, void *ret,
			size_t size)
{
	ssize_t got = pread(memory->fd, ret, size, (off_t)addr);

	if (!got && size && memory->pid)
		memory->error = ESRCH;
	return MAX(got, 0);
}

static bool open_file(struct process_memory *memory)
{
	g_autofree char *path = g_strdup_printf("/proc/%u/mem", memory->pid);

	memory->fd = open(path, O_RDONLY | O_CLOEXEC);
	if (memory->fd < 0)
		memory->error = errno == ENOENT || errno == ESRCH ? ESRCH :
								    EPERM;
	return memory->fd >= 0;
}

size_t process_memory_read(struct process_memory *memory, u64 addr, void *ret,
			   size_t size)
{
	struct iovec ours = { ret, size },
		     theirs = { GSIZE_TO_POINTER(addr), size };
	ssize_t got;

	if (memory->error)
		return 0;
	if (memory->fd >= 0)
		return read_file(memory, addr, ret, size);

	got = process_vm_readv((pid_t)memory->pid, &ours, 1, &theirs, 1, 0);
	if (got >= 0)
		return got;
	if (errno == ESRCH)
		memory->error = ESRCH;
	else if ((errno == EPERM || errno == ENOSYS) && open_file(memory))
		return read_file(memory, addr, ret, size);
	return 0;
}

u64 process_memory_heap_start(const struct process_memory *memory)
{
	g_autofree char *path = g_strdup_printf("/proc/%u/stat", memory->pid);
	g_autofree char *text = NULL;
	g_auto(GStrv) fields = NULL;

	if (!g_file_get_contents(path, &text, NULL, NULL) ||
	    !strstr(text, ") "))
		return 0;
	fields = g_strsplit(g_strrstr(text, ") ") + 2, " ", 0);
	return g_strv_length(fields) > STAT_START_BRK ?
		       g_ascii_strtoull(fields[STAT_START_BRK], NULL, 10) :
		       0;
}
