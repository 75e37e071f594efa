// SPDX-License-Identifier: GPL-2.0-only
/*
 * Runs two functions without frame pointers in turn, at one address. They differ only in their
 * frames' sizes, and the second has a stale return address where the first had its true one.
 * With an argument, the first is announced and the second comes in a file.
 */

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/check.h"
#include "lib/writer.h"

#define SIZE 4096
#define PADDING 100
#define TURNS 200000000
/* The reader may need the code for as long after a sample. */
#define LINGER_US 300000

static u8 *code;
static void *volatile stale;

/* sub rsp, FRAME; mov [rsp + STALE], rsi; 1: dec edi; jnz 1b; nops; add rsp, FRAME; ret */
static void assemble(u8 *to, u8 frame, u8 stale_at)
{
	const u8 head[] = { 0x48, 0x83,	    0xec, frame, 0x48, 0x89, 0x74,
			    0x24, stale_at, 0xff, 0xcf,	 0x75, 0xfc };
	const u8 tail[] = { 0x48, 0x83, 0xc4, frame, 0xc3 };

	memset(mempcpy(to, head, sizeof(head)), 0x90, PADDING);
	memcpy(to + sizeof(head) + PADDING, tail, sizeof(tail));
}

__attribute__((noinline)) static void call_small(void)
{
	stale = __builtin_return_address(0);
	((void (*)(int, void *))code)(TURNS, NULL);
	usleep(LINGER_US);
}

__attribute__((noinline)) static void call_large(void)
{
	((void (*)(int, void *))code)(TURNS, stale);
	usleep(LINGER_US);
}

static void map_from_file(const u8 *bytes)
{
	int fd = open("code", O_RDWR | O_CREAT, 0600);

	CHECK(write(fd, bytes, SIZE) == SIZE);
	CHECK(mmap(code, SIZE, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_FIXED,
		   fd, 0) == code);
}

int main(int argc, char **argv)
{
	static u8 second[SIZE];

	code = mmap(NULL, SIZE, PROT_READ | PROT_WRITE | PROT_EXEC,
		    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	CHECK(code != MAP_FAILED);
	assemble(code, 8, 0);
	if (argc > 1) {
		writer_open("write");
		writer_load("first", code, SIZE);
	}
	call_small();

	assemble(second, 24, 8);
	if (argc > 1)
		map_from_file(second);
	else
		memcpy(code, second, SIZE);
	call_large();
	return 0;
}
