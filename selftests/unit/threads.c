// SPDX-License-Identifier: GPL-2.0-only
/* A thread that runs while the reader forks must leave the child no lock, so it may not allocate. */

#include <fcntl.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/remove.h"
#include "base/thread.h"
#include "base/types.h"
#include "capture/codefiles/leftovers.h"
#include "unit.h"

typedef void malloc_hook(const volatile void *memory, size_t size);
typedef void free_hook(const volatile void *memory);

/* The plain build has no sanitizer, and its unit tests are not run. */
__attribute__((weak)) int
/* NOLINTNEXTLINE: it is the sanitizers' name */
__sanitizer_install_malloc_and_free_hooks(malloc_hook *on_malloc,
					  free_hook *on_free);

static atomic_int calls_by_other_threads;

static void count_free(const volatile void *memory)
{
	if (gettid() != getpid())
		calls_by_other_threads++;
}

static void count_malloc(const volatile void *memory, size_t size)
{
	count_free(memory);
}

static void watch_allocator(void)
{
	ck_assert(__sanitizer_install_malloc_and_free_hooks &&
		  __sanitizer_install_malloc_and_free_hooks(count_malloc,
							    count_free));
}

static void *report_calls(void *unused)
{
	return GINT_TO_POINTER(calls_by_other_threads);
}

UNIT_TEST(a_thread_has_done_its_own_allocating_once_it_is_started)
{
	watch_allocator();
	for (int i = 0; i < 100; i++) {
		GThread *thread = thread_start("test", report_calls, NULL);
		int at_return = calls_by_other_threads;

		ck_assert_int_ge(at_return,
				 GPOINTER_TO_INT(g_thread_join(thread)));
	}
}

UNIT_TEST(leftovers_are_emptied_without_allocating)
{
	g_autofree char *path = g_dir_make_tmp(NULL, NULL);
	int spool = open(path, O_RDONLY | O_DIRECTORY);
	struct leftovers *leftovers =
		leftovers_create((struct spools){ { spool, -1 } });
	int files[200], before;
	struct stat st;

	/* So many names take more than one read of the directory. */
	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		g_autofree char *name = g_strdup_printf("jit-%zu.dump", i);

		files[i] = openat(spool, name, O_CREAT | O_WRONLY, 0600);
		ck_assert_int_eq(write(files[i], "JiTD", 4), 4);
	}
	watch_allocator();
	leftovers_start(leftovers);
	before = calls_by_other_threads;
	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		while (!fstat(files[i], &st) && st.st_size)
			g_usleep(1000);
		close(files[i]);
	}
	ck_assert_int_eq(calls_by_other_threads, before);

	leftovers_destroy(leftovers);
	close(spool);
	remove_tree(AT_FDCWD, path);
}
