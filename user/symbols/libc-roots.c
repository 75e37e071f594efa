// SPDX-License-Identifier: GPL-2.0-only
/*
 * Debian's glibc has no frame pointers, so a walk by frame pointers stops at the caller of
 * main() or of a thread's start routine, and neither caller is exported. Without the callers'
 * names, every stack would look truncated. If the target uses the same libc as the reader, the
 * reader's own stacks show where those calls return to.
 */

#include <dlfcn.h>
#include <execinfo.h>
#include <pthread.h>

#include "base/error.h"
#include "base/same-file.h"
#include "symbols/libc-roots.h"

#ifdef __aarch64__
#define THREAD_ROOT "thread_start"
#else
#define THREAD_ROOT "clone3"
#endif

struct stack {
	void *frames[128];
	int count;
};

static void *take_stack(void *context)
{
	struct stack *stack = context;

	stack->count = backtrace(stack->frames, ARRAY_SIZE(stack->frames));
	return NULL;
}

/* Names the call that is @depth frames from the root, if it is in @file. */
static void add_root(struct symtab *symtab, const struct stat *file,
		     const struct stack *stack, int depth, const char *name)
{
	struct symbol *symbol;
	struct stat st;
	Dl_info info;
	char *call;
	u64 offset;

	if (stack->count <= depth || stack->count == ARRAY_SIZE(stack->frames))
		return;
	call = (char *)stack->frames[stack->count - 1 - depth] - 1;
	if (!dladdr(call, &info) || stat(info.dli_fname, &st) ||
	    !is_same_file(&st, file))
		return;

	/* In libc, the file offset of code equals its offset from the library's base address. */
	offset = call - (char *)info.dli_fbase;
	symbol = symtab_find(symtab, offset);
	if (symbol && !*symbol->name)
		symbol->name = name;
}

/* Call it on the main thread, with @symtab sorted. */
void libc_roots_add_symbols(struct symtab *symtab, const struct stat *file)
{
	struct stack stack = { 0 };
	pthread_t thread;

	/* _start, __libc_start_main, __libc_start_call_main, main */
	take_stack(&stack);
	add_root(symtab, file, &stack, 2, "__libc_start_call_main");

	/* The root, start_thread, the start routine */
	if (!stack.count || pthread_create(&thread, NULL, take_stack, &stack)) {
		warning_print(
			"the reader could not find where libc starts a thread, so whole stacks may be shown as CUT. Raise 'ulimit -v' and 'ulimit -u', and check that libgcc_s is installed.");
		return;
	}
	pthread_join(thread, NULL);
	add_root(symtab, file, &stack, 1, "start_thread");
	add_root(symtab, file, &stack, 0, THREAD_ROOT);
}
