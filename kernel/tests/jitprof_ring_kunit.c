// SPDX-License-Identifier: GPL-2.0-only
/* The ring, over a clock that counts, and whose reading can be interrupted. */

#include <kunit/test.h>
#include <linux/completion.h>
#include <linux/sizes.h>
#include <linux/workqueue.h>

#include "../ring.c"

/* Its size does not divide the ring's, so some records wrap. */
struct item {
	struct jitprof_record record;
	u64 value[5];
};

#define RING_SIZE SZ_4K
#define ITEMS_MAX (RING_SIZE / sizeof(struct item))

static DECLARE_WAIT_QUEUE_HEAD(reader);
static struct jitprof_ring *the_ring;
static u64 now, last_time;
/* A writer that interrupts the next stamp writes this, unless it is 0. */
static u64 interruption;

static void finish_item(struct item *item, u64 value)
{
	if (item) {
		item->record.type = JITPROF_RECORD_SAMPLE;
		item->record.size = sizeof(*item);
		memset64(item->value, value, ARRAY_SIZE(item->value));
		jitprof_ring_write(the_ring, &item->record, NULL, 0);
	}
	jitprof_ring_end(the_ring);
}

static void put_item(u64 value)
{
	preempt_disable();
	finish_item(jitprof_ring_begin(the_ring), value);
	preempt_enable();
}

u64 jitprof_clock_stamp(void)
{
	u64 time = ++now, value = interruption;

	interruption = 0;
	if (value)
		put_item(value);
	return time;
}

static u64 unread(void)
{
	return the_ring->status->head - the_ring->cursor->tail;
}

static void take(struct kunit *test, struct jitprof_record *record, size_t size)
{
	KUNIT_ASSERT_GE(test, unread(), size);
	for (size_t i = 0; i < size; i++)
		((u8 *)record)[i] =
			the_ring->data[the_ring->cursor->tail++ % RING_SIZE];

	KUNIT_ASSERT_EQ(test, record->size, size);
	KUNIT_EXPECT_GE(test, record->time, last_time);
	last_time = record->time;
}

static void expect_item(struct kunit *test, u64 value)
{
	struct item item;

	take(test, &item.record, sizeof(item));
	for (size_t i = 0; i < ARRAY_SIZE(item.value); i++)
		KUNIT_ASSERT_EQ(test, item.value[i], value);
}

static void expect_gap(struct kunit *test, u64 count)
{
	struct jitprof_lost_record lost;

	take(test, &lost.record, sizeof(lost));
	KUNIT_EXPECT_EQ(test, lost.record.type, JITPROF_RECORD_SAMPLES_LOST);
	KUNIT_EXPECT_EQ(test, lost.count, count);
}

static void records_wrap_whole(struct kunit *test)
{
	/* Enough to meet the end at every offset of a record. */
	for (u64 i = 0; i < 8 * ITEMS_MAX; i++) {
		put_item(i);
		expect_item(test, i);
	}
	KUNIT_EXPECT_EQ(test, local_read(&the_ring->lost), 0);
}

static void full_ring_drops_counts_and_tells(struct kunit *test)
{
	for (u64 i = 0; i < ITEMS_MAX + 3; i++)
		put_item(i);
	KUNIT_EXPECT_TRUE(test, jitprof_ring_wants_reader(the_ring));

	/* Room for a record is no room for it and the news of the gap. */
	expect_item(test, 0);
	put_item(100);
	for (u64 i = 1; i < ITEMS_MAX; i++)
		expect_item(test, i);
	KUNIT_EXPECT_FALSE(test, jitprof_ring_wants_reader(the_ring));

	put_item(101);
	put_item(102);
	expect_gap(test, 4);
	expect_item(test, 101);
	expect_item(test, 102);
	KUNIT_EXPECT_EQ(test, local_read(&the_ring->taken), ITEMS_MAX + 6);
	KUNIT_EXPECT_EQ(test, local_read(&the_ring->lost), 4);
}

static void interrupted_writer_stamps_again(struct kunit *test)
{
	interruption = 2;
	put_item(1);
	expect_item(test, 2);
	expect_item(test, 1);
	KUNIT_EXPECT_EQ(test, last_time, 3);
}

static void only_the_outermost_writer_publishes(struct kunit *test)
{
	struct item *items[JITPROF_RING_DEPTH + 1];
	u64 published = 0;

	preempt_disable();
	for (int i = 0; i <= JITPROF_RING_DEPTH; i++)
		items[i] = jitprof_ring_begin(the_ring);
	for (int i = JITPROF_RING_DEPTH; i >= 0; i--) {
		published |= unread();
		finish_item(items[i], i);
	}
	preempt_enable();

	KUNIT_EXPECT_EQ(test, published, 0);
	KUNIT_EXPECT_NULL(test, items[JITPROF_RING_DEPTH]);
	expect_gap(test, 1);
	for (int i = JITPROF_RING_DEPTH - 1; i >= 0; i--) {
		expect_item(test, i);
		KUNIT_EXPECT_PTR_NE(test, items[i], items[i + 1]);
	}
	KUNIT_EXPECT_EQ(test, jitprof_ring_wait_writers(the_ring), 0);
}

static DECLARE_COMPLETION(waited);
static u64 unread_after_wait;

static void wait_for_writers(struct work_struct *work)
{
	jitprof_ring_wait_writers(the_ring);
	unread_after_wait = unread();
	complete(&waited);
}

/* The only writer may sleep here, as one on a stalled CPU would. */
static void watermark_waits_out_a_writer(struct kunit *test)
{
	static DECLARE_WORK(waiter, wait_for_writers);
	struct item *item = jitprof_ring_begin(the_ring);

	queue_work(system_unbound_wq, &waiter);
	KUNIT_EXPECT_EQ(test, wait_for_completion_timeout(&waited, HZ / 4), 0);

	preempt_disable();
	finish_item(item, 1);
	preempt_enable();
	flush_work(&waiter);
	KUNIT_EXPECT_EQ(test, unread_after_wait, sizeof(*item));
}

static void hostile_cursor_only_loses_records(struct kunit *test)
{
	const u64 head = 2 * ITEMS_MAX * sizeof(struct item);
	const u64 tails[] = {
		0,	 head + 1, head + RING_SIZE,	 head - RING_SIZE - 1,
		S64_MAX, U64_MAX,  head - RING_SIZE + 1,
	};

	for (u64 i = 0; i < 2 * ITEMS_MAX; i++) {
		put_item(i);
		expect_item(test, i);
	}
	for (size_t i = 0; i < ARRAY_SIZE(tails); i++) {
		the_ring->cursor->tail = tails[i];
		put_item(0);
		KUNIT_EXPECT_EQ(test, the_ring->status->head, head);
	}

	/* Where records go does not depend on a cursor that is misaligned. */
	the_ring->cursor->tail = head - 3;
	put_item(7);
	the_ring->cursor->tail = head;
	expect_gap(test, ARRAY_SIZE(tails));
	expect_item(test, 7);
}

static int ring_test_init(struct kunit *test)
{
	now = 0;
	last_time = 0;
	the_ring =
		jitprof_ring_create(0, RING_SIZE, sizeof(struct item), &reader);
	return the_ring ? 0 : -ENOMEM;
}

static void ring_test_exit(struct kunit *test)
{
	if (the_ring)
		jitprof_ring_destroy(the_ring);
}

static struct kunit_case ring_cases[] = {
	KUNIT_CASE(records_wrap_whole),
	KUNIT_CASE(full_ring_drops_counts_and_tells),
	KUNIT_CASE(interrupted_writer_stamps_again),
	KUNIT_CASE(only_the_outermost_writer_publishes),
	KUNIT_CASE(watermark_waits_out_a_writer),
	KUNIT_CASE(hostile_cursor_only_loses_records),
	{}
};

static struct kunit_suite ring_suite = {
	.name = "jitprof_ring",
	.init = ring_test_init,
	.exit = ring_test_exit,
	.test_cases = ring_cases,
};

kunit_test_suite(ring_suite);

MODULE_DESCRIPTION("KUnit tests for jitprof's sample rings");
MODULE_LICENSE("GPL");
