// SPDX-License-Identifier: GPL-2.0-only
/*
 * Unless the user says otherwise, the library goes into the known runtimes and into any program
 * that can start a runtime, since the library is what keeps our settings from doing harm.
 */

#include <fcntl.h>
#include <gelf.h>
#include <glib.h>
#include <unistd.h>

#include "base/error.h"
#include "base/library.h"
#include "launch/command.h"
#include "launch/preload.h"
#include "process/exec/start.h"
#include "runtime/runtime.h"

/* The functions that start another program, or a runtime within the same process. */
#define STARTING_FUNCTIONS \
	"^(f?exec[lv][a-z]*|posix_spawnp?|system|popen|dlopen|Py_\\w+)$"

bool preload_library_is_usable(const char *path)
{
	return !access(path, R_OK) && !strpbrk(path, " :");
}

static bool imports_starter(Elf *elf, Elf_Scn *section, const GElf_Shdr *header)
{
	g_autoptr(GRegex) starter =
		g_regex_new(STARTING_FUNCTIONS, G_REGEX_RAW, 0, NULL);
	Elf_Data *data = elf_getdata(section, NULL);
	GElf_Sym symbol;

	for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
		const char *name =
			elf_strptr(elf, header->sh_link, symbol.st_name);

		if (symbol.st_shndx == SHN_UNDEF && name &&
		    g_regex_match(starter, name, 0, NULL))
			return true;
	}
	return false;
}

static bool can_start_others(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	Elf *elf = elf_version(EV_CURRENT) ? elf_begin(fd, ELF_C_READ, NULL) :
					     NULL;
	Elf_Scn *section = NULL;
	bool found = false;
	GElf_Shdr header;

	while (!found && (section = elf_nextscn(elf, section)))
		found = gelf_getshdr(section, &header) &&
			header.sh_type == SHT_DYNSYM &&
			imports_starter(elf, section, &header);
	elf_end(elf);
	if (fd >= 0)
		close(fd);
	return found;
}

static bool is_useful(const char *path, char *const *argv)
{
	g_autofree char *target = path ? realpath(path, NULL) : NULL;
	struct start start = { path, argv };
	const struct program *program = &start.program;

	program_init(is_runtime_command);
	program_inspect(&start.program, path);
	return target && start_takes_library(&start) &&
	       (program->is_script || program->kind == PROGRAM_OPAQUE ||
		runtime_is_started_by(target) || can_start_others(target));
}

/* Returns 1 if the command is offered the library. */
int preload_switch_on(enum preload_mode mode, char *const *argv,
		      struct additions *additions)
{
	g_autofree char *path = g_find_program_in_path(argv[0]);
	g_autofree char *library = library_path(PRELOAD_LIBRARY);
	bool usable = preload_library_is_usable(library);

	if (mode == PRELOAD_ALWAYS && command_is_32_bit(argv[0]))
		return fail(
			"cannot preload into the 32-bit %s; leave --preload out",
			argv[0]);
	if (mode == PRELOAD_ALWAYS && !usable)
		return fail(
			"cannot preload %s; build or install jitprof again, in a path without spaces or colons",
			library);
	if (mode == PRELOAD_NEVER || !usable ||
	    (mode == PRELOAD_IF_USEFUL && !is_useful(path, argv)))
		return 0;

	additions_join(additions, "LD_PRELOAD", library, ":");
	/* Without this option, AddressSanitizer exits unless it is the first library. */
	additions_join(additions, "ASAN_OPTIONS", "verify_asan_link_order=0",
		       ":");
	return 1;
}
