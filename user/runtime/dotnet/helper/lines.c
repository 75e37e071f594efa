// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <unistd.h>

#include "base/error.h"
#include "base/search.h"
#include "journal/record.h"
#include "process/as-user.h"
#include "runtime/dotnet/helper/lines.h"

/* These stand for an offset in the IL. */
#define IL_NONE ((u32)-1)
#define IL_PROLOGUE ((u32)-2)
#define IL_EPILOGUE ((u32)-3)
/* The runtime cuts a map, or sends it in pieces, at a few thousand entries. */
#define WHOLE_MAP_MAX 3000

struct module {
	char *path;
	u8 guid[PDB_GUID_SIZE];
	bool was_tried;
	struct pdb *pdb; /* or NULL */
};

static void destroy_module(void *data)
{
	struct module *module = data;

	g_clear_pointer(&module->pdb, pdb_close);
	g_free(module->path);
	g_free(module);
}

void dotnet_lines_init(struct dotnet_lines *lines, struct outbox *outbox)
{
	*lines = (struct dotnet_lines){
		outbox, g_hash_table_new_full(NULL, NULL, NULL, destroy_module)
	};
}

void dotnet_lines_exit(struct dotnet_lines *lines)
{
	g_hash_table_unref(lines->modules);
}

/* A module that was loaded from memory has only a name. */
void dotnet_lines_add_module(struct dotnet_lines *lines,
			     const struct fact *fact)
{
	struct module *module = g_new0(struct module, 1);

	module->path = g_strdup(fact->path);
	module->was_tried = !fact->path || !g_path_is_absolute(fact->path);
	memcpy(module->guid, fact->pdb_guid, sizeof(module->guid));
	g_hash_table_insert(lines->modules, hash_key(fact->id), module);
}

void dotnet_lines_remove_module(struct dotnet_lines *lines, u64 id)
{
	g_hash_table_remove(lines->modules, hash_key(id));
}

/* Sets *@ret to NULL if there is no such file. */
static int read_beside(const struct view *view, const char *assembly,
		       GBytes **ret)
{
	g_autofree char *stem = g_strdup(assembly);
	g_autofree char *path = NULL;
	g_autofree void *bytes = NULL;
	struct stat st;
	bool is_whole;
	int fd;

	*strchrnul(strrchr(stem, '.') ?: stem, '.') = '\0';
	path = g_strconcat(stem, ".pdb", NULL);
	fd = as_user_open(view, path, &st);
	if (fd < 0)
		return fd == -ENOENT ? 0 : fail("%s", strerror(-fd));

	bytes = st.st_size <= PDB_SIZE_MAX ? g_malloc(st.st_size + 1) : NULL;
	is_whole = bytes && read(fd, bytes, st.st_size) == st.st_size;
	close(fd);
	if (!is_whole)
		return fail("it is unreadable, or larger than 256 MiB");
	*ret = g_bytes_new_take(g_steal_pointer(&bytes), st.st_size);
	return 0;
}

static int open_pdb(const struct view *view, struct module *module)
{
	g_autoptr(GBytes) bytes = NULL;
	struct stat st;
	int fd = as_user_open(view, module->path, &st);
	int ret = fd < 0 ? 0 : pdb_read_embedded(fd, &bytes);

	if (fd >= 0)
		close(fd);
	if (ret || (!bytes && read_beside(view, module->path, &bytes)))
		return -1;
	if (!bytes)
		return 0;
	if (pdb_open(bytes, &module->pdb))
		return -1;
	if (!memcmp(pdb_guid(module->pdb), module->guid, PDB_GUID_SIZE))
		return 0;
	g_clear_pointer(&module->pdb, pdb_close);
	return fail(
		"it is from another build than the assembly that runs; deploy the two together");
}

static const struct pdb *pdb_of(struct dotnet_lines *lines, u64 id)
{
	struct module *module =
		g_hash_table_lookup(lines->modules, hash_key(id));
	const struct diagnostics *target = lines->outbox->target;

	if (!module)
		return NULL;
	if (!module->was_tried && open_pdb(&target->view, module)) {
		g_autofree char *why = failure_take();

		outbox_note(
			lines->outbox,
			".NET %u has no lines for %s, whose PDB was not used: %s",
			target->pid, strrchr(module->path, '/') + 1, why);
	}
	module->was_tried = true;
	return module->pdb;
}

/*
 * As in the runtime's own stack traces, IL without a point belongs to the point before it. A line in
 * another file than the method's first is left out.
 */
static u32 line_of(const GArray *all, u32 il_offset)
{
	const struct sequence_point *points = (const void *)all->data;
	size_t before = COUNT_UP_TO(all->len, i, points[i].il_offset,
				    il_offset == IL_PROLOGUE ? 0 : il_offset);
	const struct sequence_point *point = &points[MAX(before, 1) - 1];

	return il_offset != IL_NONE && point->document == points->document ?
		       point->line :
		       0;
}

static int compare_offsets(const void *a, const void *b)
{
	return COMPARE(((const struct journal_line *)a)->offset,
		       ((const struct journal_line *)b)->offset);
}

/* Of several entries for one offset, only the last has any code. */
static GArray *make_table(const struct fact *map, const GArray *points)
{
	GArray *table = g_array_new(FALSE, FALSE, sizeof(struct journal_line));
	struct journal_line *entries;
	guint kept = 0;

	for (u32 i = 0; i < map->nr_entries; i++) {
		struct journal_line entry = { map->entries[map->nr_entries + i],
					      line_of(points,
						      map->entries[i]) };

		if (entry.offset < map->size)
			g_array_append_val(table, entry);
	}
	g_array_sort(table, compare_offsets);
	entries = (void *)table->data;
	if (table->len && map->nr_entries > WHOLE_MAP_MAX)
		entries[table->len - 1].line = 0;
	for (guint i = 0; i < table->len; i++) {
		bool is_empty = i + 1 < table->len &&
				entries[i + 1].offset == entries[i].offset;

		if (!is_empty &&
		    (!kept || entries[kept - 1].line != entries[i].line))
			entries[kept++] = entries[i];
	}
	return g_array_set_size(table, kept);
}

void dotnet_lines_report(struct dotnet_lines *lines, const struct fact *map)
{
	const struct pdb *pdb = pdb_of(lines, map->owner);
	g_autoptr(GArray) points = pdb ? pdb_sequence_points(pdb, map->row) :
					 NULL;
	g_autofree struct jitprof_record *record = NULL;
	g_autoptr(GByteArray) head = NULL;
	g_autoptr(GArray) table = NULL;
	g_autofree char *file = NULL;
	struct journal_code_lines fixed = {
		{ JOURNAL_CODE_LINES, .time = map->time },
		lines->outbox->target->pid,
		map->size,
		map->id,
	};

	if (points && points->len)
		file = pdb_document(
			pdb, ((struct sequence_point *)points->data)->document);
	if (!file)
		return;

	table = make_table(map, points);
	fixed.nr_lines = table->len;
	head = g_byte_array_append(g_byte_array_new(), (const u8 *)&fixed,
				   sizeof(fixed));
	g_byte_array_append(head, (const u8 *)table->data,
			    table->len * sizeof(struct journal_line));
	record = record_with_text(head->data, head->len, file);
	outbox_add(lines->outbox, record);
}
