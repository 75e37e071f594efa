// SPDX-License-Identifier: GPL-2.0-only
/*
 * lengthen FROM TO SAMPLES
 * Writes a journal into the directory TO, which has the samples of the recording FROM again and
 * again, until there are at least SAMPLES. The recorded program must still have been running at the
 * recording's end. Prints how many seconds the new recording lasts.
 */

#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/error.h"
#include "journal/replay.h"

struct copying {
	struct journal_writer *to;
	u64 delay;
};

static void copy(void *context, const struct jitprof_record *record)
{
	const struct copying *copying = context;
	g_autofree struct jitprof_record *later =
		g_memdup2(record, record->size);

	later->time += copying->delay;
	journal_append(copying->to, later);
}

static void copy_samples(void *context,
			 const struct jitprof_sample_record *const *samples,
			 u32 count)
{
	for (u32 i = 0; i < count; i++)
		copy(context, &samples[i]->record);
}

static void lengthen(const struct journal *journal, struct journal_writer *to,
		     u64 samples)
{
	const GPtrArray *others = journal->others;
	const struct jitprof_record *end = others->pdata[others->len - 1];
	u64 length = end->time - journal->start->record.time;
	struct copying copying = { to };

	for (guint i = 0; i < others->len - 1; i++)
		journal_append(to, others->pdata[i]);
	for (u64 done = 0; done < samples;
	     done += MAX(journal->nr_samples, 1)) {
		copying.delay += done ? length : 0;
		journal_replay_samples(journal, 0, UINT64_MAX, copy_samples,
				       &copying);
	}
	copy(&copying, end);
	printf("%f\n", (double)(copying.delay + length) / NSEC_PER_SEC);
}

int main(int argc, char **argv)
{
	auto_folder from = FOLDER_NONE;
	auto_folder to = FOLDER_NONE;
	struct journal_writer *writer;
	struct journal journal;

	if (argc != 4)
		return 2;
	if (folder_open(&from, argv[1]) || folder_open(&to, argv[2]) ||
	    journal_open(&journal, &from) ||
	    journal_writer_create(&to, JOURNAL_NAME, &writer)) {
		failure_print();
		return 1;
	}
	lengthen(&journal, writer, strtoull(argv[3], NULL, 10));
	journal_close(&journal);
	return !!journal_writer_close(writer);
}
