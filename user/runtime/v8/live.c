// SPDX-License-Identifier: GPL-2.0-only

#include "runtime/v8/frames/reader.h"
#include "runtime/v8/live.h"

/* A Node that has V8 in libnode.so is itself far smaller than this. */
#define NAMED_SIZE_MIN (1 << 20)
/* A file of another name may have Node in it, as a single executable application has. */
#define ANY_SIZE_MIN (16 << 20)
/* Finding the main thread's isolate takes a millisecond, so only the first processes get that. */
#define SEARCHED_PROCESSES_MAX 64

struct node {
	struct live_process live;
	struct v8_reader *reader; /* or NULL */
};

static struct node *node_of(struct live_process *live)
{
	return (struct node *)live;
}

static bool watches(const char *path)
{
	return g_str_has_suffix(path, "/node") ||
	       g_str_has_suffix(path, "/nodejs") || strstr(path, "/libnode.so");
}

static void add_mapping(struct live_process *live,
			const struct process *process,
			const struct live_mapping *mapping)
{
	const struct journal_mmap *map = mapping->map;
	struct node *node = node_of(live);

	/* V8 may map its builtins again for each worker, where other code has been before. */
	if (node->reader)
		g_hash_table_remove_all(node->reader->builtins);
	if (node->reader || !live->all->options.reads_frames ||
	    mapping->is_postponed || mapping->fd < 0 ||
	    map->size < NAMED_SIZE_MIN ||
	    (!watches(map->path) && !v8_image_has_v8(mapping->fd)))
		return;

	node->reader = v8_reader_create(live->pid, v8_image_get(mapping->fd),
					map->image);
	live->frames = &node->reader->reader;
	if (!process->launched &&
	    g_hash_table_size(live->all->by_pid) <= SEARCHED_PROCESSES_MAX)
		v8_isolates_find_main_thread(&node->reader->isolates);
}

/* Writes the notes for the summary. A Node that has a jitdump needs its memory for less. */
static void explain(struct live_process *live, const struct process *process)
{
	const struct v8_reader *reader = node_of(live)->reader;
	struct journal_writer *journal = live->all->journal;
	const char *refusal = reader ? v8_reader_refusal(reader) : NULL;

	if (!reader || !process->generates_code)
		return;
	if (refusal)
		journal_remark(journal, process->since,
			       "Node %u was not read from its memory%s: %s",
			       process->pid,
			       process->dump_dir ?
				       ", so inlined functions have no frames" :
				       "",
			       refusal);
	if (reader->process.heap.was_exhausted)
		journal_remark(
			journal, process->since,
			"Node %u had more to read than jitprof reads from one process, so some of its frames are unknown",
			process->pid);
	if (reader->ended_too_soon && !process->dump_dir)
		journal_remark(
			journal, process->since,
			"Node %u ended before its last samples were named, so their functions are unknown",
			process->pid);
}

static void close_node(struct live_process *live)
{
	g_clear_pointer(&node_of(live)->reader, v8_reader_destroy);
}

const struct live_ops node_live_ops = {
	.size = sizeof(struct node),
	.watches = watches,
	.watched_size = ANY_SIZE_MIN,
	.add_mapping = add_mapping,
	.end_journal = explain,
	.finish = explain,
	.close = close_node,
};
