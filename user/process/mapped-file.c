// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <glib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "process/mapped-file.h"
#include "protocol/agent-log.h"
#include "protocol/extras.h"

#define DELETED " (deleted)"

/* Shared anonymous memory has an inode too, and JITs keep code in it. */
bool path_is_file(const char *path)
{
	static const char *const memory[] = { "/memfd:", "/dev/zero", "/SYSV",
					      "/anon_hugepage", "//anon" };

	for (size_t i = 0; i < ARRAY_SIZE(memory); i++) {
		if (g_str_has_prefix(path, memory[i]))
			return false;
	}
	return path[0] == '/';
}

bool path_is_deleted(const char *path)
{
	return g_str_has_suffix(path, DELETED);
}

char *path_before_deletion(const char *path)
{
	return g_strndup(path,
			 strlen(path) -
				 (path_is_deleted(path) ? strlen(DELETED) : 0));
}

bool mapping_has_file(const struct journal_mmap *map)
{
	return map->inode && path_is_file(map->path);
}

/* Whether the kernel provides the mapping, such as [vsyscall] or the vDSO of a 32-bit process. */
bool mapping_is_from_kernel(const struct journal_mmap *map)
{
	return g_str_has_prefix(map->path, "[v");
}

enum journal_format code_file_format(const char *path)
{
	static const char *const patterns[JOURNAL_FORMATS] = {
		[JOURNAL_JITDUMP] = "/jit-*.dump",
		[JOURNAL_EXTRAS] = "/jit-*" EXTRAS_SUFFIX,
		[JOURNAL_AGENT_LOG] = "/jit-*" AGENT_LOG_SUFFIX,
	};
	const char *last_part = strrchr(path, '/') ?: "";
	g_autofree char *name = NULL;
	enum journal_format format = 0;

	if (!g_str_has_prefix(last_part, "/jit-"))
		return JOURNAL_FORMATS;

	name = path_before_deletion(last_part);
	/* Bun 1.3 calls its jitdump jit-TID-PID-RANDOM. */
	if (!fnmatch("/jit-[0-9]*-[0-9]*-??????", name, 0))
		return JOURNAL_JITDUMP;
	if (g_str_has_suffix(name, EVENT_LOG_SUFFIX))
		return JOURNAL_AGENT_LOG;

	while (format < JOURNAL_FORMATS &&
	       (!patterns[format] || fnmatch(patterns[format], name, 0)))
		format++;
	return format;
}

static bool ran_out;

void mapped_files_note_running_out(void)
{
	ran_out = true;
}

bool mapped_files_ran_out(void)
{
	bool did = ran_out;

	ran_out = false;
	return did;
}

/* Device numbers differ on btrfs and overlayfs; inodes do not. */
static int open_inode(int handle, const struct journal_mmap *map,
		      bool any_device)
{
	struct stat st;
	int fd = view_open_found(handle, &st);

	ran_out |= fd < 0 && (errno == EMFILE || errno == ENFILE);
	if (fd < 0 || (st.st_ino == map->inode &&
		       (any_device || st.st_dev == map->device)))
		return fd;
	close(fd);
	return -1;
}

/* Returns a descriptor, or -1 if the file is out of reach or replaced. */
int mapped_file_open(const struct view *view, const struct journal_mmap *map)
{
	g_autofree char *by_range =
		g_strdup_printf("/proc/%u/map_files/%llx-%llx", map->pid,
				map->start, map->start + map->size);
	g_autofree char *program = g_strdup_printf("/proc/%u/exe", map->pid);
	int fd = open_inode(view_find(view, map->path, 0), map, true);

	/* Root can reach a file that is deleted. */
	if (fd < 0)
		fd = open_inode(open(by_range, O_PATH | O_CLOEXEC), map, true);
	/* Anyone can reach the program itself. */
	if (fd < 0)
		fd = open_inode(open(program, O_PATH | O_CLOEXEC), map, true);
	/* /proc gives the paths of a process in a chroot as we see them. */
	if (fd < 0 && !view_has_our_root(view))
		fd = open_inode(view_find(NULL, map->path, 0), map, false);
	return fd;
}
