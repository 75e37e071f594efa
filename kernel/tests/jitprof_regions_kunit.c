// SPDX-License-Identifier: GPL-2.0-only
/* A code descriptor's ioctls, with their events written down as text. */

#include <kunit/test.h>
#include <linux/mman.h>
#include <linux/seq_buf.h>

#include "../owner.c"
#include "../quota.c"
#include "../region.c"
#include "../request.c"

/* User memory: a request, then a name, then zeros for code. */
#define NAME_OFFSET 256
#define CODE_OFFSET PAGE_SIZE
#define CODE_SIZE (SZ_256K + 1)

static unsigned long memory;
static struct file code_file;
static char text[256];
static struct seq_buf events;
/* Moves each region ahead once a snapshot has told of it. */
static struct owner *restless;

u64 jitprof_queue_announce(enum jitprof_record_type type,
			   struct jitprof_region *region, struct pid *process)
{
	static const char signs[] = {
		[JITPROF_RECORD_LOAD] = '+',
		[JITPROF_RECORD_MOVE] = '>',
		[JITPROF_RECORD_UNLOAD] = '-',
		[JITPROF_RECORD_PRESENT] = '=',
	};

	seq_buf_printf(&events, "%c%c%llu ", signs[type], region->data[0],
		       region->addr);
	return 1;
}

int jitprof_queue_add_present(struct jitprof_queue *queue,
			      struct jitprof_region *region,
			      struct pid *process)
{
	jitprof_queue_announce(JITPROF_RECORD_PRESENT, region, process);
	if (restless && region->addr < 300) {
		take_out(restless, region);
		place(restless, region, region->addr + 100,
		      JITPROF_RECORD_MOVE);
	}
	return 0;
}

bool jitprof_queue_has_snapshot(struct jitprof_queue *queue)
{
	return false;
}

#define EXPECT_EVENTS(expected)                                           \
	do {                                                              \
		KUNIT_EXPECT_STREQ(test, seq_buf_str(&events), expected); \
		seq_buf_clear(&events);                                   \
	} while (0)

static long call(unsigned int cmd, const void *req, size_t size)
{
	if (copy_to_user((void __user *)memory, req, size))
		return -EIO;
	return owner_ioctl(&code_file, cmd, memory);
}

static long load_from(u64 bytes, char name, u64 addr, u32 size)
{
	struct jitprof_load req = {
		.size = sizeof(req),
		.addr = addr,
		.bytes = bytes,
		.name = memory + NAME_OFFSET,
		.code_size = size,
		.name_size = 1,
	};

	if (put_user(name, (char __user *)memory + NAME_OFFSET))
		return -EIO;
	return call(JITPROF_IOC_LOAD, &req, sizeof(req));
}

static long load_code(char name, u64 addr, u32 size)
{
	return load_from(memory + CODE_OFFSET, name, addr, size);
}

static long move_code(u64 from, u64 to)
{
	struct jitprof_move req = { .size = sizeof(req),
				    .from = from,
				    .to = to };

	return call(JITPROF_IOC_MOVE, &req, sizeof(req));
}

static long unload_code(u64 addr)
{
	struct jitprof_unload req = { .size = sizeof(req), .addr = addr };

	return call(JITPROF_IOC_UNLOAD, &req, sizeof(req));
}

static s64 charged(void)
{
	struct owner *owner = code_file.private_data;

	return owner->quota->bytes - OWNER_CHARGE;
}

static void load_evicts_only_what_it_overlaps(struct kunit *test)
{
	load_code('a', 100, 10);
	load_code('b', 120, 10);
	load_code('c', 110, 10);
	EXPECT_EVENTS("+a100 +b120 +c110 ");

	load_code('d', 109, 1);
	EXPECT_EVENTS("-a100 +d109 ");
	load_code('e', 129, 5);
	EXPECT_EVENTS("-b120 +e129 ");

	load_code('f', 110, 20);
	seq_buf_clear(&events);
	KUNIT_EXPECT_EQ(test, jitprof_owners_snapshot(NULL), 0);
	EXPECT_EVENTS("=d109 =f110 ");
}

static void move_evicts_others_but_not_itself(struct kunit *test)
{
	load_code('a', 100, 10);
	load_code('b', 120, 10);
	KUNIT_EXPECT_EQ(test, move_code(100, 105), 0);
	KUNIT_EXPECT_EQ(test, move_code(105, 111), 0);
	KUNIT_EXPECT_EQ(test, unload_code(111), 0);
	EXPECT_EVENTS("+a100 +b120 >a105 -b120 >a111 -a111 ");
	KUNIT_EXPECT_EQ(test, charged(), 0);
}

static void refused_requests_change_nothing(struct kunit *test)
{
	s64 before;

	load_code('a', 100, 10);
	before = charged();

	KUNIT_EXPECT_EQ(test, unload_code(101), -ENOENT);
	KUNIT_EXPECT_EQ(test, move_code(101, 200), -ENOENT);
	KUNIT_EXPECT_EQ(test, move_code(100, TASK_SIZE_MAX - 9), -EINVAL);
	KUNIT_EXPECT_EQ(test, load_code('b', U64_MAX - 4, 110), -EINVAL);
	KUNIT_EXPECT_EQ(test, load_code('b', 100, 0), -EINVAL);
	KUNIT_EXPECT_EQ(test, load_code('b', 0, U32_MAX), -EMSGSIZE);
	KUNIT_EXPECT_EQ(test, load_from(1, 'b', 100, 10), -EFAULT);

	jitprof_owners_snapshot(NULL);
	EXPECT_EVENTS("+a100 =a100 ");
	KUNIT_EXPECT_EQ(test, charged(), before);
}

static void quota_fills_and_comes_back(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, load_code('a', 0, CODE_SIZE), 0);
	KUNIT_EXPECT_EQ(test, load_code('b', SZ_1M, CODE_SIZE), -EDQUOT);
	KUNIT_EXPECT_EQ(test, unload_code(0), 0);
	KUNIT_EXPECT_EQ(test, load_code('b', SZ_1M, CODE_SIZE), 0);
}

static void a_load_past_a_limit_still_evicts(struct kunit *test)
{
	load_code('a', 0, CODE_SIZE);
	load_code('b', SZ_1M, 10);
	KUNIT_EXPECT_EQ(test, load_code('c', SZ_1M, CODE_SIZE), -EDQUOT);
	EXPECT_EVENTS("+a0 +b1048576 -b1048576 ");
}

static void close_unloads_everything(struct kunit *test)
{
	load_code('a', 0, 10);
	owner_release(NULL, &code_file);
	code_file.private_data = NULL;

	jitprof_owners_snapshot(NULL);
	EXPECT_EVENTS("+a0 -a0 ");
	KUNIT_EXPECT_EQ(test, atomic64_read(&all_bytes), 0);
}

static void a_snapshot_has_only_what_there_was(struct kunit *test)
{
	u64 before_b;

	load_code('a', 100, 10);
	before_b = jitprof_region_last_id();
	load_code('b', 150, 10);
	seq_buf_clear(&events);

	restless = code_file.private_data;
	mutex_lock(&snapshot_lock);
	KUNIT_EXPECT_EQ(test, snapshot_owner(restless, NULL, before_b), 0);
	mutex_unlock(&snapshot_lock);
	restless = NULL;
	EXPECT_EVENTS("=a100 >a200 ");
}

static int regions_test_init(struct kunit *test)
{
	struct owner *owner;

	seq_buf_init(&events, text, sizeof(text));
	user_code_mb = 1;
	code_file.private_data = NULL;

	memory = kunit_vm_mmap(test, NULL, 0, CODE_OFFSET + CODE_SIZE,
			       PROT_READ | PROT_WRITE,
			       MAP_PRIVATE | MAP_ANONYMOUS, 0);
	owner = memory && !IS_ERR_VALUE(memory) ? create_owner() : NULL;
	if (IS_ERR_OR_NULL(owner))
		return -ENOMEM;
	code_file.private_data = owner;
	return 0;
}

static void regions_test_exit(struct kunit *test)
{
	if (code_file.private_data)
		owner_release(NULL, &code_file);
	jitprof_quotas_exit();
}

static struct kunit_case regions_cases[] = {
	KUNIT_CASE(load_evicts_only_what_it_overlaps),
	KUNIT_CASE(move_evicts_others_but_not_itself),
	KUNIT_CASE(refused_requests_change_nothing),
	KUNIT_CASE(quota_fills_and_comes_back),
	KUNIT_CASE(a_load_past_a_limit_still_evicts),
	KUNIT_CASE(close_unloads_everything),
	KUNIT_CASE(a_snapshot_has_only_what_there_was),
	{}
};

static struct kunit_suite regions_suite = {
	.name = "jitprof_regions",
	.init = regions_test_init,
	.exit = regions_test_exit,
	.test_cases = regions_cases,
};

kunit_test_suite(regions_suite);

MODULE_DESCRIPTION("KUnit tests for jitprof's code regions");
MODULE_LICENSE("GPL");
