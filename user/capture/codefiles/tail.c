// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <unistd.h>

#include "capture/codefiles/tail.h"
#include "process/timens.h"
#include "protocol/spool.h"

#define CHUNK_SIZE (1U << 18)
/*
 * A multiple of any file system's block size. Trimming spares the first unit, which has the header,
 * and the last unit, which has the bytes of @ending.
 */
#define TRIM_UNIT (1 << 16)
#define NO_ID (~0U)

/* Takes over @fd. */
struct tail *tail_create(int fd, enum journal_format format)
{
	struct tail *tail = g_new(struct tail, 1);

	*tail = (struct tail){
		.fd = fd,
		.format = format,
		.users = g_array_new(FALSE, FALSE, sizeof(struct tail_user)),
		.heirs = g_hash_table_new(NULL, NULL),
		.id = NO_ID,
	};
	return tail;
}

void tail_destroy(struct tail *tail)
{
	close(tail->fd);
	g_free(tail->path);
	g_array_unref(tail->users);
	g_hash_table_unref(tail->heirs);
	g_free(tail);
}

/*
 * A perf map gets a user for each process that has had the pid. A jitdump's own timestamps tell
 * such processes apart.
 */
void tail_add_user(struct tail *tail, struct tail_user user)
{
	for (guint i = 0; i < tail->users->len; i++) {
		const struct tail_user *known =
			&g_array_index(tail->users, struct tail_user, i);

		if (known->pid == user.pid &&
		    (known->time == user.time ||
		     tail->format != JOURNAL_PERF_MAP))
			return;
	}
	g_array_append_val(tail->users, user);
}

static off_t mark_size(const struct tail *tail)
{
	return MIN(tail->copied, TAIL_MARK_SIZE);
}

static void read_marks(struct tail *tail)
{
	off_t size = mark_size(tail);

	(void)!pread(tail->fd, tail->beginning, size, 0);
	(void)!pread(tail->fd, tail->ending, size, tail->copied - size);
}

static bool still_has(const struct tail *tail, const u8 *mark, off_t offset)
{
	off_t size = mark_size(tail);
	u8 bytes[TAIL_MARK_SIZE];

	return pread(tail->fd, bytes, size, offset) == size &&
	       !memcmp(bytes, mark, size);
}

/*
 * After an exec, or when a tool lists the code afresh, the same file is written over. A program
 * that repeats its work may end its new dump with the same bytes as the old dump, but the header
 * has another time.
 */
static bool has_begun_again(const struct tail *tail)
{
	return !still_has(tail, tail->beginning, 0) ||
	       !still_has(tail, tail->ending, tail->copied - mark_size(tail));
}

static void append(const struct tail *tail, struct journal_file *chunk,
		   guint user_number, size_t size,
		   struct journal_writer *journal)
{
	const struct tail_user *user =
		&g_array_index(tail->users, struct tail_user, user_number);

	*chunk = (struct journal_file){
		.record = { JOURNAL_FILE, sizeof(*chunk) + ALIGN8(size),
			    user->time },
		.pid = user->pid,
		.file = tail->id,
		.size = size,
		.format = tail->format,
		.since = tail->last_look,
	};
	memset(chunk->bytes + size, 0, ALIGN8(size) - size);
	journal_append(journal, &chunk->record);
}

/* The runtime's later records are thrown away, so its addresses may keep the names of older code. */
static void tell_if_abandoned(struct tail *tail, struct journal_writer *journal,
			      u64 now)
{
	struct stat st;

	if (tail->is_abandoned || fstat(tail->fd, &st) ||
	    !file_is_abandoned(&st))
		return;

	tail->is_abandoned = true;
	journal_remark(
		journal, now,
		"process %u was started by another jitprof-read, whose recording has ended and has emptied the file that names the process's code, so code may be UNNAMED or MISNAMED; record only once, or for as long as the process runs",
		g_array_index(tail->users, struct tail_user, 0).pid);
}

/* Copies what is new. @ids counts the files that have had bytes so far. */
void tail_copy(struct tail *tail, struct journal_writer *journal, u32 *ids)
{
	static u64 room[(sizeof(struct journal_file) + CHUNK_SIZE) / 8];
	struct journal_file *chunk = (void *)room;
	u64 now = kernel_time_ns();
	ssize_t size;
	off_t copied;

	tell_if_abandoned(tail, journal, now);
	if (has_begun_again(tail)) {
		tail->id = NO_ID;
		tail->copied = 0;
		tail->spent = 0;
		tail->users_told = 0;
	}
	copied = tail->copied;
	do {
		size = pread(tail->fd, chunk->bytes, CHUNK_SIZE, tail->copied);
		if (size <= 0)
			break;
		if (tail->id == NO_ID)
			tail->id = (*ids)++;
		append(tail, chunk, 0, size, journal);
		tail->users_told = MAX(tail->users_told, 1);
		tail->copied += size;
		read_marks(tail);
	} while (size == CHUNK_SIZE);
	if (tail->format == JOURNAL_PERF_MAP && tail->copied > copied)
		journal_append(journal, &(struct jitprof_record){
						JOURNAL_COPIED,
						sizeof(struct jitprof_record),
						kernel_time_ns() });

	while (tail->id != NO_ID && tail->users_told < tail->users->len)
		append(tail, chunk, tail->users_told++, 0, journal);
	tail->last_look = now;
}

/*
 * Frees the disk space of the bytes that had been copied by the previous call. Those bytes then
 * read as zeros.
 */
void tail_trim(struct tail *tail)
{
	g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", tail->fd);
	off_t size = (tail->spent / TRIM_UNIT - 2) * TRIM_UNIT;
	int fd = size > 0 ? open(link, O_WRONLY | O_NONBLOCK | O_CLOEXEC) : -1;

	tail->spent = tail->copied;
	if (fd < 0)
		return;
	fallocate(fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, TRIM_UNIT,
		  size);
	close(fd);
}

/*
 * Returns the file's whole contents, and counts them as copied. Returns NULL if the file is empty
 * or copying has begun.
 */
GBytes *tail_map(struct tail *tail, u32 *ids)
{
	g_autoptr(GMappedFile) file =
		tail->id == NO_ID ?
			g_mapped_file_new_from_fd(tail->fd, FALSE, NULL) :
			NULL;

	if (!file || !g_mapped_file_get_length(file))
		return NULL;
	tail->id = (*ids)++;
	tail->copied = (off_t)g_mapped_file_get_length(file);
	read_marks(tail);
	return g_mapped_file_get_bytes(file);
}
