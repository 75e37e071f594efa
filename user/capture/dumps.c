// SPDX-License-Identifier: GPL-2.0-only

#include <sys/stat.h>
#include <unistd.h>

#include "capture/dumps.h"
#include "capture/mapped-file.h"
#include "journal/record.h"
#include "launch/node.h"

#define CHUNK_SIZE (1U << 18)
#define NO_ID (~0U)

struct dump {
	u32 id; /* given with its first bytes */
	u32 pid;
	u64 time;
	int fd;
	off_t copied;
	char *path;
	bool tidy; /* if Node made it, that was our doing */
	bool is_litter; /* Node did */
};

struct dumps {
	GHashTable *by_inode;
	u32 count;
	struct journal_dump *chunk;
};

static void destroy_dump(void *data)
{
	struct dump *dump = data;

	if (dump->is_litter)
		node_remove_logs(dump->path);
	close(dump->fd);
	g_free(dump->path);
	g_free(dump);
}

struct dumps *dumps_create(void)
{
	struct dumps *dumps = g_new0(struct dumps, 1);

	dumps->by_inode = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
						destroy_dump);
	dumps->chunk = g_malloc(sizeof(*dumps->chunk) + CHUNK_SIZE);
	return dumps;
}

void dumps_destroy(struct dumps *dumps)
{
	g_hash_table_unref(dumps->by_inode);
	g_free(dumps->chunk);
	g_free(dumps);
}

bool mapping_is_dump(const struct journal_mmap *map)
{
	const char *name = strrchr(map->path, '/');

	return name && (g_pattern_match_simple("/jit-*.dump", name) ||
			g_pattern_match_simple("/jit-*.dump (deleted)", name));
}

/* With @tidy, the files of a Node that we switched on are removed. */
void dumps_follow(struct dumps *dumps, const struct journal_mmap *map,
		  bool tidy)
{
	g_autofree char *key =
		g_strdup_printf("%llx:%llx", map->device, map->inode);
	struct dump *dump;
	int fd;

	if (g_hash_table_contains(dumps->by_inode, key))
		return;
	fd = mapped_file_open(map);
	if (fd < 0)
		return;

	dump = g_new(struct dump, 1);
	*dump = (struct dump){
		.id = NO_ID,
		.pid = map->pid,
		.time = map->record.time,
		.fd = fd,
		.path = g_strdup(map->path),
		.tidy = tidy,
	};
	g_hash_table_insert(dumps->by_inode, g_steal_pointer(&key), dump);
}

static void copy_chunk(struct dumps *dumps, struct dump *dump, size_t size,
		       struct journal_writer *journal)
{
	struct journal_dump *chunk = dumps->chunk;

	if (dump->id == NO_ID)
		dump->id = dumps->count++;
	*chunk = (struct journal_dump){
		.record = { JOURNAL_DUMP, sizeof(*chunk) + ALIGN8(size),
			    dump->time },
		.pid = dump->pid,
		.dump = dump->id,
		.size = size,
	};
	memset(chunk->bytes + size, 0, ALIGN8(size) - size);
	journal_append(journal, &chunk->record);
	dump->copied += (off_t)size;
}

static void copy_dump(struct dumps *dumps, struct dump *dump,
		      struct journal_writer *journal)
{
	struct stat st;
	ssize_t size;

	/* An exec has begun the file again. */
	if (!fstat(dump->fd, &st) && st.st_size < dump->copied) {
		dump->id = NO_ID;
		dump->copied = 0;
	}
	do {
		size = pread(dump->fd, dumps->chunk->bytes, CHUNK_SIZE,
			     dump->copied);
		if (size <= 0)
			break;
		if (!dump->copied && dump->tidy)
			dump->is_litter =
				node_remove_dump(dump->path, dump->fd);
		copy_chunk(dumps, dump, size, journal);
	} while (size == CHUNK_SIZE);
}

/* Copies what is new, and lets go of the files of processes that have gone. */
void dumps_copy(struct dumps *dumps, struct journal_writer *journal,
		const struct processes *processes)
{
	GHashTableIter iter;
	struct dump *dump;

	g_hash_table_iter_init(&iter, dumps->by_inode);
	while (g_hash_table_iter_next(&iter, NULL, (void **)&dump)) {
		copy_dump(dumps, dump, journal);
		if (!processes_find(processes, dump->pid))
			g_hash_table_iter_remove(&iter);
	}
}
