// SPDX-License-Identifier: GPL-2.0-only

#include <elf.h>
#include <glib.h>
#include <sys/stat.h>

#include "base/cursor.h"
#include "journal/record.h"
#include "symbols/kernel.h"

#define ALIGN4(size) (((u64)(size) + 3) & ~3ULL)

void kernel_build_id(struct journal_build_id *ret)
{
	g_autofree char *notes = NULL;
	struct cursor rest = { 0 };
	Elf64_Nhdr note;

	ret->size = 0;
	if (!g_file_get_contents("/sys/kernel/notes", &notes, &rest.left, NULL))
		return;
	rest.pos = (const u8 *)notes;
	while (cursor_read(&rest, &note, sizeof(note))) {
		const char *owner = cursor_take(&rest, ALIGN4(note.n_namesz));
		const u8 *id = cursor_take(&rest, ALIGN4(note.n_descsz));

		if (owner && id && note.n_type == NT_GNU_BUILD_ID &&
		    note.n_namesz == sizeof(ELF_NOTE_GNU) &&
		    !strcmp(owner, ELF_NOTE_GNU)) {
			ret->size = MIN(note.n_descsz, sizeof(ret->id));
			memcpy(ret->id, id, ret->size);
		}
	}
}

/* @module is "" for the kernel itself. */
void kernel_write_text(struct journal_writer *journal, const char *module,
		       u64 start, u64 size, u64 time)
{
	struct journal_kernel_text text = {
		RECORD_HEAD(text, JOURNAL_KERNEL_TEXT, time), start, size
	};

	if (start)
		journal_append_text(journal, &text, sizeof(text), module);
}

static u64 inode_in_sysfs(const char *module)
{
	g_autofree char *path = g_strconcat("/sys/module/", module, NULL);
	struct stat status;

	return stat(path, &status) ? 0 : status.st_ino;
}

/* Lines are "NAME SIZE USERS DEPENDANTS STATE ADDRESS"; without rights, the address is 0. */
GArray *kernel_list_modules(void)
{
	GArray *modules =
		g_array_new(FALSE, FALSE, sizeof(struct kernel_module));
	g_autofree char *text = NULL;
	g_auto(GStrv) lines = NULL;

	if (!g_file_get_contents("/proc/modules", &text, NULL, NULL))
		return modules;
	lines = g_strsplit(text, "\n", 0);
	for (char **line = lines; *line; line++) {
		g_auto(GStrv) words = g_strsplit(*line, " ", 0);
		struct kernel_module module = { 0 };

		if (g_strv_length(words) < 6)
			continue;
		g_strlcpy(module.name, words[0], sizeof(module.name));
		module.start = strtoull(words[5], NULL, 16);
		module.size = strtoull(words[1], NULL, 10);
		module.instance = inode_in_sysfs(module.name);
		g_array_append_val(modules, module);
	}
	return modules;
}

void kernel_write_modules(struct journal_writer *journal, const GArray *modules,
			  u64 time)
{
	for (guint i = 0; i < modules->len; i++) {
		const struct kernel_module *module =
			&g_array_index(modules, struct kernel_module, i);

		kernel_write_text(journal, module->name, module->start,
				  module->size, time);
	}
}
