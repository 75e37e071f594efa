// SPDX-License-Identifier: GPL-2.0-only

#include <sys/mman.h>
#include <sys/resource.h>

#include "base/fatal.h"
#include "capture/order/backlog.h"
#include "journal/record.h"

#define ROOM_LEAST (32ULL << 20)
#define ROOM_PER_CPU (8ULL << 20)
#define ROOM_MOST (512ULL << 20)
#define SIZE_LEAST (2U << 20)

/*
 * Copies of stacks put the records far apart, so that reading each one's size would wait for memory.
 * An entry therefore tells where a later entry begins, which can be fetched meanwhile.
 */
struct entry {
	size_t later;
	struct jitprof_record record[];
};

size_t backlog_room_for(u32 cpus)
{
	return MIN(ROOM_LEAST + cpus * ROOM_PER_CPU, ROOM_MOST);
}

void backlog_init(struct backlog *backlog, size_t room)
{
	*backlog = (struct backlog){ .room = room };
}

void backlog_exit(struct backlog *backlog)
{
	if (backlog->records)
		munmap(backlog->records, backlog->size);
}

static bool resize(struct backlog *backlog, size_t size)
{
	void *records =
		backlog->records ?
			mremap(backlog->records, backlog->size, size,
			       MREMAP_MAYMOVE) :
			mmap(NULL, size, PROT_READ | PROT_WRITE,
			     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1,
			     0);

	if (records == MAP_FAILED)
		return false;
	/* After the fork of a rotation, each page would otherwise be copied at its next use. */
	madvise(records, size, MADV_DONTFORK);
	backlog->records = records;
	backlog->size = size;
	return true;
}

/* Where addresses are limited, the rest of the reader may need them. */
void backlog_reserve(struct backlog *backlog)
{
	struct rlimit limit;

	if (!getrlimit(RLIMIT_AS, &limit) && limit.rlim_cur == RLIM_INFINITY)
		resize(backlog, 2 * backlog->room);
}

/* Returns the copy. */
static void *append(struct backlog *backlog, const void *bytes, size_t size)
{
	size_t at = backlog->used;
	size_t *earlier = &backlog->latest[backlog->count % BACKLOG_FORESIGHT];
	struct entry *entry;

	backlog->used += sizeof(*entry) + size;
	if (backlog->used > backlog->size &&
	    !resize(backlog, MAX(2 * backlog->used, SIZE_LEAST)))
		fatal_out_of_memory();
	if (backlog->count++ >= BACKLOG_FORESIGHT)
		((struct entry *)(backlog->records + *earlier))->later = at;
	*earlier = at;
	entry = (void *)(backlog->records + at);
	entry->later = at;
	return memcpy(entry->record, bytes, size);
}

/* Shortened copies may take a further quarter of the room, and samples without copies another. */
static u32 copy_limit(const struct backlog *backlog)
{
	size_t used = backlog->used;

	if (used < backlog->room)
		return UINT32_MAX;
	return used < backlog->room + backlog->room / 4 ? BACKLOG_SHORT_COPY :
							  0;
}

bool backlog_is_full(const struct backlog *backlog)
{
	return backlog->used >= backlog->room + backlog->room / 2;
}

/*
 * The registers stay, so the sample is still unwound, and the walk ends where the copy does. The
 * frames that the kernel found by frame pointers are no substitute, since they may skip callers.
 */
static void add_shortened(struct backlog *backlog,
			  const struct jitprof_sample_record *sample, u32 limit)
{
	size_t stack_at = sample_size_without_stack(sample);
	size_t size = stack_at + sizeof(struct jitprof_stack) + limit;
	struct jitprof_sample_record *kept = append(backlog, sample, size);

	kept->record.size = size;
	kept->flags |= JOURNAL_SAMPLE_SHORTENED;
	((struct jitprof_stack *)((u8 *)kept + stack_at))->size = limit;
}

void backlog_add(void *context, struct jitprof_record *record)
{
	const struct jitprof_sample_record *sample = (const void *)record;
	const struct jitprof_stack *stack =
		record->type == JITPROF_RECORD_SAMPLE ? sample_stack(sample) :
							NULL;
	struct backlog *backlog = context;
	u32 limit = copy_limit(backlog);

	if (stack && stack->size > limit)
		add_shortened(backlog, sample, limit);
	else
		append(backlog, record, record->size);
}

void backlog_swap(struct backlog *a, struct backlog *b)
{
	struct backlog old = *a;

	*a = *b;
	*b = old;
}

void backlog_for_each(const struct backlog *backlog, record_fn *emit,
		      void *context)
{
	for (size_t at = 0; at < backlog->used;) {
		struct entry *entry = (void *)(backlog->records + at);

		__builtin_prefetch(backlog->records + entry->later);
		__builtin_prefetch(backlog->records + entry->later +
				   sizeof(*entry) + sizeof(*entry->record));
		at += sizeof(*entry) + entry->record->size;
		emit(context, entry->record);
	}
}

/*
 * Touching new memory takes longer than copying a record. So memory is kept while at least half of
 * it is in use, and otherwise goes back by a quarter at a time.
 */
void backlog_clear(struct backlog *backlog)
{
	size_t touched = MAX(backlog->touched, backlog->used);
	size_t kept = MAX(touched / 4 * 3 & -(size_t)SIZE_LEAST, SIZE_LEAST);

	if (touched > kept && backlog->used < touched / 2) {
		madvise(backlog->records + kept, touched - kept, MADV_DONTNEED);
		touched = kept;
	}
	backlog->touched = touched;
	backlog->count = 0;
	backlog->used = 0;
}
