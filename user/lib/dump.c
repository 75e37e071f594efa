// SPDX-License-Identifier: MIT

#include <errno.h>
#include <libgen.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "format/jitdump/write.h"
#include "lib/dump.h"
#include "protocol/logfile.h"
#include "protocol/extras.h"
#include "protocol/notes.h"
#include "protocol/spool.h"

struct dump {
	struct logfile file;
	struct logfile extras; /* its descriptor is -1 until the file is needed */
	u32 pid;
	u64 last_time;
	u64 last_index;
	void *regions; /* a tsearch() tree of regions, which do not overlap */
};

/* The facts about a load that a later move or unload must repeat. */
struct region {
	u64 addr;
	u64 size;
	u64 index;
	u64 time;
};

/* Records that go to the file together, or not at all. */
struct batch {
	struct jitdump_out out;
	char *data;
	size_t size;
};

static int batch_begin(struct batch *batch)
{
	*batch = (struct batch){ 0 };
	batch->out.file = open_memstream(&batch->data, &batch->size);
	return batch->out.file ? 0 : -ENOMEM;
}

static int batch_commit(struct batch *batch, struct dump *dump)
{
	bool failed = ferror(batch->out.file);
	bool sound = jitdump_out_is_sound(&batch->out);
	int ret = sound ? -ENOMEM : -EMSGSIZE;

	if (!fclose(batch->out.file) && !failed && sound)
		ret = logfile_append(&dump->file, batch->data, batch->size);
	free(batch->data);
	return ret;
}

/* Returns a time that always rises, even if the thread has moved to a CPU whose clock is behind. */
static u64 stamp(struct dump *dump)
{
	u64 now = monotonic_ns();

	dump->last_time = now > dump->last_time ? now : dump->last_time + 1;
	return dump->last_time;
}

static struct jitdump_origin origin_now(struct dump *dump, u64 index)
{
	return (struct jitdump_origin){ stamp(dump), dump->pid, gettid(),
					index };
}

/* The profiler that named the directory may be gone, or be another user. */
static const char *default_dir(void)
{
	const char *dir = secure_getenv("JITPROF_DUMP_DIR");

	if (dir && access(dir, W_OK | X_OK))
		dir = spool_choose();
	return dir ?: "/tmp";
}

int dump_create(const char *dir, struct dump **ret)
{
	struct dump *dump = calloc(1, sizeof(*dump));
	struct jitdump_header header = {
		.magic = JITDUMP_MAGIC,
		.version = JITDUMP_VERSION,
		.size = sizeof(header),
		.machine = JITDUMP_MACHINE,
		.pid = getpid(),
	};
	int err;

	if (!dump)
		return -ENOMEM;
	dump->pid = header.pid;
	dump->extras.fd = -1;
	header.time = stamp(dump);
	err = logfile_create(&dump->file, dir ?: default_dir(), ".dump",
			     &header, sizeof(header));
	if (err)
		free(dump);
	else
		*ret = dump;
	return err;
}

/* Writes nothing, so a forked child may call it on its parent's dump. */
void dump_destroy(struct dump *dump)
{
	tdestroy(dump->regions, free);
	logfile_close(&dump->extras);
	logfile_close(&dump->file);
	free(dump);
}

bool dump_is_open(const struct dump *dump)
{
	return logfile_is_open(&dump->file) &&
	       (dump->extras.fd < 0 || logfile_is_open(&dump->extras));
}

const char *dump_path(const struct dump *dump)
{
	return dump->file.path;
}

static int create_extras(struct dump *dump)
{
	struct extras_record first = { { EXTRAS_BEGIN, sizeof(first) } };
	char *dir = strdup(dump->file.path);
	int ret = -ENOMEM;

	if (dir)
		ret = logfile_create(&dump->extras, dirname(dir), EXTRAS_SUFFIX,
				     &first, sizeof(first));
	free(dir);
	return ret;
}

static int put_extras(struct dump *dump, const struct jitdump_origin *origin,
		      const struct code *code)
{
	struct code rest = { .tree = code->tree,
			     .tier = code->tier,
			     .flags = code->flags };
	size_t size = sizeof(struct extras_record) + notes_size(&rest);
	struct extras_record *record;
	int ret;

	if (size == sizeof(*record))
		return 0;
	ret = dump->extras.fd < 0 ? create_extras(dump) : 0;
	record = ret ? NULL : calloc(1, size);
	if (!record)
		return ret ?: -ENOMEM;

	*record = (struct extras_record){ { EXTRAS_NOTES, size, origin->time },
					  origin->time,
					  origin->index };
	notes_write(&rest, record->notes);
	ret = logfile_append(&dump->extras, record, size);
	free(record);
	return ret;
}

/* Regions that overlap compare equal. */
static int compare_regions(const void *left, const void *right)
{
	const struct region *a = left, *b = right;

	if (a->addr + a->size <= b->addr)
		return -1;
	return a->addr >= b->addr + b->size;
}

static struct region *any_in(struct dump *dump, u64 addr, u64 size)
{
	struct region key = { .addr = addr, .size = size };
	struct region **found = tfind(&key, &dump->regions, compare_regions);

	return found ? *found : NULL;
}

static struct region *starting_at(struct dump *dump, u64 addr)
{
	struct region *region = any_in(dump, addr, 1);

	return region && region->addr == addr ? region : NULL;
}

static void forget(struct dump *dump, struct region *region)
{
	tdelete(region, &dump->regions, compare_regions);
	free(region);
}

static int remember(struct dump *dump, struct region loaded)
{
	struct region *region;

	while ((region = any_in(dump, loaded.addr, loaded.size)))
		forget(dump, region);

	region = malloc(sizeof(*region));
	if (!region)
		return -ENOMEM;
	*region = loaded;
	if (tsearch(region, &dump->regions, compare_regions))
		return 0;
	free(region);
	return -ENOMEM;
}

int dump_load(struct dump *dump, const struct code *code)
{
	struct jitdump_origin origin = origin_now(dump, ++dump->last_index);
	struct batch batch;
	int ret;

	ret = put_extras(dump, &origin, code) ?: batch_begin(&batch);
	if (ret)
		return ret;
	jitdump_write_load(&batch.out, &origin, code);
	ret = batch_commit(&batch, dump);
	return ret   ?:
		       remember(dump,
				(struct region){ code->addr, code->size,
						 origin.index, origin.time });
}

int dump_move(struct dump *dump, u64 from, u64 to)
{
	struct region *region = starting_at(dump, from);
	struct jitdump_origin origin;
	struct region moved;
	struct batch batch;
	int ret;

	if (!region)
		return -ENOENT;
	moved = *region;
	moved.addr = to;
	if (to + moved.size < to)
		return -EINVAL;
	origin = origin_now(dump, region->index);

	ret = batch_begin(&batch);
	if (ret)
		return ret;
	jitdump_write_move(&batch.out, &origin, from, to, moved.size);
	ret = batch_commit(&batch, dump);
	if (ret)
		return ret;

	forget(dump, region);
	return remember(dump, moved);
}

/*
 * A jitdump has no unload record, so an unload goes to the extras file, but only if that file
 * already exists.
 */
int dump_unload(struct dump *dump, u64 addr)
{
	struct extras_record record = { { EXTRAS_UNLOAD, sizeof(record),
					  stamp(dump) } };
	struct region *region = starting_at(dump, addr);

	if (!region)
		return -ENOENT;
	record.load_time = region->time;
	record.load_index = region->index;
	forget(dump, region);
	if (dump->extras.fd < 0)
		return 0;
	return logfile_append(&dump->extras, &record, sizeof(record));
}
