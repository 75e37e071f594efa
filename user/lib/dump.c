// SPDX-License-Identifier: MIT

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <search.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/clock.h"
#include "jitdump/write.h"
#include "lib/dump.h"

struct dump {
	int fd;
	struct stat identity;
	u32 pid;
	off_t size; /* of the whole records in the file */
	u64 last_time;
	u64 last_index;
	void *marker;
	void *regions; /* a tsearch() tree; no two overlap */
	char path[PATH_MAX];
};

/* What a move record has to repeat of its load. */
struct region {
	u64 addr;
	u64 size;
	u64 index;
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

static int append(struct dump *dump, const char *data, size_t size)
{
	struct rlimit limit;
	size_t done = 0;

	/* Writing past the limit would raise SIGXFSZ in the program. */
	if (!getrlimit(RLIMIT_FSIZE, &limit) &&
	    (rlim_t)dump->size + size > limit.rlim_cur)
		return -EFBIG;

	while (done < size) {
		ssize_t n = pwrite(dump->fd, data + done, size - done,
				   dump->size + (off_t)done);
		int err = errno;

		if (n >= 0)
			done += n;
		else if (err != EINTR)
			return ftruncate(dump->fd, dump->size) ? -errno : -err;
	}
	dump->size += (off_t)size;
	return 0;
}

static int batch_commit(struct batch *batch, struct dump *dump)
{
	bool failed = ferror(batch->out.file);
	bool sound = jitdump_out_is_sound(&batch->out);
	int ret = sound ? -ENOMEM : -EMSGSIZE;

	if (!fclose(batch->out.file) && !failed && sound)
		ret = append(dump, batch->data, batch->size);
	free(batch->data);
	return ret;
}

/* Rises even if this thread has moved to a CPU whose clock is behind. */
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

static int create_in(struct dump *dump, const char *dir)
{
	if (snprintf(dump->path, sizeof(dump->path), "%s/jit-%u.dump", dir,
		     dump->pid) >= (int)sizeof(dump->path))
		return -ENAMETOOLONG;

	dump->fd =
		open(dump->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	return dump->fd < 0 ? -errno : 0;
}

/* Profilers insist on the name. If it is taken, use a new directory. */
static int create_file(struct dump *dump)
{
	const char *dir = secure_getenv("JITPROF_DUMP_DIR");
	char *unique;
	int ret;

	/* The profiler that named it may be gone, or be another user. */
	if (!dir || access(dir, W_OK | X_OK))
		dir = "/tmp";
	ret = create_in(dump, dir);
	if (ret != -EEXIST)
		return ret;

	if (asprintf(&unique, "%s/jitprof-XXXXXX", dir) < 0)
		return -ENOMEM;
	ret = mkdtemp(unique) ? create_in(dump, unique) : -errno;
	free(unique);
	return ret;
}

static int start_file(struct dump *dump)
{
	struct batch batch;
	int ret;

	if (fstat(dump->fd, &dump->identity))
		return -errno;
	ret = batch_begin(&batch);
	if (ret)
		return ret;
	jitdump_write_header(&batch.out, JITDUMP_MACHINE, dump->pid,
			     stamp(dump));
	ret = batch_commit(&batch, dump);
	if (ret)
		return ret;

	/* Profilers learn of the file from this; only PROT_EXEC is reported. */
	dump->marker =
		mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, dump->fd, 0);
	return dump->marker == MAP_FAILED ? -errno : 0;
}

int dump_create(struct dump **ret)
{
	struct dump *dump = calloc(1, sizeof(*dump));
	int err;

	if (!dump)
		return -ENOMEM;
	dump->pid = getpid();

	err = create_file(dump);
	if (err)
		goto free_dump;
	err = start_file(dump);
	if (err)
		goto remove_file;
	*ret = dump;
	return 0;

remove_file:
	unlink(dump->path);
	close(dump->fd);
free_dump:
	free(dump);
	return err;
}

/* Writes nothing, so a forked child may call it on its parent's dump. */
void dump_destroy(struct dump *dump)
{
	tdestroy(dump->regions, free);
	munmap(dump->marker, 1);
	if (dump_is_open(dump))
		close(dump->fd);
	free(dump);
}

/* The program may have closed our descriptor, and got its number back. */
bool dump_is_open(const struct dump *dump)
{
	struct stat st;

	return !fstat(dump->fd, &st) && st.st_dev == dump->identity.st_dev &&
	       st.st_ino == dump->identity.st_ino;
}

const char *dump_path(const struct dump *dump)
{
	return dump->path;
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

static int remember(struct dump *dump, u64 addr, u64 size, u64 index)
{
	struct region *region;

	while ((region = any_in(dump, addr, size)))
		forget(dump, region);

	region = malloc(sizeof(*region));
	if (!region)
		return -ENOMEM;
	*region = (struct region){ addr, size, index };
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

	ret = batch_begin(&batch);
	if (ret)
		return ret;
	jitdump_write_load(&batch.out, &origin, code);
	ret = batch_commit(&batch, dump);
	return ret ?: remember(dump, code->addr, code->size, origin.index);
}

int dump_move(struct dump *dump, u64 from, u64 to)
{
	struct region *region = starting_at(dump, from);
	struct jitdump_origin origin;
	struct batch batch;
	u64 size;
	int ret;

	if (!region)
		return -ENOENT;
	size = region->size;
	if (to + size < to)
		return -EINVAL;
	origin = origin_now(dump, region->index);

	ret = batch_begin(&batch);
	if (ret)
		return ret;
	jitdump_write_move(&batch.out, &origin, from, to, size);
	ret = batch_commit(&batch, dump);
	if (ret)
		return ret;

	forget(dump, region);
	return remember(dump, to, size, origin.index);
}

/* The format has no record for this. */
int dump_unload(struct dump *dump, u64 addr)
{
	struct region *region = starting_at(dump, addr);

	if (!region)
		return -ENOENT;
	forget(dump, region);
	return 0;
}
