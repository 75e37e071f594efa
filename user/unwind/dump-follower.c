// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <linux/jitprof.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/same-file.h"
#include "format/jitdump/quirks.h"
#include "unwind/dump-follower.h"

#define CHUNK_SIZE (1U << 16)
/* A record that is larger than this is taken for damage. */
#define UNREAD_MAX ((size_t)2 * JITPROF_CODE_MAX)

void dump_follower_init(struct dump_follower *follower,
			const struct dump_follower_ops *ops, void *context)
{
	*follower = (struct dump_follower){ ops, context, .fd = -1 };
}

void dump_follower_close(struct dump_follower *follower)
{
	if (dump_follower_is_open(follower))
		close(follower->fd);
	jitdump_stream_clear(&follower->dump);
	pairer_clear(&follower->pairer);
	dump_follower_init(follower, follower->ops, follower->context);
}

void dump_follower_open(struct dump_follower *follower, int fd,
			const struct view *view)
{
	struct stat old, new;

	/* A dump that tail_trim() has punched holes in cannot be read again. */
	if (!fstat(follower->fd, &old) && !fstat(fd, &new) &&
	    old.st_size > old.st_blocks * 512 && is_same_file(&old, &new))
		return;
	dump_follower_close(follower);
	follower->fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	follower->clock_offset = view->clock_offset;
	follower->pid = view->inner_pid;
	follower->born = view->born;
}

/* Forked workers may share a dump, and each has its own code at an address. */
static bool is_own(struct dump_follower *follower, u32 pid, u64 time)
{
	bool before_birth = time - follower->clock_offset < follower->born;

	if (!follower->author) {
		follower->author = pid;
		follower->is_heir = follower->pid && pid != follower->pid &&
				    before_birth;
	}
	return pid == follower->pid || (pid == follower->author &&
					(!follower->is_heir || before_birth));
}

static void report_code(struct dump_follower *follower, const struct code *code,
			u32 pid, u64 time, u64 moved_from)
{
	bool is_counter = follower->dump.header.flags &
			  JITDUMP_FLAG_CPU_COUNTER;

	if (is_own(follower, pid, time))
		follower->ops->code(follower->context, code,
				    is_counter ? 0 :
						 time - follower->clock_offset,
				    moved_from);
}

static void report_recall(const struct unwind_record *record, void *data)
{
	const struct dump_follower *follower = data;

	follower->ops->recall(follower->context, record->holder);
}

static void read_unwind(struct dump_follower *follower,
			struct jitdump_record record)
{
	struct unwind_record unwind = unwind_record_read(record);

	if (jitdump_has_frame_pointers(&follower->dump.header))
		return;
	follower->ops->table(follower->context, &unwind.table);
	pairer_add(&follower->pairer, &record, 0, 0);
}

static void read_load(struct dump_follower *follower,
		      struct jitdump_record record)
{
	struct jitdump_load load;
	struct load_clues clues;
	struct pairing own;
	struct code code;

	if (!jitdump_read_load(record, &load, &code))
		return;
	clues = (struct load_clues){ record.prefix.time, code.addr, code.size };
	own = pairer_take(&follower->pairer, &clues, report_recall, follower);
	if (own.unwind)
		code.unwind = own.unwind->table;
	report_code(follower, &code, load.pid, record.prefix.time, 0);
}

static void read_move(struct dump_follower *follower,
		      struct jitdump_record record)
{
	struct jitdump_move move;

	if (jitdump_take(&record, &move))
		report_code(follower,
			    &(struct code){ move.new_addr, move.code_size },
			    move.pid, record.prefix.time, move.old_addr);
}

/* Returns false if the dump is broken. */
static bool read_records(struct dump_follower *follower)
{
	struct jitdump_stream *dump = &follower->dump;
	struct jitdump_record record;
	enum jitdump_status status;

	while ((status = jitdump_stream_next(dump, &record)) == JITDUMP_WHOLE) {
		if (record.prefix.type == JITDUMP_UNWIND)
			read_unwind(follower, record);
		else if (record.prefix.type == JITDUMP_LOAD)
			read_load(follower, record);
		else if (record.prefix.type == JITDUMP_MOVE)
			read_move(follower, record);
	}
	return status != JITDUMP_BROKEN &&
	       jitdump_stream_unread(dump) <= UNREAD_MAX;
}

bool dump_follower_read(struct dump_follower *follower)
{
	u8 chunk[CHUNK_SIZE];
	bool grew = false;

	while (dump_follower_is_open(follower)) {
		ssize_t size = pread(follower->fd, chunk, sizeof(chunk),
				     follower->offset);

		if (size <= 0)
			break;
		grew = true;
		follower->offset += size;
		if (!jitdump_stream_add(&follower->dump, chunk, size) ||
		    !read_records(follower)) {
			dump_follower_close(follower);
			follower->ops->broken(follower->context);
		}
	}
	return grew;
}
