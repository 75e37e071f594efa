// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/draft.h"
#include "base/error.h"
#include "journal/record.h"
#include "journal/replay.h"
#include "journal/sighting.h"
#include "journal/table.h"
#include "journal/writer.h"
#include "name/codemap/saved.h"
#include "name/source-maps/saving.h"
#include "series/lean/catalog.h"
#include "series/lean/lean.h"

bool journal_is_lean(const struct journal *journal)
{
	const struct jitprof_record *record;

	journal_for_each_other(journal, record) {
		if (record->type == JOURNAL_LEAN)
			return true;
	}
	return false;
}

struct journal_lean *lean_save_counts(const struct recording *recording)
{
	struct journal_lean counts = recording->quality.announced;

	counts.record = (struct jitprof_record)
		RECORD_HEAD(counts, JOURNAL_LEAN, recording->profile->end_time);
	return g_memdup2(&counts, sizeof(counts));
}

/* What a lean journal is made of. */
struct making {
	const struct recording *recording;
	struct saver *saver;
	bool *chosen; /* by the code's number */
};

static int write_saved(const struct making *making, struct journal_writer *out)
{
	g_autoptr(GPtrArray) heads =
		source_maps_save(making->recording->source_maps,
				 making->chosen);
	const GPtrArray *codes = making->recording->codemap.codes;

	g_ptr_array_add(heads, lean_save_counts(making->recording));
	saver_spaces(making->saver, heads);
	for (guint i = 0; i < heads->len; i++)
		journal_append(out, heads->pdata[i]);

	for (guint i = 0; i < codes->len; i++) {
		const struct jit_code *jit = codes->pdata[i];
		g_autofree struct jitprof_record *record = NULL;

		if (!making->chosen[i] || !saved_takes(jit))
			continue;
		record = saver_code(making->saver, jit, jit->has_named);
		if (!record_is_sound(record))
			return fail("a piece of that code cannot be saved");
		journal_append(out, record);
	}
	return 0;
}

/*
 * A sighting of announced code only confirms the announcement, or adds its inlined frames. No output has
 * the bytes of such a sighting. If it has given no frames either, all that counts of its tree is
 * that it has one, and the file of its own function.
 */
static struct journal_sighting *strip_sighting(const struct jit_code *jit)
{
	const struct journal_sighting *original = jit->source;
	struct journal_sighting *stripped;
	struct jitprof_tree bare;
	struct code read, code;

	/* Naming may have corrected the map's copy. */
	sighting_read(original, &read);
	code = read;
	code.bytes = NULL;
	if (code.tree && !jit->frame) {
		bare = (struct jitprof_tree){ code.tree->functions,
					      .nr_functions = 1 };
		code.tree = &bare;
	}
	stripped = sighting_create(original->pid, original->record.time, &code);
	free((void *)read.lines);
	free((void *)read.tree);
	return stripped;
}

/* Returns the smaller copies of the sightings that name no sample, by the original records. */
static GHashTable *strip_sightings(const struct codemap *map)
{
	GHashTable *stripped = g_hash_table_new_full(NULL, NULL, NULL, g_free);

	for (guint i = 0; i < map->codes->len; i++) {
		const struct jit_code *jit = map->codes->pdata[i];

		if (jit->origin == ORIGIN_SIGHTING && !jit->has_named)
			g_hash_table_insert(stripped, (void *)jit->source,
					    strip_sighting(jit));
	}
	return stripped;
}

/* The saved code comes after all process events, since it refers to their address spaces. */
static int write_records(const struct making *making,
			 struct journal_writer *out)
{
	const struct recording *recording = making->recording;
	g_autoptr(GHashTable) stripped = strip_sightings(&recording->codemap);
	const struct journal *journal = &recording->journal;
	g_autofree struct journal_start *start =
		g_memdup2(journal->start, journal->start->record.size);
	g_autoptr(GPtrArray) records = g_ptr_array_new();
	const struct jitprof_record *record, *end = NULL;

	if (start->flags & JOURNAL_START_CONTINUES)
		start->flags ^= JOURNAL_START_CONTINUES | JOURNAL_START_MERGED;
	g_ptr_array_add(records, start);
	journal_for_each_other(journal, record) {
		if (record->type == JOURNAL_END)
			end = record;
		else if (record->type != JOURNAL_START &&
			 record->type != JOURNAL_LEAN &&
			 !saved_replaces(record))
			g_ptr_array_add(records, (void *)record);
	}
	if (journal_rewrite(journal, records, stripped, out) ||
	    write_saved(making, out))
		return -1;
	if (end)
		journal_append(out, end);
	return 0;
}

/* The draft replaces the only copy of the samples, so it is synced first. */
static int publish(const struct folder *dir, const char *draft)
{
	g_autofree char *path = folder_path_of(dir, JOURNAL_NAME);
	int fd = openat(dir->fd, draft, O_WRONLY | O_NOFOLLOW | O_CLOEXEC);
	int err = fd < 0 || fdatasync(fd) ||
				  renameat(dir->fd, draft, dir->fd,
					   JOURNAL_NAME) ?
			  errno :
			  0;

	if (fd >= 0)
		close(fd);
	return err ? fail_write(path, err) : 0;
}

static int replace(const struct making *making, const struct folder *dir)
{
	g_autofree char *draft = draft_temporary_name();
	struct journal_writer *out;
	int ret;

	if (journal_writer_create(dir, draft, &out))
		return -1;
	ret = write_records(making, out);
	if (journal_writer_close(out) || ret || publish(dir, draft)) {
		unlinkat(dir->fd, draft, 0);
		return -1;
	}
	if (making->recording->journal.start->flags & JOURNAL_START_CONTINUES)
		unlinkat(dir->fd, JOURNAL_PROLOGUE_NAME, 0);
	return 0;
}

static bool *choose_code(const struct recording *recording, size_t *dropped)
{
	const GPtrArray *codes = recording->codemap.codes;
	bool *chosen = g_new0(bool, codes->len);
	struct catalog catalog;

	catalog_init(&catalog, recording);
	catalog_choose(&catalog, recording, chosen);
	catalog_exit(&catalog);
	*dropped = 0;
	for (guint i = 0; i < codes->len; i++)
		*dropped += !chosen[i] && saved_takes(codes->pdata[i]);
	return chosen;
}

int lean_replace_journal(const struct recording *recording,
			 const struct folder *dir, size_t *dropped)
{
	const struct journal *journal = &recording->journal;
	struct making making = { recording };
	int ret;

	/* A journal that was written anew would no longer show that a part is missing. */
	if (journal->damaged || journal->samples_damaged ||
	    journal->lacks_prologue)
		return fail("a part of it is damaged or missing");
	making.saver = saver_create(&recording->codemap);
	if (!making.saver)
		return fail(
			"two programs of one process began at the same instant");

	making.chosen = choose_code(recording, dropped);
	ret = replace(&making, dir);
	g_free(making.chosen);
	saver_destroy(making.saver);
	return ret;
}
