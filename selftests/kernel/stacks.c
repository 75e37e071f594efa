// SPDX-License-Identifier: GPL-2.0-only
/* Copies of the user's registers and stack. */

#include <alloca.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include "lib/client.h"

#define RING_SIZE (1 << 20)
#ifdef __aarch64__
#define SP 31
#define PC 32
#else
#define SP 7
#define PC 16
#endif
#define FAR_FROM_STACKS ((void *)0x10000000)
#define MARK 0x6a697470726f6621ULL

static struct session *session;
static volatile u64 *mark;

static int start(u32 stack_size)
{
	struct jitprof_counter req = counter_request(100);

	req.config = PERF_COUNT_SW_CONTEXT_SWITCHES;
	req.period = 1;
	req.stack_size = stack_size;
	return request(session->fd, JITPROF_IOC_COUNTER, &req);
}

static __attribute__((noinline)) void sleep_below_mark(void)
{
	volatile u64 word = MARK;

	mark = &word;
	usleep(20000);
	EXPECT(request_bare(session->fd, JITPROF_IOC_STOP), ==, 0);
}

/* Of the first sample that was taken below the mark. */
static const struct jitprof_stack *copy_with_mark(void)
{
	const struct jitprof_sample_record *sample;

	for (u32 cpu = 0; cpu < session->nr_cpus; cpu++) {
		while ((sample = session_next_sample(session, cpu))) {
			const struct jitprof_stack *stack =
				(const void *)&sample->ips[sample->nr_kernel +
							   sample->nr_user];
			u64 offset = (uintptr_t)mark - stack->regs[SP];

			EXPECT(sample->flags & JITPROF_SAMPLE_STACK, !=, 0);
			EXPECT(stack->data + stack->size, ==,
			       (const u8 *)sample + sample->record.size);
			EXPECT(stack->regs[PC], ==,
			       sample->ips[sample->nr_kernel]);
			if (offset < stack->size &&
			    *(const u64 *)(stack->data + offset) == MARK)
				return stack;
		}
	}
	fail_at("a sample has the mark", 0, 1, __LINE__);
}

static void a_copy_ends_where_the_process_began(void)
{
	const struct jitprof_stack *stack;

	session = session_open(RING_SIZE, 4096);
	EXPECT(start(RING_SIZE / 4), ==, 0);
	sleep_below_mark();
	stack = copy_with_mark();
	EXPECT(stack->regs[SP] + stack->size, <=, environ);
	EXPECT(stack->regs[SP] + stack->size, >, environ - 4);
}

static void and_has_zeros_for_pages_that_are_not_there(void)
{
	size_t page = getpagesize();
	u8 *room = alloca(3 * page), *hole = room + (-(uintptr_t)room % page);
	const struct jitprof_stack *stack;

	memset(room, 1, 3 * page);
	madvise(hole, page, MADV_DONTNEED);
	session = session_open(RING_SIZE, 4096);
	EXPECT(start(RING_SIZE / 4), ==, 0);
	sleep_below_mark();
	stack = copy_with_mark();
	EXPECT(stack->regs[SP] + stack->size, >, room + 3 * page);
	EXPECT(stack->data[(uintptr_t)hole - stack->regs[SP]], ==, 0);
	EXPECT(stack->data[(uintptr_t)hole + page - stack->regs[SP]], ==, 1);
}

static void or_at_its_limit(void)
{
	session = session_open(RING_SIZE, 4096);
	EXPECT(start(256), ==, 0);
	sleep_below_mark();
	EXPECT(copy_with_mark()->size, ==, 256);
}

static void or_before_memory_that_is_not_there(void)
{
	size_t size = 2 * getpagesize();
	u8 *room = mmap(FAR_FROM_STACKS, 2 * size, PROT_READ | PROT_WRITE,
			MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
	const struct jitprof_stack *stack;
	ucontext_t here, there;

	mprotect(room + size, size, PROT_NONE);
	getcontext(&there);
	there.uc_stack = (stack_t){ .ss_sp = room, .ss_size = size };
	there.uc_link = &here;
	makecontext(&there, sleep_below_mark, 0);

	session = session_open(RING_SIZE, 4096);
	EXPECT(start(RING_SIZE / 4), ==, 0);
	swapcontext(&here, &there);
	stack = copy_with_mark();
	EXPECT(stack->regs[SP] + stack->size, ==, room + size);
}

static void a_size_must_fit_the_ring(void)
{
	session = session_open(RING_SIZE, 4096);
	EXPECT(start(RING_SIZE / 4 + 8), ==, -EINVAL);
	EXPECT(start(1004), ==, -EINVAL);
	session = session_open(8 * JITPROF_STACK_MAX, 4096);
	EXPECT(start(JITPROF_STACK_MAX + 8), ==, -EINVAL);
}

int main(void)
{
	static const struct test tests[] = {
		TEST(a_copy_ends_where_the_process_began),
		TEST(and_has_zeros_for_pages_that_are_not_there),
		TEST(or_at_its_limit),
		TEST(or_before_memory_that_is_not_there),
		TEST(a_size_must_fit_the_ring),
	};

	return run_tests(tests, ARRAY_SIZE(tests));
}
