/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_BENCH_TREE_TREE_H
#define JITPROF_BENCH_TREE_TREE_H

/* A call in the tree. scripts/lib/bench/programs.py writes the functions. */
struct node;

typedef unsigned int tree_fn(const struct node *node, unsigned int x);

struct node {
	tree_fn *run;
	int turns; /* of its own loop */
	struct node *child;
	struct node *sibling;
};

extern tree_fn *const functions[];
extern const int nr_functions;

static inline unsigned int stir(unsigned int x, unsigned int salt)
{
	x ^= x >> 15;
	x *= salt;
	return x ^ x << 7;
}

#endif /* JITPROF_BENCH_TREE_TREE_H */
