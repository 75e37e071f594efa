// SPDX-License-Identifier: GPL-2.0-only

#include <unistd.h>

#include "process/view.h"
#include "symbols/debug-files.h"
#include "symbols/debug-server.h"
#include "symbols/elf-file.h"
#include "symbols/fingerprint.h"

#define DEBUG_PATH "/usr/lib/debug"
/* Sampling may go on during a checksum. */
#define CHECKSUMMED_MAX (256 << 20)

struct search {
	const struct wanted_file *wanted;
	bool (*has_contents)(Elf *elf);
	int fd; /* of the file that has been found, or -1 */
};

/* A file that dwz has made may have nothing but strings. */
static bool has_debug_sections(Elf *elf)
{
	return elf_section(elf, ".symtab") ||
	       elf_debug_section(elf, ".debug_info") ||
	       elf_debug_section(elf, ".debug_str");
}

/* A debug file has the binary's sections without their contents. */
static bool has_code(Elf *elf)
{
	size_t count;

	return elf_section(elf, ".text") ||
	       (!elf_getshdrnum(elf, &count) && !count);
}

/* Takes over @fd, which may be -1. */
static void consider(struct search *search, int fd)
{
	const struct wanted_file *wanted = search->wanted;
	struct journal_build_id id;
	Elf *elf = elf_open(fd);
	struct stat st;

	elf_read_build_id(elf, &id);
	if (search->has_contents(elf) &&
	    (wanted->id.size ?
		     build_ids_match(&id, &wanted->id) :
		     !fstat(fd, &st) && st.st_size <= CHECKSUMMED_MAX &&
			     file_checksum(fd, st.st_size) == wanted->checksum))
		search->fd = fd;
	else if (fd >= 0)
		close(fd);
	elf_end(elf);
}

/* Takes over @path. Does nothing once a file has been found. */
static void try_path(struct search *search, char *path)
{
	if (search->fd < 0)
		consider(search, view_open_regular(path));
	g_free(path);
}

static GStrv debug_roots(void)
{
	return g_strsplit(getenv("JITPROF_DEBUG_PATH") ?: DEBUG_PATH, ":", 0);
}

/* Build systems and symbol stores leave their files in one directory, under names like these. */
static void try_names(struct search *search, const char *root)
{
	static const char *const suffixes[] = { ".debug", ".dbg", "" };
	g_autofree char *name = g_path_get_basename(search->wanted->path);

	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++)
		try_path(search,
			 g_strconcat(root, "/", name, suffixes[i], NULL));
}

int debug_files_find(const struct wanted_file *wanted)
{
	struct search search = { wanted, has_debug_sections, -1 };
	g_autofree char *dir = g_path_get_dirname(wanted->path);
	g_auto(GStrv) roots = debug_roots();
	const char *link = wanted->link;

	for (char **root = roots; wanted->id.size && *root; root++) {
		try_path(&search, build_id_path(&wanted->id, *root, ".debug"));
		try_names(&search, *root);
	}
	if (link) {
		g_autofree char *home = g_canonicalize_filename(dir, NULL);

		try_path(&search, g_canonicalize_filename(link, home));
		try_path(&search, g_build_filename(dir, ".debug", link, NULL));
	}
	for (char **root = roots; link && *root; root++) {
		try_path(&search, g_build_filename(*root, dir, link, NULL));
		try_path(&search, g_build_filename(*root, link, NULL));
	}
	if (search.fd < 0 && wanted->id.size)
		consider(&search,
			 debug_server_fetch(SERVER_DEBUG_FILE, &wanted->id,
					    wanted->path));
	return search.fd;
}

int debug_files_find_binary(const struct wanted_file *wanted)
{
	struct search search = { wanted, has_code, -1 };
	g_auto(GStrv) roots = debug_roots();

	if (!wanted->id.size)
		return -1;
	try_path(&search, g_strdup(wanted->path));
	for (char **root = roots; *root; root++) {
		try_path(&search, build_id_path(&wanted->id, *root, ""));
		try_names(&search, *root);
	}
	return search.fd;
}

int debug_files_fetch_binary(const struct wanted_file *wanted)
{
	struct search search = { wanted, has_code, -1 };

	if (wanted->id.size)
		consider(&search, debug_server_fetch(SERVER_BINARY, &wanted->id,
						     wanted->path));
	return search.fd;
}
