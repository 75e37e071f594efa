// SPDX-License-Identifier: GPL-2.0-only
/*
 * The file is a header, the catalog's entries and ranges, the records that every recording needs,
 * a record for each piece of saved code, and for each entry the offset of its record or 0.
 */

#include <fcntl.h>
#include <unistd.h>

#include "base/draft.h"
#include "base/error.h"
#include "base/outfile.h"
#include "base/remove.h"
#include "journal/record.h"
#include "journal/series-names.h"
#include "journal/table.h"
#include "journal/writer.h"
#include "name/codemap/saved.h"
#include "name/loads/files.h"
#include "series/lean/catalog.h"
#include "series/lean/lean.h"
#include "series/lean/stock.h"

#define STOCK_NAME "stock"
/* A name may lead to further addresses, so samples are named until that calls for no more code. */
#define PASSES_MAX 4

struct stock_header {
	u32 nr_entries;
	u32 nr_ranges;
	u64 common_size;
};

struct stock {
	struct catalog catalog;
	struct cursor common;
	struct cursor codes; /* offsets count from the start of this, plus 1 */
	const u64 *offsets;
	struct script_owners
		*owners; /* of the recording that is named from the stock */
};

/* Returns how many of the journal's other records are those of its prologue. */
static guint prologue_length(const struct journal *journal)
{
	guint i = journal->others->len - 1;

	while (((const struct jitprof_record *)journal->others->pdata[i])
		       ->type != JOURNAL_START)
		i--;
	return i;
}

/* Whether the next prologue can differ from the last one because of @record. */
static bool changes_prologue(const struct jitprof_record *record)
{
	enum record_carry carry = record_carry_of(record);

	if (record->type == JOURNAL_START || record->type == JOURNAL_END)
		return false;
	return record->type == JOURNAL_EXIT ||
	       (carry != CARRY_NEVER && carry != CARRY_BY_CAPTURE);
}

/* With more samples than pieces of code, naming them twice would cost more than the stock saves. */
static bool is_quiet(const struct journal *journal, size_t pieces)
{
	if (!(journal->start->flags & JOURNAL_START_CONTINUES) ||
	    journal->damaged || journal->samples_damaged ||
	    journal->lacks_prologue || journal->nr_samples > pieces)
		return false;
	for (guint i = prologue_length(journal); i < journal->others->len;
	     i++) {
		if (changes_prologue(journal->others->pdata[i]))
			return false;
	}
	return true;
}

/* What an agent's log and a process's reports say depends on when a recording begins and ends. */
static bool depends_on_period(const struct recording *recording)
{
	for (guint i = 0; i < recording->files->len; i++) {
		if (((const struct code_file *)recording->files->pdata[i])
			    ->format == JOURNAL_AGENT_LOG)
			return true;
	}
	return recording->quality.announced.reported_loads;
}

static bool link_file(const struct folder *from, const char *name,
		      const struct folder *to)
{
	return !linkat(from->fd, name, to->fd, name, 0);
}

static void append_record(GByteArray *bytes,
			  const struct jitprof_record *record)
{
	g_byte_array_append(bytes, (const u8 *)record, record->size);
}

static GByteArray *common_records(const struct recording *recording,
				  const struct saver *saver)
{
	g_autoptr(GPtrArray) made = g_ptr_array_new_with_free_func(g_free);
	const struct journal *journal = &recording->journal;
	guint length = prologue_length(journal);
	GByteArray *bytes = g_byte_array_new();

	for (guint i = 0; i < length; i++) {
		if (!saved_replaces(journal->others->pdata[i]))
			append_record(bytes, journal->others->pdata[i]);
	}
	g_ptr_array_add(made, lean_save_counts(recording));
	saver_spaces(saver, made);
	for (guint i = 0; i < made->len; i++)
		append_record(bytes, made->pdata[i]);
	return bytes;
}

static void put(FILE *file, const void *items, size_t size, size_t count)
{
	if (count)
		fwrite(items, size, count, file);
}

static void put_codes(FILE *file, const GPtrArray *codes,
		      const struct saver *saver)
{
	u64 *offsets = g_new0(u64, codes->len), offset = 1;

	for (guint i = 0; i < codes->len; i++) {
		g_autofree struct jitprof_record *record = NULL;

		if (!saved_takes(codes->pdata[i]))
			continue;
		record = saver_code(saver, codes->pdata[i], true);
		put(file, record, record->size, 1);
		offsets[i] = offset;
		offset += record->size;
	}
	put(file, offsets, sizeof(*offsets), codes->len);
	g_free(offsets);
}

static void put_stock(FILE *file, const struct recording *recording,
		      const struct saver *saver)
{
	g_autoptr(GByteArray) common = common_records(recording, saver);
	struct stock_header header;
	struct catalog catalog;

	catalog_init(&catalog, recording);
	header = (struct stock_header){ catalog.nr_entries, catalog.nr_ranges,
					common->len };
	put(file, &header, sizeof(header), 1);
	put(file, catalog.entries, sizeof(*catalog.entries),
	    catalog.nr_entries);
	put(file, catalog.ranges, sizeof(*catalog.ranges), catalog.nr_ranges);
	put(file, common->data, 1, common->len);
	put_codes(file, recording->codemap.codes, saver);
	catalog_exit(&catalog);
}

static void write_stock(const struct recording *recording,
			const struct folder *dir)
{
	struct saver *saver = saver_create(&recording->codemap);
	struct outfile out;

	if (!saver)
		return;
	if (!outfile_open_in(&out, dir, STOCK_NAME)) {
		put_stock(out.stream, recording, saver);
		outfile_close(&out);
	}
	g_free(failure_take());
	saver_destroy(saver);
}

bool stock_hand_on(const struct recording *recording, const struct folder *dir,
		   const struct folder *next)
{
	if (!is_quiet(&recording->journal, recording->codemap.codes->len) ||
	    depends_on_period(recording) ||
	    !link_file(dir, JOURNAL_PROLOGUE_NAME, next))
		return false;
	write_stock(recording, next);
	return true;
}

void stock_remove(const struct folder *dir)
{
	unlinkat(dir->fd, STOCK_NAME, 0);
}

void stock_remove_all(const struct folder *series)
{
	g_autoptr(GPtrArray) names = series_list(series);

	for (guint i = 0; i < names->len; i++) {
		int fd = g_str_has_suffix(names->pdata[i], SERIES_OPEN) ?
				 openat(series->fd, names->pdata[i],
					O_PATH | O_DIRECTORY | O_NOFOLLOW |
						O_CLOEXEC) :
				 -1;

		if (fd < 0)
			continue;
		unlinkat(fd, STOCK_NAME, 0);
		close(fd);
	}
}

static GMappedFile *map_stock(const struct folder *dir)
{
	int fd = openat(dir->fd, STOCK_NAME,
			O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	GMappedFile *file;

	if (fd < 0)
		return NULL;
	file = g_mapped_file_new_from_fd(fd, FALSE, NULL);
	close(fd);
	return file;
}

static bool catalog_is_sound(const struct catalog *catalog)
{
	for (u32 i = 0; i < catalog->nr_ranges; i++) {
		if (catalog->ranges[i].entry >= catalog->nr_entries)
			return false;
	}
	return true;
}

static bool take_apart(struct stock *stock, GMappedFile *file)
{
	struct cursor rest = { (const u8 *)g_mapped_file_get_contents(file),
			       g_mapped_file_get_length(file) };
	const struct stock_header *header = cursor_take(&rest, sizeof(*header));
	struct catalog *catalog = &stock->catalog;
	size_t offsets_size;

	if (!header || rest.left % 8 || header->common_size % 8)
		return false;
	offsets_size = header->nr_entries * sizeof(*stock->offsets);
	catalog->nr_entries = header->nr_entries;
	catalog->nr_ranges = header->nr_ranges;
	catalog->entries =
		(void *)cursor_take(&rest, header->nr_entries *
						   sizeof(*catalog->entries));
	catalog->ranges =
		(void *)cursor_take(&rest, header->nr_ranges *
						   sizeof(*catalog->ranges));
	stock->common =
		(struct cursor){ cursor_take(&rest, header->common_size),
				 header->common_size };
	if (!catalog->entries || !catalog->ranges || !stock->common.pos ||
	    rest.left < offsets_size)
		return false;
	stock->codes = (struct cursor){ rest.pos, rest.left - offsets_size };
	stock->offsets = (const void *)(rest.pos + stock->codes.left);
	return catalog_is_sound(catalog);
}

static bool append_code(const struct stock *stock, u32 entry,
			struct journal_writer *out)
{
	struct cursor rest = stock->codes;
	u64 offset = stock->offsets[entry] - 1;
	const struct jitprof_record *record =
		!(offset % 8) && cursor_take(&rest, offset) ?
			record_take(&rest) :
			NULL;

	if (record)
		journal_append(out, record);
	return record;
}

/* Gives @dir a prologue that has only the @chosen code. */
static bool write_prologue(const struct stock *stock, const bool *chosen,
			   const struct folder *dir)
{
	struct journal_end end = { RECORD_HEAD(end, JOURNAL_END, 0) };
	struct cursor rest = stock->common;
	const struct jitprof_record *record;
	struct journal_writer *out;
	bool is_whole;

	unlinkat(dir->fd, JOURNAL_PROLOGUE_NAME, 0);
	if (journal_writer_create(dir, JOURNAL_PROLOGUE_NAME, &out))
		return false;
	while ((record = record_take(&rest)))
		journal_append(out, record);
	is_whole = !rest.left;
	for (u32 i = 0; is_whole && i < stock->catalog.nr_entries; i++)
		is_whole = !chosen[i] || !stock->offsets[i] ||
			   append_code(stock, i, out);
	journal_append(out, &end.record);
	return !journal_writer_close(out) && is_whole;
}

/* @dir has the journal, and no prologue. */
static bool name_from_stock(struct recording *recording,
			    const struct stock *stock, const struct folder *dir,
			    u32 naming)
{
	g_autofree bool *chosen = g_new0(bool, stock->catalog.nr_entries);
	struct journal journal;

	catalog_choose(&stock->catalog, NULL, chosen);
	for (int pass = 0; pass < PASSES_MAX; pass++) {
		if (!write_prologue(stock, chosen, dir) ||
		    journal_open(&journal, dir))
			return false;
		if (!is_quiet(&journal, stock->catalog.nr_entries)) {
			journal_close(&journal);
			return false;
		}
		journal.script_owners = stock->owners;
		recording_name(recording, journal, naming);
		if (!catalog_choose(&stock->catalog, recording, chosen))
			return true;
		recording_close(recording);
	}
	return false;
}

/*
 * The recording keeps its whole prologue, in case closing is cut short. So the samples are named in
 * another directory, which has a link to the journal.
 */
static bool name_aside(struct recording *recording, const struct stock *stock,
		       const struct folder *dir, u32 naming)
{
	g_autofree char *name = draft_temporary_name();
	auto_folder aside = FOLDER_NONE;
	bool is_named = !folder_make(&aside, dir, name) &&
			link_file(dir, JOURNAL_NAME, &aside) &&
			name_from_stock(recording, stock, &aside, naming);

	remove_tree(dir->fd, name);
	g_free(failure_take());
	return is_named;
}

bool stock_open(struct recording *recording, const struct folder *dir,
		u32 naming, struct script_owners *owners,
		const struct folder *next)
{
	g_autoptr(GMappedFile) file = map_stock(dir);
	struct stock stock = { .owners = owners };

	if (!file || !take_apart(&stock, file) ||
	    !name_aside(recording, &stock, dir, naming))
		return false;
	if (!link_file(dir, JOURNAL_PROLOGUE_NAME, next)) {
		recording_close(recording);
		return false;
	}
	link_file(dir, STOCK_NAME, next);
	return true;
}
