// SPDX-License-Identifier: GPL-2.0-only
/* The user frames of samples in and below functions that have uprobes. */

#include <fcntl.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <unistd.h>

#include "lib/client.h"

#define TRACEFS "/sys/kernel/tracing"
#define GROUP "jitprof_selftest"

#ifdef __aarch64__
#define ENTER "stp x29, x30, [sp, -16]!; mov x29, sp\n"
#define LEAVE "ldp x29, x30, [sp], 16; ret\n"
#define CALL "bl "
#define LANDING_PAD "hint 34\n"
#define JUMP_OUT "b "
#define PUSH_DATA "stp xzr, xzr, [sp, -16]!\n"
#define PUSH_FP "stp x29, xzr, [sp, -16]!; add sp, sp, 32\n"
#else
#define ENTER "push %rbp; mov %rsp, %rbp\n"
#define LEAVE "pop %rbp; ret\n"
#define CALL "call "
#define LANDING_PAD "endbr64\n"
#define JUMP_OUT "add $8, %rsp; jmp "
#define PUSH_DATA "push %rbp\n"
#define PUSH_FP "push %rbp; add $16, %rsp\n"
#endif

/*
 * outer() calls middle(), which calls quitter(), inner() and padded(). quitter()
 * does not return, but jumps back as longjmp() does.
 */
/* clang-format off */
asm(".pushsection .rodata; .balign 4\n"
    "outer:\n"		ENTER CALL "middle\n"
    "in_outer:\n"	LEAVE
    "middle:\n"		ENTER CALL "quitter\n"
    "not_reached:\n"	"nop\n"
    "jumped_back:\n"	CALL "inner\n"
    "after_inner:\n"	"nop\n"
    "between:\n"	CALL "padded\n"
    "after_padded:\n"	LEAVE
    "quitter:\n"	"nop\n" JUMP_OUT "jumped_back\n"
    "inner:\n"		ENTER PUSH_DATA
    "late_push:\n"	PUSH_FP
    "in_inner:\n"	"nop\n" LEAVE
    "padded:\n"		LANDING_PAD ENTER LEAVE
    "code_end:\n"	".popsection");
/* clang-format on */

#define LABEL extern const char __attribute__((visibility("hidden")))
LABEL outer[], in_outer[], middle[], after_inner[], between[], after_padded[];
LABEL quitter[], inner[], late_push[], in_inner[], padded[], code_end[];

static struct session *session;
static int code_fd;
static u8 *copy;
static u32 nr_probes;

static int tell_tracefs(const char *line)
{
	int fd = open(TRACEFS "/uprobe_events", O_WRONLY | O_APPEND);
	int ret;

	if (fd < 0)
		skip("the kernel has no uprobe events");
	ret = dprintf(fd, "%s\n", line) < 0 ? -errno : 0;
	close(fd);
	return ret;
}

/* A uprobe needs a file, and a memfd serves on any file system. */
static void begin(void)
{
	size_t size = (uintptr_t)code_end - (uintptr_t)outer;

	session = session_open(1 << 16, 4096);
	EXPECT(unshare(CLONE_NEWNS), ==, 0);
	EXPECT(mount("", "/sys", "", MS_REC | MS_PRIVATE, NULL), ==, 0);
	if (mount("", TRACEFS, "tracefs", 0, NULL) && errno != EBUSY)
		skip("the kernel has no tracefs");
	tell_tracefs("-:" GROUP "/");

	code_fd = memfd_create("probed", 0);
	EXPECT(write(code_fd, outer, size), ==, size);
	copy = mmap(NULL, size, PROT_READ | PROT_EXEC, MAP_PRIVATE, code_fd, 0);
	EXPECT(copy, !=, MAP_FAILED);
}

static u64 offset_of(const char *label)
{
	return (uintptr_t)label - (uintptr_t)outer;
}

/* @kind is 'p' for a uprobe or 'r' for a uretprobe. Returns the samples' tag. */
static u32 probe(char kind, const char *label)
{
	struct jitprof_counter req = counter_request(100);
	char text[128] = "";
	FILE *id;

	req.tag = ++nr_probes;
	snprintf(text, sizeof(text), "%c:" GROUP "/p%u /proc/self/fd/%d:%llu",
		 kind, req.tag, code_fd, offset_of(label));
	EXPECT(tell_tracefs(text), ==, 0);

	snprintf(text, sizeof(text), TRACEFS "/events/" GROUP "/p%u/id",
		 req.tag);
	id = fopen(text, "r");
	EXPECT(id && fgets(text, sizeof(text), id), ==, true);
	fclose(id);

	req.type = PERF_TYPE_TRACEPOINT;
	req.config = strtoull(text, NULL, 10);
	req.period = 1;
	EXPECT(request(session->fd, JITPROF_IOC_COUNTER, &req), ==, 0);
	return req.tag;
}

/* Runs the code and removes the probes. Returns the first sample with @tag. */
static const struct jitprof_sample_record *run_for(u32 tag)
{
	const struct jitprof_sample_record *sample;

	((void (*)(void))copy)();
	EXPECT(request_bare(session->fd, JITPROF_IOC_STOP), ==, 0);
	EXPECT(tell_tracefs("-:" GROUP "/"), ==, 0);
	for (u32 cpu = 0; cpu < session->nr_cpus; cpu++) {
		while ((sample = session_next_sample(session, cpu))) {
			if (sample->tag == tag)
				return sample;
		}
	}
	fail_at("the probe has a sample", 0, 1, __LINE__);
}

/* The stack at a uprobe on @frames[0] must begin with @frames, up to a NULL. */
static void expect_stack(const char *const *frames)
{
	const struct jitprof_sample_record *sample =
		run_for(probe('p', frames[0]));
	const u64 *ips = sample->ips;
	bool repeats_link = sample->flags & JITPROF_SAMPLE_USER_LINK &&
			    ips[1] == ips[2];

	EXPECT(sample->nr_kernel, ==, 0);
	for (u32 i = 0; frames[i]; i++) {
		u32 at = i + (i && repeats_link);

		EXPECT(at, <, sample->nr_user);
		EXPECT(ips[at] - (uintptr_t)copy, ==, offset_of(frames[i]));
	}
}

#define EXPECT_STACK(...) expect_stack((const char *[]){ __VA_ARGS__, NULL })

static void a_function_has_its_caller_at_its_entry(void)
{
	begin();
	EXPECT_STACK(inner, after_inner, in_outer);
}

static void also_if_that_is_a_landing_pad(void)
{
	begin();
	EXPECT_STACK(padded, after_padded, in_outer);
}

static void a_later_push_of_the_frame_pointer_adds_no_frame(void)
{
	begin();
	EXPECT_STACK(late_push, after_inner, in_outer);
}

static void uretprobes_hide_no_caller(void)
{
	begin();
	probe('r', middle);
	probe('r', inner);
	EXPECT_STACK(in_inner, after_inner, in_outer);
}

static void nor_does_one_that_was_abandoned(void)
{
	begin();
	probe('r', middle);
	probe('r', quitter);
	EXPECT_STACK(in_inner, after_inner, in_outer);
}

static void nor_one_before_the_frame_is_built(void)
{
	begin();
	probe('r', padded);
	EXPECT_STACK(padded + 4, after_padded, in_outer);
}

static void one_that_has_returned_leaves_no_frame(void)
{
	begin();
	probe('r', middle);
	probe('r', inner);
	EXPECT_STACK(between, in_outer);
}

int main(void)
{
	static const struct test tests[] = {
		TEST(a_function_has_its_caller_at_its_entry),
		TEST(also_if_that_is_a_landing_pad),
		TEST(a_later_push_of_the_frame_pointer_adds_no_frame),
		TEST(uretprobes_hide_no_caller),
		TEST(nor_does_one_that_was_abandoned),
		TEST(nor_one_before_the_frame_is_built),
		TEST(one_that_has_returned_leaves_no_frame),
	};

	return run_tests(tests, ARRAY_SIZE(tests));
}
