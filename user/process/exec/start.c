// SPDX-License-Identifier: MIT

#include <alloca.h>
#include <string.h>
#include <sys/stat.h>

#include "process/exec/own-files.h"
#include "process/exec/quiet-io.h"
#include "process/exec/start.h"

#define SCRIPT_MAX (256U << 10)
#define CHUNK_SIZE 512
#define WORD_MAX 32
#define ARGUMENTS_MAX 32
#define FILES_MAX 3
#define ENDING_MAX 16

static bool is_in_word(char c)
{
	return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') ||
	       (c >= '0' && c <= '9') || c == '_' || c == '-';
}

/* Only a word that begins at an offset from @first up to, but not including, @last counts. */
static bool has_word(const char *text, size_t first, size_t last,
		     const char *const *words)
{
	for (; *words; words++) {
		size_t length = strlen(*words);

		for (const char *at = text + first;
		     (at = strstr(at, *words)) && at < text + last; at++) {
			if ((at == text || !is_in_word(at[-1])) &&
			    !is_in_word(at[length]))
				return true;
		}
	}
	return false;
}

/* Chunks overlap, so that each word is seen whole, and with the letters around it. */
static __attribute__((noinline)) bool text_has_word(int fd,
						    const char *const *words)
{
	size_t size = CHUNK_SIZE, step = CHUNK_SIZE - WORD_MAX;
	char chunk[CHUNK_SIZE + 1];
	bool found = false;

	for (u64 offset = 0;
	     !found && size == CHUNK_SIZE && offset < SCRIPT_MAX;
	     offset += step - 1) {
		chunk[quiet_read_some(fd, chunk, CHUNK_SIZE, offset)] = '\0';
		size = strlen(chunk);
		found = size &&
			has_word(chunk, !!offset,
				 size == CHUNK_SIZE ? step : size, words);
	}
	return found;
}

static bool file_has_word(const char *path, const char *const *words)
{
	struct stat st;
	bool found;
	int fd;

	if (stat(path, &st))
		return false;
	fd = own_files_find_locked(&st);
	if (fd >= 0)
		return text_has_word(fd, words);
	fd = quiet_open(path);
	if (fd < 0)
		return false;
	found = text_has_word(fd, words);
	quiet_close(fd);
	return found;
}

static __attribute__((noinline)) bool named_file_has_word(
	const char *name, const char *const *words, const char *const *endings,
	int *files)
{
	size_t length = strnlen(name, NAME_MAX + 1);
	char path[NAME_MAX + ENDING_MAX + 1];
	struct stat st;

	for (; length <= NAME_MAX && *endings; endings++) {
		*stpncpy(mempcpy(path, name, length), *endings, ENDING_MAX) =
			'\0';
		if (!stat(path, &st) && S_ISREG(st.st_mode)) {
			++*files;
			return file_has_word(path, words);
		}
	}
	return false;
}

bool start_mentions(const struct start *start, const char *const *words,
		    const char *const *endings)
{
	static const char *const no_ending[] = { "", NULL };
	int files = 0;

	if (start->program.is_script && file_has_word(start->path, words))
		return true;
	for (int i = 0; start->argv[i]; i++) {
		const char *argument = start->argv[i];

		if (has_word(argument, 0, strlen(argument), words))
			return true;
		if (i && i < ARGUMENTS_MAX && files < FILES_MAX &&
		    named_file_has_word(argument, words, endings ?: no_ending,
					&files))
			return true;
	}
	return false;
}

bool start_may_drop_rights(const struct start *start)
{
	static const char *const launchers[] = { "runuser",
						 "setpriv",
						 "su",
						 "sudo",
						 "doas",
						 "gosu",
						 "su-exec",
						 "setuidgid",
						 "s6-setuidgid",
						 "chpst",
						 "start-stop-daemon",
						 "--userspec",
						 NULL };

	return !getuid() && start_mentions(start, launchers, NULL);
}

static bool is_named(const struct start *start, const char *prefix)
{
	return !strncmp(start->program.name, prefix, strlen(prefix));
}

/* These programs run another program in their own process, with a loader that need not be ours. */
static bool hosts_other_loader(const struct start *start)
{
	return is_named(start, "ld-linux") || is_named(start, "ld-musl") ||
	       is_named(start, "ld-2.") || is_named(start, "ld.so") ||
	       is_named(start, "libc.so") || is_named(start, "qemu-");
}

/* An argument that the process has locked is its data, even if the file is marked as executable. */
static __attribute__((noinline)) enum program_kind kind_of(const char *name)
{
	size_t size = program_room(name);
	const char *path = program_find(name, alloca(size), size);
	struct program program;
	struct stat st;

	if (!path || !program_is_executable(path, &st) ||
	    own_files_find_locked(&st) >= 0)
		return PROGRAM_MISSING;
	program_inspect(&program, path);
	return program.kind;
}

/* A bare word such as "test" is more often a subcommand than the program of that name. */
static bool is_surely_a_program(const char *argument)
{
	return strchr(argument, '/') || program_is_runtime(argument);
}

/*
 * We do not see what an opaque program starts. A launcher, such as gosu or tini, names the next
 * program among its arguments. BusyBox names one of its own commands, which may start anything, so
 * BusyBox gets the library only where a change of user would do more harm without the library.
 */
static bool launches_native(const struct start *start)
{
	static const char *const new_root[] = { "chroot", "pivot_root",
						"switch_root", NULL };
	bool is_init = is_named(start, "tini") || is_named(start, "dumb-init");
	bool found = false;

	if (!*start->argv || start_mentions(start, new_root, NULL))
		return false;
	for (int i = 1; start->argv[i] && i < ARGUMENTS_MAX; i++) {
		enum program_kind kind = kind_of(start->argv[i]);

		if (kind == PROGRAM_FOREIGN)
			return false;
		found |= kind == PROGRAM_NATIVE &&
			 (is_init || is_surely_a_program(start->argv[i]));
	}
	return (found && !start->program.is_script &&
		!is_named(start, "busybox")) ||
	       start_may_drop_rights(start);
}

bool start_takes_library(const struct start *start)
{
	enum program_kind kind = start->program.kind;

	return !hosts_other_loader(start) &&
	       (kind == PROGRAM_NATIVE ||
		(kind == PROGRAM_OPAQUE && launches_native(start)));
}
