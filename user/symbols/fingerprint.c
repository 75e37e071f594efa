// SPDX-License-Identifier: GPL-2.0-only

#include <unistd.h>
#include <zlib.h>

#include "base/clock.h"
#include "process/timens.h"
#include "symbols/elf-file.h"
#include "symbols/fingerprint.h"

/* Sampling goes on during a checksum, so the checksum must finish before a ring buffer fills. */
#define CHECKSUMMED_MAX (32 << 20)

u32 file_checksum(int fd, off_t size)
{
	u8 chunk[1 << 16];
	u32 sum = 0;
	ssize_t got;

	for (off_t at = 0;
	     at < size && (got = pread(fd, chunk, sizeof(chunk), at)) > 0;
	     at += got)
		sum = crc32(sum, chunk, got);
	return sum;
}

/* Deleting a file sets its ctime too, so a deleted file is judged by when it was last written. */
static u64 change_time_of(const struct stat *status)
{
	const struct timespec *change = status->st_nlink ? &status->st_ctim :
							   &status->st_mtim;
	u64 now = kernel_time_ns();
	u64 age = clock_ns(CLOCK_REALTIME) - timespec_ns(change);

	/* A time in the future, from another machine's clock, wraps around to a great age. */
	return age < now ? now - age : 0;
}

void fingerprint_take(struct fingerprint *fingerprint, int fd)
{
	*fingerprint = (struct fingerprint){ 0 };
	if (fd < 0 || fstat(fd, &fingerprint->status))
		return;

	fingerprint->change_time = change_time_of(&fingerprint->status);
	elf_build_id(fd, &fingerprint->build_id);
	fingerprint->has_checksum = !fingerprint->build_id.size &&
				    fingerprint->status.st_size <=
					    CHECKSUMMED_MAX;
	if (fingerprint->has_checksum)
		fingerprint->checksum =
			file_checksum(fd, fingerprint->status.st_size);
}

static bool same_contents(const struct fingerprint *a,
			  const struct fingerprint *b)
{
	if (a->status.st_size != b->status.st_size)
		return false;
	if (a->build_id.size)
		return !memcmp(&a->build_id, &b->build_id, sizeof(a->build_id));
	if (a->has_checksum)
		return b->has_checksum && a->checksum == b->checksum;
	return !memcmp(&a->status.st_mtim, &b->status.st_mtim,
		       sizeof(a->status.st_mtim));
}

bool fingerprint_matches_anew(struct fingerprint *fingerprint, int fd)
{
	struct fingerprint now;

	fingerprint_take(&now, fd);
	if (fd < 0 || !same_contents(fingerprint, &now))
		return false;
	*fingerprint = now;
	return true;
}

/*
 * Every write changes the file's ctime, which no program can set back. But touch, chmod and
 * rename also change the ctime, and leave the contents alone.
 */
bool fingerprint_matches(struct fingerprint *fingerprint, int fd)
{
	const struct timespec *then = &fingerprint->status.st_ctim;
	struct stat now;

	if (fd < 0 || fstat(fd, &now))
		return false;
	return !memcmp(&now.st_ctim, then, sizeof(*then)) ||
	       fingerprint_matches_anew(fingerprint, fd);
}
