// SPDX-License-Identifier: GPL-2.0-only

#include <math.h>

#include "base/clock.h"
#include "base/search.h"
#include "base/text.h"
#include "name/event-methods.h"
#include "name/loads/bytecode.h"
#include "name/runtime-samples.h"
#include "name/samples/events.h"
#include "name/samples/threads.h"
#include "runtime/runtime.h"

/* The longest time from an allocation until its record is in the agent's log. */
#define DELAY_MAX NSEC_PER_SEC
/* From this rate on, the waits of virtual threads cost a program about a tenth of a core. */
#define UNMOUNTS_A_SECOND_MAX 10000

struct making {
	struct recording *recording;
	const GPtrArray *tags;
	struct event_methods files;
	/* For each sampler, the addresses of its classes by their names */
	GHashTable *classes;
	u64 unmounts;
	/* Of the sample at hand: its class, and then its frames */
	u64 addresses[SAMPLE_FRAMES_MAX + 1];
	const char *methods[SAMPLE_FRAMES_MAX];
};

static u64 next_address(const struct making *making)
{
	return JOURNAL_BYTECODE_LOGGED +
	       making->recording->codemap.codes->len * JOURNAL_BYTECODE_STEP;
}

static u64 class_address(struct making *making,
			 const struct gathered_sample *sample)
{
	const char *name = runtime_sample_text(sample->record);
	GHashTable *classes =
		g_hash_table_lookup(making->classes, sample->sampler);
	u64 addr;

	if (!classes) {
		classes = g_hash_table_new(g_str_hash, g_str_equal);
		g_hash_table_insert(making->classes, sample->sampler, classes);
	}
	addr = GPOINTER_TO_SIZE(g_hash_table_lookup(classes, name));
	if (addr)
		return addr;

	addr = next_address(making);
	bytecode_add_class(&making->recording->codemap, sample->sampler->space,
			   addr, *name ? name : NAME_UNKNOWN,
			   *name && !(sample->record->flags &
				      SAMPLE_MACHINE_CODE));
	g_hash_table_insert(classes, (void *)name, GSIZE_TO_POINTER(addr));
	return addr;
}

/* Returns NULL if the method's record was lost or is malformed. A flight recording tells no source files. */
static const struct jit_code *find_method(struct making *making,
					  const struct sampler *sampler, u64 id)
{
	struct sampled_method *method =
		g_hash_table_lookup(sampler->methods, hash_key(id));
	struct jit_code *jit;

	if (!method || method->jit)
		return method ? method->jit : NULL;
	jit = bytecode_add_method(&making->recording->codemap, sampler->space,
				  next_address(making), method->record);
	if (jit)
		jit->file = *jit->code.lines->file ?
				    jit->code.lines->file :
				    event_methods_file(&making->files,
						       jit->code.name);
	method->jit = jit;
	return jit;
}

/* A frame gets its address plus 1, as a return address would be. An unknown method's has no code. */
static void read_frames(struct making *making,
			const struct gathered_sample *sample)
{
	const struct runtime_sample_record *record = sample->record;
	const struct agent_frame *frames = (const void *)record->frames;

	for (u32 i = 0; i < record->depth; i++) {
		u64 *addr = &making->addresses[i + 1];
		const struct jit_code *jit;

		making->methods[i] = "";
		if (record->flags & SAMPLE_MACHINE_CODE) {
			*addr = MIN(record->frames[i], JOURNAL_BYTECODE_BASE);
			continue;
		}
		jit = find_method(making, sample->sampler, frames[i].method);
		*addr = JOURNAL_BYTECODE_BASE;
		if (!jit)
			continue;
		making->methods[i] = jit->code.name;
		*addr = jit->code.addr + 1 +
			CLAMP(frames[i].bytecode_index, 0,
			      (s64)jit->code.size - 1);
	}
}

static u32 readers_tid(const struct gathered_sample *sample, u32 tid)
{
	return sample->record->flags & SAMPLE_MACHINE_CODE ?
		       tid :
		       space_tid(sample->sampler->space, tid);
}

static u32 owner_of(const struct gathered_sample *sample)
{
	const struct sampled_lock *lock = &sample->record->lock;
	u32 tid =
		lock->owner_tid ?:
				  GPOINTER_TO_UINT(
					  g_hash_table_lookup(sample->sampler->tids,
							      hash_key(lock->owner_id)));

	return tid ? readers_tid(sample, tid) : 0;
}

static const struct lock_wait *describe_lock(
	struct making *making, const struct gathered_sample *sample)
{
	const struct runtime_sample_record *record = sample->record;
	struct lock_wait lock = {
		record->lock.address, record->lock.timeout,
		record->kind != SAMPLE_MONITOR,
		sample->until > making->recording->profile->end_time
	};

	return arena_copy(&making->recording->kept_samples, &lock,
			  sizeof(lock));
}

/* A virtual thread's wait has a state in place of a class, and is not its carrier's. */
static void make_for_tag(struct making *making,
			 const struct gathered_sample *sample, u32 tag,
			 u64 time, u64 weight)
{
	u32 kind = ((const struct tag *)making->tags->pdata[tag])->kind;
	u32 first = kind == JOURNAL_EVENT_LEAVE;
	u32 count = sample->record->depth + 1 - first;
	size_t size =
		sizeof(struct jitprof_sample_record) + count * sizeof(u64);
	struct made_sample made = {
		arena_alloc(&making->recording->kept_samples, size)
	};
	u32 pid = sample->sampler->space->pid;
	bool is_virtual = first || sample->record->flags & SAMPLE_VIRTUAL;

	*made.record = (struct jitprof_sample_record){
		.record = { JITPROF_RECORD_SAMPLE, size, time },
		.pid = pid,
		.tid = is_virtual ? pid | THREADS_VIRTUAL :
		       readers_tid(sample, sample->record->tid) ?:
								  pid,
		.tag = tag,
		.period = weight,
		.flags = JOURNAL_SAMPLE_UNWOUND |
			 (sample->record->flags & SAMPLE_CUT ?
				  JOURNAL_SAMPLE_RUNTIME_LIMIT :
				  JOURNAL_SAMPLE_WHOLE),
		.nr_user = count,
	};
	if (!first)
		making->addresses[0] = class_address(making, sample);
	memcpy(made.record->ips, making->addresses + first,
	       count * sizeof(u64));
	/* The first address of a sample is no return address. */
	if (first && count)
		made.record->ips[0]--;
	if (kind == JOURNAL_EVENT_LOCK) {
		made.lock = describe_lock(making, sample);
		made.owner_tid = owner_of(sample);
		made.lacks_end = !sample->has_end;
	}
	g_array_append_val(making->recording->made_samples, made);
}

static void make(struct making *making, const struct gathered_sample *sample,
		 enum journal_event_kind kind, u64 time, u64 weight)
{
	for (u32 tag = 0; tag < making->tags->len; tag++) {
		if (((const struct tag *)making->tags->pdata[tag])->kind ==
		    kind)
			make_for_tag(making, sample, tag, time, weight);
	}
}

/* The JVM samples bytes at random, so a larger object is likelier to be hit. */
static u64 bytes_represented(const struct runtime_sample_record *record)
{
	double size = (double)record->amount;

	if (!record->amount || record->amount >= UINT64_MAX / 4 ||
	    record->interval >= UINT64_MAX / 4)
		return 0;
	return record->interval ?
		       (u64)llround(size /
				    -expm1(-size / (double)record->interval)) :
		       record->amount;
}

/* An allocation from just before a rotation may have been logged too late for the previous journal. */
static bool is_too_late(const struct recording *recording,
			const struct gathered_sample *sample)
{
	return sample->is_logged &&
	       recording->journal.start->flags &
		       (JOURNAL_START_CONTINUES | JOURNAL_START_MERGED) &&
	       recording->profile->start_time - sample->time < DELAY_MAX;
}

/* An object that no collection has examined yet is far likelier to be garbage than to be alive. */
static void take_allocation(struct making *making,
			    const struct gathered_sample *sample)
{
	struct recording *recording = making->recording;
	u64 start = recording->profile->start_time;
	u64 bytes = bytes_represented(sample->record);
	bool is_new = sample->time >= start || is_too_late(recording, sample);
	bool is_uncollected = sample->record->key &&
			      sample->until > recording->profile->end_time;

	if (is_new || is_uncollected)
		read_frames(making, sample);
	if (is_new)
		make(making, sample, JOURNAL_EVENT_ALLOC,
		     MAX(sample->time, start), bytes);
	if (!is_uncollected)
		return;
	if (sample->time > sample->sampler->examined) {
		recording->quality.unexamined_bytes += bytes;
		return;
	}
	make(making, sample, JOURNAL_EVENT_LIVE, MAX(sample->time, start),
	     bytes);
	if (runtime_with_agent()->samples.may_outlast(runtime_sample_text(
							      sample->record),
						      sample->record->amount))
		recording->quality.outlasting_bytes += bytes;
}

static bool is_for_lock(const struct making *making,
			const struct runtime_sample_record *record)
{
	const char *class = runtime_sample_text(record);

	return record->kind == SAMPLE_MONITOR ||
	       (*class && runtime_with_agent()->samples.parks_for_lock(
				  class, making->methods, record->depth));
}

/* A wait ends with its process at the latest. A process can outlive its main thread. */
static u64 end_of_wait(const struct making *making,
		       const struct gathered_sample *sample)
{
	const struct space *space = sample->sampler->space;
	u64 until = history_next_change(&making->recording->codemap.spaces,
					space->pid, sample->time);

	if (space->ended >= sample->time)
		until = MIN(until, space->ended);
	return sample->has_end ? sample->until : MIN(sample->until, until);
}

static void take_wait(struct making *making,
		      const struct gathered_sample *sample)
{
	const struct profile *profile = making->recording->profile;
	u64 from = MAX(sample->time, profile->start_time);
	u64 until = MIN(end_of_wait(making, sample), profile->end_time);
	double count = gathered_stands_for(sample);

	if ((sample->time < from && until <= from) || !count)
		return;
	/* The waits that a park stands for came before it. */
	if (count > 1) {
		from = until - (u64)MIN((double)(until - from) * count,
					(double)(until - profile->start_time));
		making->recording->quality.has_thinned_parks = true;
	}
	read_frames(making, sample);
	if (sample->record->kind == SAMPLE_UNMOUNT) {
		make(making, sample, JOURNAL_EVENT_LEAVE, from, until - from);
		making->unmounts++;
	}
	if (is_for_lock(making, sample->record))
		make(making, sample, JOURNAL_EVENT_LOCK, from, until - from);
}

static void remark_on_unmounts(struct recording *recording, u64 unmounts)
{
	const struct profile *profile = recording->profile;
	u64 rate = unmounts * NSEC_PER_SEC /
		   MAX(profile->end_time - profile->start_time, NSEC_PER_SEC);

	if (rate > UNMOUNTS_A_SECOND_MAX)
		g_ptr_array_add(
			recording->quality.remarks,
			g_strdup_printf(
				"virtual threads began %s waits a second, and taking a stack for each has SLOWED the program",
				COUNT(rate)));
}

void runtime_samples_make(struct recording *recording, const GPtrArray *tags)
{
	const GArray *all = recording->runtime_samples.all;
	g_autoptr(GHashTable) classes =
		g_hash_table_new_full(NULL, NULL, NULL,
				      (GDestroyNotify)g_hash_table_unref);
	g_autofree struct making *making = g_new(struct making, 1);

	making->recording = recording;
	making->tags = tags;
	making->classes = classes;
	making->unmounts = 0;
	event_methods_init(&making->files, recording);
	for (guint i = 0; i < all->len; i++) {
		const struct gathered_sample *sample =
			&g_array_index(all, struct gathered_sample, i);

		if (sample->time > recording->profile->end_time)
			break;
		if (sample->record->kind == SAMPLE_ALLOCATION)
			take_allocation(making, sample);
		else if (runtime_sample_is_wait(sample->record))
			take_wait(making, sample);
	}
	event_methods_exit(&making->files);
	remark_on_unmounts(recording, making->unmounts);
}
