// SPDX-License-Identifier: GPL-2.0-only
/* What goes into a journal's file comes out again, or is counted as lost. */

#include "base/error.h"
#include "journal/block-writer.h"
#include "journal/record.h"
#include "journal/replay.h"
#include "unit.h"

/* More than two checkpoints hold */
#define MANY_SAMPLES 140000

struct written {
	GString *file;
	GString *records; /* as format 1 has them */
	struct block_writer *writer;
	GRand *random;
};

static void add(struct written *written, const struct jitprof_record *record)
{
	g_string_append_len(written->records, (const char *)record,
			    record->size);
	block_writer_add(written->writer, record);
}

static void add_sample(struct written *written, u64 time, u32 depth)
{
	g_autofree struct jitprof_sample_record *sample =
		g_malloc0(2 * SAMPLE_SIZE_MAX);
	u32 luck = g_rand_int(written->random);
	struct jitprof_raw *raw = (void *)(sample->ips + depth);

	*sample = (struct jitprof_sample_record){
		{ JITPROF_RECORD_SAMPLE, 0, time },
		1 + luck % 2,
		luck % 5,
		luck % 3,
		luck % 2,
		luck % 7 ? 1000 : UINT64_MAX - luck,
		luck % 11 ? JOURNAL_SAMPLE_WHOLE : JITPROF_SAMPLE_RAW,
		depth / 3,
		depth - depth / 3,
	};
	for (u32 i = 0; i < depth; i++)
		sample->ips[i] = (luck >> i % 32 & 1) * UINT64_MAX ^
				 (depth - i);
	if (sample->flags & JITPROF_SAMPLE_RAW) {
		raw->size = luck % 13;
		memset(raw->data, 'r', raw->size);
	}
	sample->record.size = sample_size_without_stack(sample);
	add(written, &sample->record);
}

static void add_remark(struct written *written, u64 time, size_t length)
{
	struct journal_text head = { RECORD_HEAD(head, JOURNAL_REMARK, time) };
	g_autofree char *text = g_strnfill(length, 'a');
	g_autofree struct jitprof_record *record = NULL;

	for (size_t i = 0; i < MIN(length, 64); i++)
		text[i] = (char)g_rand_int_range(written->random, '!', '~');
	record = record_with_text(&head, sizeof(head), text);
	add(written, record);
}

static struct written begin(void)
{
	struct journal_start start = { RECORD_HEAD(start, JOURNAL_START, 0) };
	struct written written = { g_string_new(NULL), g_string_new(NULL),
				   .random = g_rand_new_with_seed(1) };

	written.writer = block_writer_create(written.file);
	add(&written, &start.record);
	return written;
}

static void end(struct written *written)
{
	struct journal_end last = { RECORD_HEAD(last, JOURNAL_END, 0) };

	add(written, &last.record);
	block_writer_finish(written->writer);
	block_writer_destroy(written->writer);
	g_rand_free(written->random);
}

static void destroy(struct written written)
{
	g_string_free(written.file, TRUE);
	g_string_free(written.records, TRUE);
}

/* Sample N has the time N. */
static struct written write_samples(u32 count)
{
	struct written written = begin();

	for (u32 i = 0; i < count; i++) {
		add_sample(&written, i, i % 9);
		if (i % 50 == 7)
			add_remark(&written, i, 40);
		if (i % 5000 == 99)
			block_writer_flush(written.writer);
	}
	end(&written);
	return written;
}

static void collect(void *records, const struct jitprof_record *record)
{
	g_string_append_len(records, (const char *)record, record->size);
}

static void count_sample(void *count, const struct jitprof_record *record)
{
	*(u64 *)count += record->type == JITPROF_RECORD_SAMPLE;
}

static void collect_samples(void *context,
			    const struct jitprof_sample_record *const *samples,
			    u32 count)
{
	for (u32 i = 0; i < count; i++)
		collect(context, &samples[i]->record);
}

/* Opens the first @size bytes of the file, of which @zeroed from @at on are zeros. */
static int open_harmed(struct journal *journal, const GString *file,
		       size_t size, size_t at, size_t zeroed)
{
	u8 *bytes = g_memdup2(file->str, size);

	memset(bytes + at, 0, MIN(zeroed, size - at));
	return journal_open_bytes(journal, g_bytes_new_take(bytes, size), "it");
}

static void check_whole(const struct written *written, size_t at, size_t zeroed)
{
	g_autoptr(GString) records = g_string_new(NULL);
	struct journal journal;

	ck_assert(!open_harmed(&journal, written->file, written->file->len, at,
			       zeroed));
	ck_assert(!journal.damaged && !journal.samples_damaged);
	ck_assert(zeroed || !journal.had_damage);
	ck_assert(journal_replay(&journal, collect, records));
	ck_assert_msg(g_string_equal(records, written->records),
		      "zeros at %zu change the records", at);
	journal_close(&journal);
}

UNIT_TEST(a_journals_records_come_back_in_their_order)
{
	struct written written = write_samples(MANY_SAMPLES);

	check_whole(&written, 0, 0);
	ck_assert_uint_lt(written.file->len, written.records->len / 5);
	destroy(written);
}

UNIT_TEST(so_do_deep_stacks_and_records_that_compress_to_nothing)
{
	struct written written = begin();

	for (u32 depth = JITPROF_FRAMES_MAX - 80;
	     depth <= JITPROF_FRAMES_MAX + 1; depth++)
		add_sample(&written, UINT64_MAX - depth, depth);
	add_remark(&written, 0, 8 << 20);
	end(&written);
	check_whole(&written, 0, 0);
	destroy(written);
}

UNIT_TEST(a_page_of_zeros_anywhere_in_a_journal_costs_nothing)
{
	struct written small = write_samples(3), large = begin();
	size_t group = (size_t)JOURNAL_GROUP_PAGES * JOURNAL_PAGE_SIZE;

	for (size_t at = 0; at < small.file->len; at += 499)
		check_whole(&small, at, JOURNAL_PAGE_SIZE);
	while (large.file->len < group + 4 * JOURNAL_PAGE_SIZE) {
		add_remark(&large, 0, 64);
		add_sample(&large, 0, 3);
		block_writer_flush(large.writer);
	}
	end(&large);
	for (size_t at = group - 2 * JOURNAL_PAGE_SIZE; at < large.file->len;
	     at += 1021)
		check_whole(&large, at, JOURNAL_PAGE_SIZE);
	destroy(small);
	destroy(large);
}

UNIT_TEST(nor_do_a_wrong_version_or_damage_to_a_group_and_its_parity)
{
	struct written written = write_samples(MANY_SAMPLES);
	char *file = written.file->str;
	size_t at = sizeof(struct journal_header);
	const struct journal_block *block;

	file[offsetof(struct journal_header, version)] ^= 1;
	check_whole(&written, written.file->len - 1, 1);
	while ((block = (void *)(file + at))->kind != JOURNAL_BLOCK_PARITY)
		at += block->size;
	file[at + sizeof(*block)] ^= 1;
	check_whole(&written, written.file->len - 1, 1);
	destroy(written);
}

static const struct journal_block *block_of(const GPtrArray *blocks, guint i)
{
	return blocks->pdata[i];
}

/* Returns how many samples are lost to more zeros than parity can restore. */
static u64 lose(const struct written *written, size_t at, bool is_fatal)
{
	struct journal journal;
	u64 read = 0, lost;

	ck_assert(!open_harmed(&journal, written->file, written->file->len, at,
			       4 * JOURNAL_PAGE_SIZE));
	ck_assert(journal.had_damage && journal.damaged == is_fatal);
	ck_assert(journal_replay(&journal, count_sample, &read));
	lost = journal.samples_damaged;
	ck_assert_uint_eq(read + lost, MANY_SAMPLES);
	journal_close(&journal);
	return lost;
}

UNIT_TEST(samples_that_damage_has_cost_are_counted)
{
	struct written written = write_samples(MANY_SAMPLES);
	const struct journal_block *samples, *records;
	struct journal journal;

	ck_assert(
		!open_harmed(&journal, written.file, written.file->len, 0, 0));
	samples = block_of(journal.blocks.samples, 3);
	records = block_of(journal.blocks.records, 3);
	ck_assert_uint_gt(samples->size, 5 * JOURNAL_PAGE_SIZE);

	ck_assert_uint_eq(lose(&written, samples->offset, false),
			  (1 << 16) - samples->samples_before);
	ck_assert_uint_eq(lose(&written, records->offset, true),
			  MANY_SAMPLES - records->samples_before);
	journal_close(&journal);
	destroy(written);
}

UNIT_TEST(a_journal_that_is_cut_short_is_not_damaged)
{
	struct written written = write_samples(200);
	bool had_end = false;

	for (size_t size = 1; size < written.file->len; size += 37) {
		const struct jitprof_record *last;
		struct journal journal;

		if (open_harmed(&journal, written.file, size, 0, 0)) {
			g_free(failure_take());
			continue;
		}
		last = journal.others->pdata[journal.others->len - 1];
		had_end = last->type == JOURNAL_END;
		ck_assert(!journal.damaged && !journal.had_damage);
		ck_assert(!had_end || journal.nr_samples == 200);
		journal_close(&journal);
	}
	ck_assert(had_end);
	destroy(written);
}

UNIT_TEST(a_range_has_the_samples_of_its_times)
{
	static const u64 ranges[][2] = { { 0, 1 },
					 { 65535, 65537 },
					 { 70001, 135000 },
					 { 139999, MANY_SAMPLES } };
	struct written written = write_samples(MANY_SAMPLES);
	struct journal journal;

	ck_assert(
		!open_harmed(&journal, written.file, written.file->len, 0, 0));
	for (size_t i = 0; i < ARRAY_SIZE(ranges); i++) {
		g_autoptr(GString) got = g_string_new(NULL);
		g_autoptr(GString) wanted = g_string_new(NULL);
		struct cursor rest = { (u8 *)written.records->str,
				       written.records->len };
		const struct jitprof_record *record;

		while ((record = record_take(&rest))) {
			if (record->type == JITPROF_RECORD_SAMPLE &&
			    record->time >= ranges[i][0] &&
			    record->time < ranges[i][1])
				collect(wanted, record);
		}
		ck_assert(journal_replay_samples(&journal, ranges[i][0],
						 ranges[i][1], collect_samples,
						 got));
		ck_assert(got->len && g_string_equal(got, wanted));
	}
	journal_close(&journal);
	destroy(written);
}

UNIT_TEST(a_rewritten_journal_keeps_the_places_of_its_records)
{
	struct written written = write_samples(200);
	struct journal_writer *to = journal_memory_create();
	g_autoptr(GBytes) bytes = NULL;
	struct journal journal;

	ck_assert(
		!open_harmed(&journal, written.file, written.file->len, 0, 0));
	ck_assert(!journal_rewrite(&journal, journal.others, NULL, to));
	bytes = journal_memory_close(to);
	ck_assert_uint_eq(g_bytes_get_size(bytes),
			  sizeof(struct journal_header) + written.records->len);
	ck_assert(!memcmp((const struct journal_header *)
					  g_bytes_get_data(bytes, NULL) +
				  1,
			  written.records->str, written.records->len));
	journal_close(&journal);
	destroy(written);
}
