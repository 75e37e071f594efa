// SPDX-License-Identifier: GPL-2.0-only

#include "base/search.h"
#include "name/codemap/saved.h"
#include "name/loads/files.h"

static struct code_file *create_file(const struct journal_file *chunk,
				     GBytes *mapped)
{
	struct code_file *file = g_new(struct code_file, 1);

	*file = (struct code_file){
		.id = chunk->file,
		.format = chunk->format,
		.joined = mapped ? NULL : g_string_new(NULL),
		.users = g_array_new(FALSE, FALSE, sizeof(struct file_user)),
		.growth = g_array_new(FALSE, FALSE, sizeof(struct file_growth)),
	};
	if (mapped)
		file->bytes.pos = g_bytes_get_data(mapped, &file->bytes.left);
	return file;
}

static void destroy_file(void *data)
{
	struct code_file *file = data;

	if (file->joined)
		g_string_free(file->joined, TRUE);
	g_array_unref(file->users);
	g_array_unref(file->growth);
	g_free(file);
}

static void add_chunk(struct code_file *file, const struct journal_file *chunk)
{
	struct file_user user = { chunk->pid, chunk->record.time };
	struct file_growth growth = { file->bytes.left, chunk->since };

	if (!file->users->len || !chunk->size)
		g_array_append_val(file->users, user);
	if (!file->joined)
		return;
	g_array_append_val(file->growth, growth);
	g_string_append_len(file->joined, (const char *)chunk->bytes,
			    chunk->size);
	file->bytes = (struct cursor){ (const u8 *)file->joined->str,
				       file->joined->len };
}

/*
 * Sets @until for the chunks that capture copied in its last pass, which all have the same @since.
 */
static void note_copied(struct code_file *file, u64 time)
{
	struct file_growth *growth = (void *)file->growth->data;

	for (guint i = file->growth->len;
	     i-- && !growth[i].until &&
	     growth[i].since == growth[file->growth->len - 1].since;)
		growth[i].until = time;
}

static GBytes *mapping_of(const struct journal *journal, u32 file)
{
	return journal->mapped_files ?
		       g_hash_table_lookup(journal->mapped_files,
					   GUINT_TO_POINTER(file)) :
		       NULL;
}

GPtrArray *code_files_gather(const struct journal *journal)
{
	GPtrArray *files = g_ptr_array_new_with_free_func(destroy_file);
	g_autoptr(GHashTable) by_id = g_hash_table_new(NULL, NULL);
	const struct jitprof_record *record;
	struct code_file *file = NULL;

	journal_for_each_other(journal, record) {
		const struct journal_file *chunk = (const void *)record;

		if (record->type == JOURNAL_COPIED && file)
			note_copied(file, record->time);
		if (record->type != JOURNAL_FILE)
			continue;
		file = g_hash_table_lookup(by_id,
					   GUINT_TO_POINTER(chunk->file));
		if (!file) {
			file = create_file(chunk,
					   mapping_of(journal, chunk->file));
			g_ptr_array_add(files, file);
			g_hash_table_insert(by_id, GUINT_TO_POINTER(file->id),
					    file);
		}
		add_chunk(file, chunk);
		if (saved_replaces(record))
			journal_discard(journal, chunk->bytes, chunk->size);
	}
	return files;
}

const struct file_growth *code_file_growth_at(const struct code_file *file,
					      const u8 *pos)
{
	const struct file_growth *growth = (const void *)file->growth->data;
	size_t offset = pos - file->bytes.pos;
	size_t begun =
		COUNT_UP_TO(file->growth->len, i, growth[i].offset, offset);

	return &growth[begun - 1];
}
