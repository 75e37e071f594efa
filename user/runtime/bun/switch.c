// SPDX-License-Identifier: MIT
/*
 * Bun exits if it does not know an option in its environment, and aborts if it cannot create, map
 * or write its jitdump. So only a Bun that has the option gets it, and the dump goes to a spool.
 */

#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/bun/switch.h"

#define OPTION "useJITDump"
#define SYMBOL_VERSION_PREFIX "BUN_"

/* Bun exports Node's interface for add-ons. */
extern void napi_module_register(void) __attribute__((weak));

/* Returns the address that @tag has in the program's dynamic section, or NULL. */
static const char *find_table(const struct dl_phdr_info *program, long tag)
{
	for (int i = 0; i < program->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &program->dlpi_phdr[i];
		const ElfW(Dyn) *entry =
			(const void *)(program->dlpi_addr + segment->p_vaddr);

		if (segment->p_type != PT_DYNAMIC)
			continue;
		while (entry->d_tag && entry->d_tag != tag)
			entry++;
		if (!entry->d_tag)
			return NULL;
		/* The loader has relocated some of the entries. */
		return (const char *)(entry->d_un.d_ptr +
				      (entry->d_un.d_ptr < program->dlpi_addr ?
					       program->dlpi_addr :
					       0));
	}
	return NULL;
}

/* dl_iterate_phdr() shows these two functions the program first, and returns what they return. */
static int has_symbol_version(struct dl_phdr_info *program, size_t size,
			      void *unused)
{
	const char *strings = find_table(program, DT_STRTAB);
	const char *next = find_table(program, DT_VERDEF);

	while (strings && next) {
		const ElfW(Verdef) *version = (const void *)next;
		const ElfW(Verdaux) *name =
			(const void *)(next + version->vd_aux);

		if (!strncmp(strings + name->vda_name, SYMBOL_VERSION_PREFIX,
			     strlen(SYMBOL_VERSION_PREFIX)))
			return 1;
		next = version->vd_next ? next + version->vd_next : NULL;
	}
	return -1;
}

static int has_option(struct dl_phdr_info *program, size_t size, void *unused)
{
	for (int i = 0; i < program->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &program->dlpi_phdr[i];

		if (segment->p_type == PT_LOAD && segment->p_flags == PF_R &&
		    memmem((const void *)(program->dlpi_addr + segment->p_vaddr),
			   segment->p_filesz, OPTION, sizeof(OPTION)))
			return 1;
	}
	return -1;
}

/* This also knows a program that "bun build --compile" has made, under any name. */
static bool is_this_process(void)
{
	return napi_module_register &&
	       dl_iterate_phdr(has_symbol_version, NULL) > 0;
}

static bool is_set_by_user(char *const *argv)
{
	return getenv("BUN_JSC_" OPTION) || getenv("JSC_" OPTION) ||
	       getenv("BUN_JSC_logJITCodeForPerf");
}

static u8 find_hazard(void)
{
	return dl_iterate_phdr(has_option, NULL) > 0 ? HAZARD_NONE :
						       BUN_LACKS_SWITCH;
}

/* Some versions give mkostemp() a pattern, such as jit-TID-PID-XXXXXX or jit-PID-XXXXXX.dump. */
static bool is_dump(const char *path)
{
	const char *name = strrchr(path, '/') ?: "";
	char ending[32];

	if (strncmp(name, "/jit-", strlen("/jit-")) != 0)
		return false;

	snprintf(ending, sizeof(ending), "-%d-XXXXXX", getpid());
	return strstr(name, ending) || path_has_own_dump_name(path);
}

const struct runtime_switch switch_bun = {
	.commands = { "bun", "bunx" },
	.in_process = {
		.is_this_process = is_this_process,
		.is_set_by_user = is_set_by_user,
		.find_hazard = find_hazard,
		.setting = "BUN_JSC_" OPTION "=tRUE",
		.is_dump = is_dump,
		/* A thread of its own writes the records from a queue. */
		.writes_late = true,
	},
};
