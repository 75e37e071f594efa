// SPDX-License-Identifier: GPL-2.0-only
/*
 * A JIT that keeps no frame pointer. Usage: frameless HOW SECONDS [STEPS_PER_TURN]
 *
 * told:    two functions with frames of different sizes take turns at one address
 * untold:  the same, without unwind data
 * opaque:  the same, and on x86-64 their instructions do not show the sizes either
 * wrong:   the same, with random bytes for that
 * wild:    the same, with a rule for register 2^24
 * garbage: code that runs with random registers, on a stack of loops and code addresses
 */

#include <jitprof.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#include "lib/check.h"

#define APART __attribute__((noipa)) /* NOLINT: it is GCC's */
#define WORDS 256

static struct jitprof *jp;
static unsigned char *page;
static volatile unsigned long sink;
static long steps = 2000000;

static APART void spin(void)
{
	for (long i = 0; i < steps; i++)
		sink++;
}

static void load(const char *name, const void *bytes, size_t size,
		 const void *cfi, size_t cfi_size)
{
	memcpy(page, bytes, size);
	__builtin___clear_cache((char *)page, (char *)page + size);
	CHECK(!jitprof_load(jp,
			    &(struct jitprof_code){
				    sizeof(struct jitprof_code), name, page,
				    size, .cfi = cfi, .cfi_size = cfi_size }));
}

static APART void call_through(const char *name, unsigned char room,
			       const char *how)
{
#ifdef __aarch64__
	/* stp x30, x29, [sp, -16]!; sub sp, sp, room; mov x29, 0; blr x0; and all undone */
	unsigned int code[] = { 0xa9bf77fe, 0xd10003ff | room << 10, 0xd280001d,
				0xd63f0000, 0x910003ff | room << 10, 0xa8c177fe,
				0xd65f03c0 };
	/* After each that moves sp, a new offset of the CFA. x29 and x30 are just below that. */
	unsigned char cfi[] = { 0x44, 0x0e, 16,	  0x9d,	     1,	   0x9e,
				2,    0x44, 0x0e, 16 + room, 0x4c, 0x0e,
				16,   0x44, 0x0e, 0,	     0xdd, 0xde,
				0,    0,    0,	  0,	     0 };
#else
	/* push rbp; sub rsp, room; xor ebp, ebp; call rdi; add rsp, room; pop rbp; ret */
	unsigned char code[] = { 0x55, 0x48, 0x83, 0xec, room, 0x31,
				 0xed, 0xff, 0xd7, 0x48, 0x83, 0xc4,
				 room, 0x5d, 0xc3, 0xcc, 0xcc };
	/* After each that moves rsp, a new offset of the CFA. rbp is two words below that. */
	unsigned char cfi[] = { 0x41,	   0x0e, 16,   0x86, 2,	   0x44, 0x0e,
				16 + room, 0x48, 0x0e, 16,   0x41, 0x0e, 8,
				0,	   0,	 0,    0,    0 };

	/* After the call: push room; pop rcx; add rsp, rcx; pop rbp; ret */
	if (!strcmp(how, "opaque"))
		memcpy(code + 9,
		       (unsigned char[]){ 0x6a, room, 0x59, 0x48, 0x01, 0xcc,
					  0x5d, 0xc3 },
		       8);
#endif

	if (!strcmp(how, "wild"))
		memcpy(cfi + sizeof(cfi) - 5,
		       (unsigned char[]){ 7, 0x80, 0x80, 0x80, 8 }, 5);

	for (int i = 0; i < 3 && !strcmp(how, "wrong"); i++)
		cfi[random() % sizeof(cfi)] = random();
	load(name, code, sizeof(code), cfi,
	     !strcmp(how, "untold") || !strcmp(how, "opaque") ? 0 :
								sizeof(cfi));
	((void (*)(void (*)(void)))page)(spin);
	sink++;
}

/* None is a return address, which nobody could tell from a real one. */
static unsigned long random_word(const unsigned long *stack)
{
	unsigned long choices[] = { (unsigned long)&stack[random() % WORDS],
				    (unsigned long)spin + 8 + random() % 8,
				    (unsigned long)page + 4096, -random(),
				    random() };

	return choices[random() % 5];
}

static APART void run_on_garbage(void)
{
#ifdef __aarch64__
	/*
	 * mov x3, sp; mov x4, x29; mov x5, x30; mov sp, x0; mov x29, x1; mov x30, x1;
	 * 1: subs w2, w2, 1; b.ne 1b; mov sp, x3; mov x29, x4; ret x5
	 */
	static const unsigned int code[] = { 0x910003e3, 0xaa1d03e4, 0xaa1e03e5,
					     0x9100001f, 0xaa0103fd, 0xaa0103fe,
					     0x71000442, 0x54ffffe1, 0x9100007f,
					     0xaa0403fd, 0xd65f00a0 };
#else
	/* push rbp; mov rbp, rsi; xchg rsp, rdi; 1: dec edx; jnz 1b; mov rsp, rdi; pop rbp; ret */
	static const unsigned char code[] = { 0x55, 0x48, 0x89, 0xf5,
					      0x48, 0x87, 0xe7, 0xff,
					      0xca, 0x75, 0xfc, 0x48,
					      0x89, 0xfc, 0x5d, 0xc3 };
#endif
	static unsigned long stack[WORDS];

	for (int i = 0; i < WORDS; i++)
		stack[i] = random_word(stack);
	load("garbage", code, sizeof(code), NULL, 0);
	((void (*)(unsigned long, unsigned long,
		   int))page)(random() % 4 ?
				      (unsigned long)stack + random() % 64 :
				      random_word(stack),
			      random_word(stack), 2000000);
}

int main(int argc, char **argv)
{
	double end;

	CHECK(argc >= 3 && !jitprof_open(&jp));
	if (argc > 3)
		steps = strtol(argv[3], NULL, 10);
	page = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
		    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	CHECK(page != MAP_FAILED);

	end = (double)clock() + strtod(argv[2], NULL) * CLOCKS_PER_SEC;
	while ((double)clock() < end) {
		if (!strcmp(argv[1], "garbage")) {
			run_on_garbage();
		} else {
			call_through("small", 16, argv[1]);
			call_through("large", 96, argv[1]);
		}
	}
	jitprof_close(jp);
	return 0;
}
