// SPDX-License-Identifier: GPL-2.0-only

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <unistd.h>
#include <zstd.h>

#include "process/view.h"
#include "symbols/debug-files.h"
#include "symbols/dwarf-file.h"

/* libdw reads all of a file's DWARF into memory. */
#define INFO_MAX (512U << 20)
#define INFLATED_MAX (2ULL << 30)
#define TOO_LARGE \
	"it has over 512 MiB of .debug_info, or over 2 GiB of DWARF in all"

#ifndef ELFCOMPRESS_ZSTD
#define ELFCOMPRESS_ZSTD 2
#endif

static const char *name_of(Elf *elf, const GElf_Shdr *header)
{
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return "";
	return elf_strptr(elf, names, header->sh_name) ?: "";
}

/* Returns the size that libdw would give to the section, or 0 for a section that is not DWARF. */
static u64 size_in_memory(Elf *elf, Elf_Scn *section)
{
	GElf_Shdr header;
	GElf_Chdr packed;

	if (!gelf_getshdr(section, &header) || header.sh_type == SHT_NOBITS ||
	    !strstr(name_of(elf, &header), "debug_"))
		return 0;
	if (gelf_getchdr(section, &packed))
		return MIN(packed.ch_size, UINT32_MAX);
	if (g_str_has_prefix(name_of(elf, &header), ".z"))
		return CLAMP(dwelf_scn_gnu_compressed_size(section), 0,
			     UINT32_MAX);
	return MIN(header.sh_size, UINT32_MAX);
}

u64 dwarf_file_inflated_size(struct binary *binary)
{
	Elf *elf = binary_with_section(binary, ".debug_info");
	Elf_Scn *section = NULL;
	GElf_Chdr packed;
	u64 size = 0;

	if (!elf || elf == binary->elf || elf_section(elf, ".gnu_debugaltlink"))
		return 0;
	while ((section = elf_nextscn(elf, section))) {
		if (gelf_getchdr(section, &packed))
			size += size_in_memory(elf, section);
	}
	return size;
}

/*
 * libdw reads and inflates every section that it knows, at once. It skips a section that has no
 * contents, so the sections about variables and macros are marked like that in libelf's memory.
 */
static void hide_unused_sections(Elf *elf)
{
	static const char *const unused[] = {
		".debug_loc",	".debug_loclists", ".debug_macinfo",
		".debug_macro", ".debug_pubnames",
	};

	for (size_t i = 0; i < ARRAY_SIZE(unused); i++) {
		Elf_Scn *section = elf_debug_section(elf, unused[i]);
		GElf_Shdr header;

		if (!gelf_getshdr(section, &header))
			continue;
		header.sh_type = SHT_NOBITS;
		gelf_update_shdr(section, &header);
	}
}

static bool is_within_limits(Elf *elf)
{
	Elf_Scn *section = NULL;
	u64 size = 0;

	while ((section = elf_nextscn(elf, section)))
		size += size_in_memory(elf, section);
	return size <= INFLATED_MAX &&
	       size_in_memory(elf, elf_debug_section(elf, ".debug_info")) <=
		       INFO_MAX;
}

/*
 * Before elfutils 0.189, and in some builds since, libelf knows only zlib. So a section that zstd has
 * compressed gets its plain contents in libelf's memory. Returns false if the section is damaged.
 */
static bool inflate_zstd(struct dwarf_file *file, Elf *elf, Elf_Scn *section)
{
	size_t skipped = gelf_fsize(elf, ELF_T_CHDR, 1, EV_CURRENT);
	GElf_Shdr header;
	GElf_Chdr packed;
	Elf_Data *data;
	void *plain;

	if (!size_in_memory(elf, section) || !gelf_getchdr(section, &packed) ||
	    packed.ch_type != ELFCOMPRESS_ZSTD)
		return true;
	data = elf_getdata(section, NULL);
	plain = g_malloc(packed.ch_size);
	g_ptr_array_add(file->inflated, plain);
	if (ZSTD_decompress(plain, packed.ch_size, (u8 *)data->d_buf + skipped,
			    data->d_size - skipped) != packed.ch_size)
		return false;
	data->d_buf = plain;
	data->d_size = packed.ch_size;
	data->d_type = ELF_T_BYTE;
	gelf_getshdr(section, &header);
	header.sh_flags &= ~(u64)SHF_COMPRESSED;
	return gelf_update_shdr(section, &header);
}

/* Older versions of libdw read past a last string that has no NUL. */
static bool has_sound_strings(Dwarf *dwarf)
{
	static const char *const names[] = { ".debug_str", ".debug_line_str",
					     ".debug_str.dwo" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		const Elf_Data *data = elf_getdata(
			elf_debug_section(dwarf_getelf(dwarf), names[i]), NULL);

		if (data && data->d_size &&
		    ((const char *)data->d_buf)[data->d_size - 1])
			return false;
	}
	return true;
}

static Dwarf *begin(struct dwarf_file *file, Elf *elf)
{
	Elf_Scn *section = NULL;
	bool is_sound = true;
	Dwarf *dwarf;

	hide_unused_sections(elf);
	if (!is_within_limits(elf)) {
		file->problem = TOO_LARGE;
		return NULL;
	}
	while (is_sound && (section = elf_nextscn(elf, section)))
		is_sound = inflate_zstd(file, elf, section);
	dwarf = is_sound ? dwarf_begin_elf(elf, DWARF_C_READ, NULL) : NULL;
	if (!has_sound_strings(dwarf))
		g_clear_pointer(&dwarf, dwarf_end);
	if (!dwarf)
		file->problem = "its DWARF is damaged";
	return dwarf;
}

/* We open the dwz file ourselves, as libdw would open whatever the link names, even a pipe. */
static bool add_shared(struct dwarf_file *file, const char *path)
{
	struct wanted_file wanted = { .path = path };
	const void *bytes;
	ssize_t size =
		dwelf_dwarf_gnu_debugaltlink(file->dwarf, &wanted.link, &bytes);

	if (size <= 0)
		return true;
	wanted.id.size = MIN((size_t)size, sizeof(wanted.id.id));
	memcpy(wanted.id.id, bytes, wanted.id.size);
	file->shared_fd = debug_files_find(&wanted);
	file->shared_elf = elf_open(file->shared_fd);
	if (file->shared_elf &&
	    !elf_section(file->shared_elf, ".gnu_debugaltlink"))
		file->shared = begin(file, file->shared_elf);
	else
		file->problem =
			"the file that has a shared part of its DWARF is missing";
	if (file->shared)
		dwarf_setalt(file->dwarf, file->shared);
	return file->shared;
}

struct dwarf_file *dwarf_file_open(struct binary *binary, const char *section)
{
	struct dwarf_file *file = g_new(struct dwarf_file, 1);
	Elf *elf = binary_with_section(binary, section);
	g_autofree char *path = NULL;

	*file = (struct dwarf_file){
		.inflated = g_ptr_array_new_with_free_func(g_free),
		.shared_fd = -1,
	};
	if (!elf)
		return file;
	path = binary_path_of(binary, elf);
	file->dir = g_path_get_dirname(path);
	file->package = g_strconcat(path, ".dwp", NULL);
	file->dwarf = begin(file, elf);
	if (file->dwarf && !add_shared(file, path))
		g_clear_pointer(&file->dwarf, dwarf_end);
	return file;
}

void dwarf_file_close(struct dwarf_file *file)
{
	dwarf_end(file->dwarf);
	dwarf_end(file->shared);
	elf_end(file->shared_elf);
	if (file->shared_fd >= 0)
		close(file->shared_fd);
	g_ptr_array_unref(file->inflated);
	g_free(file->package);
	g_free(file->dir);
	g_free(file);
}

static const char *string_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr(die, name, &attribute));
}

/* libdw would open the file that such a section names. */
static bool has_links(Elf *elf)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;

	while ((section = elf_nextscn(elf, section))) {
		if (gelf_getshdr(section, &header) &&
		    (strstr(name_of(elf, &header), "debugaltlink") ||
		     strstr(name_of(elf, &header), "debug_sup")))
			return true;
	}
	return false;
}

/* A file that does not exist does no harm. */
static bool is_unfit(const char *name, const char *dir)
{
	g_autofree char *path = g_path_is_absolute(name) ?
					g_strdup(name) :
					g_build_filename(dir, name, NULL);
	int fd = view_open_regular(path);
	Elf *elf = elf_open(fd);
	bool is_fit = fd < 0 ? access(path, F_OK) :
			       is_within_limits(elf) && !has_links(elf);

	elf_end(elf);
	if (fd >= 0)
		close(fd);
	return !is_fit;
}

/*
 * Only libdw can open a .dwo file. It looks for a .dwp package, beside the file that has the skeleton, and where the
 * compiler ran. It knows no limits, and would wait for good at a pipe.
 */
bool dwarf_file_split_unit(const struct dwarf_file *file, Dwarf_Die *skeleton,
			   Dwarf_Die *ret)
{
	const char *name = string_of(skeleton, DW_AT_dwo_name) ?:
				   string_of(skeleton, DW_AT_GNU_dwo_name);
	const char *built_in = string_of(skeleton, DW_AT_comp_dir) ?: "";
	g_autofree char *home =
		g_path_is_absolute(built_in) ?
			g_strdup(built_in) :
			g_build_filename(file->dir, built_in, NULL);

	return name && !is_unfit(file->package, file->dir) &&
	       !is_unfit(name, file->dir) && !is_unfit(name, home) &&
	       !dwarf_cu_info(skeleton->cu, NULL, NULL, NULL, ret, NULL, NULL,
			      NULL) &&
	       ret->addr && has_sound_strings(dwarf_cu_getdwarf(ret->cu));
}
