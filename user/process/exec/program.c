// SPDX-License-Identifier: MIT

#include <errno.h>
#include <link.h>
#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/same-file.h"
#include "base/types.h"
#include "process/exec/environment.h"
#include "process/exec/program.h"
#include "process/exec/quiet-io.h"

/* The kernel's limits on a script's first line, and on scripts that are interpreters. */
#define HEAD_SIZE 256
#define NESTING_MAX 5
#define SEGMENTS_AT_ONCE 8
#define NOTES_MAX 16

static ElfW(Ehdr) our_header;
static struct stat our_loader;
static bool (*is_runtime_name)(const char *name);

static const char *last_part_of(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

/* The first object is the program itself. The kernel has mapped its ELF header with it. */
static int learn_from_self(struct dl_phdr_info *self, size_t size, void *unused)
{
	for (int i = 0; i < self->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &self->dlpi_phdr[i];
		const void *start =
			(void *)(self->dlpi_addr + segment->p_vaddr);

		if (segment->p_type == PT_LOAD && !segment->p_offset)
			memcpy(&our_header, start, sizeof(our_header));
		if (segment->p_type == PT_INTERP)
			stat(start, &our_loader);
	}
	return 1;
}

void program_init(bool (*is_runtime)(const char *name))
{
	is_runtime_name = is_runtime;
	dl_iterate_phdr(learn_from_self, NULL);
}

bool program_is_runtime(const char *name)
{
	return is_runtime_name(name);
}

bool program_is_executable(const char *path, struct stat *ret)
{
	return !stat(path, ret) && S_ISREG(ret->st_mode) && ret->st_mode & 0111;
}

static const char *search_path(void)
{
	return (environ ? environment_get(environ, "PATH") : NULL) ?:
		       "/bin:/usr/bin";
}

size_t program_room(const char *name)
{
	size_t longest = 0;

	for (const char *dir = search_path(); *dir; dir += !!*dir) {
		size_t length = strcspn(dir, ":");

		longest = MAX(longest, length);
		dir += length;
	}
	return MIN(longest + strnlen(name, NAME_MAX) + 2, PATH_MAX);
}

const char *program_find(const char *name, char *room, size_t size)
{
	size_t name_size = strlen(name) + 1;
	struct stat st;

	if (strchr(name, '/'))
		return name;
	for (const char *dir = search_path();; dir++) {
		size_t length = strcspn(dir, ":");

		if (length + 1 + name_size <= size) {
			stpcpy(stpcpy(mempcpy(room, dir, length),
				      length ? "/" : ""),
			       name);
			if (program_is_executable(room, &st) &&
			    !access(room, X_OK))
				return room;
		}
		dir += length;
		if (!*dir)
			return NULL;
	}
}

/* On such a mount, the kernel ignores both set-id bits and capabilities. */
static bool is_on_nosuid_mount(const char *path)
{
	struct statvfs fs;

	return !statvfs(path, &fs) && fs.f_flag & ST_NOSUID;
}

static bool changes_rights(const char *path, const struct stat *st)
{
	bool sets_group = (st->st_mode & (S_ISGID | S_IXGRP)) ==
			  (S_ISGID | S_IXGRP);

	if (!(st->st_mode & S_ISUID && st->st_uid != getuid()) &&
	    !(sets_group && st->st_gid != getgid()))
		return false;
	return prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) != 1 &&
	       !is_on_nosuid_mount(path);
}

/*
 * A program with capabilities, as for serving port 80, gains rights unless root runs it. A sandbox
 * may forbid getxattr(), so only runtimes are asked about.
 */
static bool has_capabilities(const struct program *program, const char *path)
{
	return program_is_runtime(program->name) && getuid() &&
	       getxattr(path, "security.capability", NULL, 0) > 0 &&
	       !is_on_nosuid_mount(path);
}

static bool has_our_loader(int fd, const ElfW(Phdr) * segment)
{
	char path[HEAD_SIZE] = "";
	struct stat st;

	return segment->p_filesz < sizeof(path) &&
	       quiet_read(fd, path, segment->p_filesz, segment->p_offset) &&
	       !stat(path, &st) && is_same_file(&st, &our_loader);
}

const struct program_note *program_find_note(const struct program *program,
					     const char *owner)
{
	for (size_t i = 0; i < ARRAY_SIZE(program->notes); i++) {
		const struct program_note *note = &program->notes[i];

		if (!strncmp(note->owner, owner, sizeof(note->owner)))
			return note;
	}
	return NULL;
}

/* Returns whether one of the notes is Go's. */
static bool read_notes(struct program *program, int fd,
		       const ElfW(Phdr) * segment)
{
	u64 offset = segment->p_offset, end = offset + segment->p_filesz;
	struct {
		ElfW(Nhdr) head;
		struct program_note body;
	} note;

	for (int i = 0; i < NOTES_MAX && offset < end &&
			quiet_read(fd, &note, sizeof(note), offset);
	     i++) {
		struct program_note *unused =
			(struct program_note *)program_find_note(program, "");

		if (!strncmp(note.body.owner, "Go", sizeof(note.body.owner)))
			return true;
		if (unused && strncmp(note.body.owner, "GNU",
				      sizeof(note.body.owner)) != 0)
			*unused = note.body;
		offset += sizeof(note.head) +
			  (note.head.n_namesz + 3ULL) / 4 * 4 +
			  (note.head.n_descsz + 3ULL) / 4 * 4;
	}
	return false;
}

static enum program_kind inspect_elf(struct program *program, int fd,
				     const ElfW(Ehdr) * header)
{
	enum program_kind kind = PROGRAM_OPAQUE;
	ElfW(Phdr) segments[SEGMENTS_AT_ONCE];
	bool is_go = false;

	if (memcmp(header->e_ident, our_header.e_ident, EI_VERSION) != 0 ||
	    header->e_machine != our_header.e_machine)
		return PROGRAM_FOREIGN;
	for (size_t i = 0; i < header->e_phnum; i++) {
		const ElfW(Phdr) *segment = &segments[i % SEGMENTS_AT_ONCE];
		size_t count = MIN(header->e_phnum - i, SEGMENTS_AT_ONCE);

		if (segment == segments &&
		    !quiet_read(fd, segments, count * sizeof(*segment),
				header->e_phoff + i * sizeof(*segment)))
			return PROGRAM_FOREIGN;
		if (segment->p_type == PT_INTERP)
			kind = has_our_loader(fd, segment) ? PROGRAM_NATIVE :
							     PROGRAM_FOREIGN;
		else if (segment->p_type == PT_NOTE)
			is_go |= read_notes(program, fd, segment);
	}
	return kind == PROGRAM_NATIVE && is_go ? PROGRAM_OPAQUE : kind;
}

/* Returns false if @path is a script, and has then put its interpreter's path in @interpreter. */
static bool inspect_file(struct program *program, const char *path,
			 char interpreter[HEAD_SIZE])
{
	union {
		ElfW(Ehdr) elf;
		char text[HEAD_SIZE];
	} head = { .text = "" };
	char *start = head.text + strlen("#!");
	bool is_elf;
	struct stat st;
	int fd;

	program->kind = PROGRAM_MISSING;
	if (!program_is_executable(path, &st))
		return true;
	/* The kernel also stops sampling a program that its user may not read. */
	program->kind = PROGRAM_SET_ID;
	fd = quiet_open(path);
	if (fd < 0) {
		program->kind = errno == EACCES ? PROGRAM_SET_ID :
						  PROGRAM_FOREIGN;
		return true;
	}
	quiet_read(fd, &head, sizeof(head) - 1, 0);
	is_elf = !memcmp(head.text, ELFMAG, SELFMAG);
	if (is_elf && !changes_rights(path, &st))
		program->kind = inspect_elf(program, fd, &head.elf);
	quiet_close(fd);
	if (program->kind == PROGRAM_NATIVE && has_capabilities(program, path))
		program->kind = PROGRAM_SET_ID;
	if (is_elf)
		return true;

	start += strspn(start, " \t");
	start[strcspn(start, " \t\n")] = '\0';
	/* A file without "#!" is run by the shell. */
	stpcpy(interpreter, strncmp(head.text, "#!", 2) ? "/bin/sh" : start);
	return false;
}

void program_inspect(struct program *program, const char *path)
{
	char interpreter[HEAD_SIZE];

	*program = (struct program){ PROGRAM_MISSING };
	for (int i = 0; path && i < NESTING_MAX; i++) {
		const char *name = last_part_of(path);

		*(char *)mempcpy(program->name, name,
				 strnlen(name, sizeof(program->name) - 1)) =
			'\0';
		if (inspect_file(program, path, interpreter))
			return;
		program->is_script = true;
		path = interpreter;
	}
	program->kind = PROGRAM_MISSING;
}
