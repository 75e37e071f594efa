// SPDX-License-Identifier: GPL-2.0-only

#include "series/prologue/excerpt.h"

#define CHUNK_SIZE (1U << 18)
/* A longer tail of a file cannot be an unfinished record, and is dropped. */
#define REST_MAX (2L * JITPROF_CODE_MAX)

static struct journal_file *head_of(const struct excerpt *excerpt)
{
	return (struct journal_file *)excerpt->chunk->data;
}

static void write_chunk(struct excerpt *excerpt)
{
	static const u8 zeros[8];
	GByteArray *chunk = excerpt->chunk;

	head_of(excerpt)->size = chunk->len - sizeof(struct journal_file);
	g_byte_array_append(chunk, zeros, ALIGN8(chunk->len) - chunk->len);
	head_of(excerpt)->record.size = chunk->len;
	journal_append(excerpt->out, &head_of(excerpt)->record);
	g_byte_array_set_size(chunk, sizeof(struct journal_file));
}

static void flush(struct excerpt *excerpt)
{
	if (excerpt->chunk->len > sizeof(struct journal_file))
		write_chunk(excerpt);
}

static bool user_is_live(const struct carried *carried,
			 const struct code_file *file, guint number)
{
	return g_hash_table_contains(
		carried->live.pids,
		GUINT_TO_POINTER(
			g_array_index(file->users, struct file_user, number)
				.pid));
}

static void write_users(struct excerpt *excerpt)
{
	const struct code_file *file = excerpt->file;

	for (guint i = 0; i < file->users->len; i++) {
		const struct file_user *user =
			&g_array_index(file->users, struct file_user, i);

		if (!user_is_live(excerpt->carried, file, i))
			continue;
		*head_of(excerpt) = (struct journal_file){
			{ JOURNAL_FILE, .time = user->time },
			user->pid,
			file->id,
			.format = file->format
		};
		write_chunk(excerpt);
	}
}

void excerpt_add_as(struct excerpt *excerpt, const void *pos, const void *bytes,
		    size_t size)
{
	u64 since = code_file_growth_at(excerpt->file, pos)->since;

	if (!excerpt->has_begun)
		write_users(excerpt);
	excerpt->has_begun = true;
	if (since != head_of(excerpt)->since ||
	    excerpt->chunk->len >= CHUNK_SIZE)
		flush(excerpt);
	head_of(excerpt)->since = since;
	g_byte_array_append(excerpt->chunk, bytes, size);
}

void excerpt_add_rest(struct excerpt *excerpt, const u8 *pos)
{
	struct cursor all = excerpt->file->bytes;
	ptrdiff_t size = all.pos + all.left - pos;

	if (size > 0 && size <= REST_MAX)
		excerpt_add(excerpt, pos, size);
}

static void write_file(struct carried *carried, const struct code_file *file,
		       void (*choose)(struct excerpt *),
		       struct journal_writer *out)
{
	g_autoptr(GByteArray) chunk = g_byte_array_new();
	struct excerpt excerpt = { carried, file, out, chunk };
	bool matters = false;

	for (guint i = 0; i < file->users->len; i++)
		matters |= user_is_live(carried, file, i);
	if (!matters || !file->bytes.left)
		return;
	g_byte_array_set_size(chunk, sizeof(struct journal_file));
	choose(&excerpt);
	flush(&excerpt);
}

/* Jitdumps come first, since they decide which extras matter. */
void excerpts_write(struct carried *carried, struct journal_writer *out)
{
	static void (*const by_format[JOURNAL_FORMATS])(struct excerpt *) = {
		[JOURNAL_JITDUMP] = excerpt_jitdump,
		[JOURNAL_PERF_MAP] = excerpt_perf_map,
		[JOURNAL_EXTRAS] = excerpt_extras,
		[JOURNAL_AGENT_LOG] = excerpt_agent_log,
	};
	const GPtrArray *files = carried->ended->files;

	for (u32 format = 0; format < JOURNAL_FORMATS; format++) {
		for (guint i = 0; i < files->len; i++) {
			const struct code_file *file = files->pdata[i];

			if (file->format == format)
				write_file(carried, file, by_format[format],
					   out);
		}
	}
}
