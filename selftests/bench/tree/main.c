// SPDX-License-Identifier: GPL-2.0-only
/*
 * Walks a random call tree, whose stacks have about 20 frames.
 * Usage: tree SECONDS THREADS PROCESSES
 *
 * Each thread of each process walks for SECONDS of CPU time; two run at once. Prints the
 * nanoseconds of real time that a path took.
 */

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../../workloads/lib/check.h"
#include "base/clock.h"
#include "tree.h"

#define BRANCHES 30
#define PATHS 100
#define DEPTH_MIN 15
#define DEPTH_MAX 23

static struct node *branches[BRANCHES];
static _Atomic u64 paths;
static u64 duration;

static int pick(int count)
{
	static unsigned int state = 1;

	state = stir(state, 0x2c1b3c6d);
	return (int)(state >> 8) % count;
}

static struct node *add_node(struct node *parent)
{
	struct node *node = calloc(1, sizeof(*node));

	CHECK(node);
	node->run = functions[pick(nr_functions)];
	if (parent) {
		node->sibling = parent->child;
		parent->child = node;
	}
	return node;
}

/* Each path leaves an earlier one at some depth. */
static struct node *grow_branch(void)
{
	static struct node *path[PATHS][DEPTH_MAX];

	for (int i = 0; i < PATHS; i++) {
		int depth = DEPTH_MIN + pick(DEPTH_MAX - DEPTH_MIN + 1);
		int shared = i ? 1 + pick(DEPTH_MIN - 1) : 0;
		struct node **earlier = path[pick(i ?: 1)];

		for (int j = 0; j < depth; j++)
			path[i][j] = j < shared ? earlier[j] :
						  add_node(j ? path[i][j - 1] :
							       NULL);
		path[i][depth - 1]->turns = 200 + pick(4000);
	}
	return path[0][0];
}

static void *walk(void *unused)
{
	u64 end = clock_ns(CLOCK_THREAD_CPUTIME_ID) + duration, done = 0;

	do {
		const struct node *root = branches[done++ % BRANCHES];

		root->run(root, 1);
	} while (clock_ns(CLOCK_THREAD_CPUTIME_ID) < end);
	paths += done * PATHS;
	return NULL;
}

static void run_threads(int count)
{
	for (; count > 0; count -= 2) {
		pthread_t threads[2];

		for (int i = 0; i < 2 && i < count; i++)
			CHECK(!pthread_create(&threads[i], NULL, walk, NULL));
		for (int i = 0; i < 2 && i < count; i++)
			pthread_join(threads[i], NULL);
	}
}

int main(int argc, char **argv)
{
	u64 start;

	CHECK(argc == 4);
	duration = (u64)(strtod(argv[1], NULL) * NSEC_PER_SEC);
	for (int i = 0; i < BRANCHES; i++)
		branches[i] = grow_branch();

	for (int left = atoi(argv[3]); left > 1; left--) {
		if (!fork()) {
			run_threads(atoi(argv[2]));
			_exit(0);
		}
		wait(NULL);
	}
	start = monotonic_ns();
	run_threads(atoi(argv[2]));
	printf("%f\n", (double)(monotonic_ns() - start) / (double)paths);
	return 0;
}
