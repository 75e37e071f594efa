// SPDX-License-Identifier: GPL-2.0-only
/*
 * A JIT that never stops compiling, into a cache of a fixed size.
 * Usage: endless library|STYLE
 *
 * Turn N compiles jit_N. It runs that, and jit_M from half a cache ago, and "first", which is
 * older than all. Each run causes one page fault, so a recording of those has known counts.
 * A run has a further fault if the kernel is moving one of its pages, as it does to compact memory.
 * The program prints the function's name for each of those. It ends once the file "stop" exists,
 * and prints how many turns it took.
 */

#include <jitprof.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "lib/check.h"
#include "lib/writer.h"

#define SLOTS 256
#define SLOT_SIZE 1024

/* mov byte [rdi], 1; ret */
static const u8 store[] = { 0xc6, 0x07, 0x01, 0xc3 };

static struct jitprof *jp;
static u8 *cache, *page;
static char names[SLOTS + 1][32];

static void compile(int slot, const char *name)
{
	u8 *code = cache + (size_t)slot * SLOT_SIZE;
	struct jitprof_code load = { sizeof(load), name, code, SLOT_SIZE };

	snprintf(names[slot], sizeof(names[slot]), "%s", name);
	memcpy(code, store, sizeof(store));
	if (jp)
		CHECK(!jitprof_load(jp, &load));
	else
		writer_load(name, code, SLOT_SIZE);
}

static long count_faults(void)
{
	struct rusage usage;

	CHECK(!getrusage(RUSAGE_THREAD, &usage));
	return usage.ru_minflt + usage.ru_majflt;
}

static void run(int slot)
{
	long before;

	CHECK(!madvise(page, 1, MADV_DONTNEED));
	before = count_faults();
	((void (*)(u8 *))(cache + (size_t)slot * SLOT_SIZE))(page);
	for (long further = count_faults() - before - 1; further > 0; further--)
		puts(names[slot]);
}

int main(int argc, char **argv)
{
	char name[32];
	int n;

	cache = mmap(NULL, (size_t)(SLOTS + 1) * SLOT_SIZE,
		     PROT_READ | PROT_WRITE | PROT_EXEC,
		     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	page = mmap(NULL, 1, PROT_READ | PROT_WRITE,
		    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	CHECK(argc == 2 && cache != MAP_FAILED && page != MAP_FAILED);
	if (!strcmp(argv[1], "library"))
		CHECK(!jitprof_open(&jp));
	else
		writer_open(argv[1]);

	compile(SLOTS, "first");
	for (n = 0; access("stop", F_OK); n++) {
		snprintf(name, sizeof(name), "jit_%d", n);
		compile(n % SLOTS, name);
		run(n % SLOTS);
		if (n >= SLOTS / 2)
			run((n - SLOTS / 2) % SLOTS);
		run(SLOTS);
		usleep(300);
	}
	printf("%d\n", n);
	jitprof_close(jp);
	return 0;
}
