/* SPDX-License-Identifier: ((GPL-2.0-only WITH Linux-syscall-note) OR MIT) */
/*
 * jitprof: samples and JIT code events on one globally ordered clock.
 *
 * /dev/jitprof makes two kinds of descriptor, both close-on-exec. Through a
 * code descriptor, a process says what its generated code is. Through a
 * session descriptor, a profiler takes samples and hears of all such code.
 *
 * Time
 * ----
 * Every time here is a stamp: nanoseconds on the base of the initial time
 * namespace's CLOCK_MONOTONIC. While a session is open, if a sample or a code
 * event A was complete before B began, on any CPUs, A's stamp is smaller. Only
 * events that overlap can tie. Where CPUs disagree on the time, a stamp is
 * raised ("clamped") to keep that order, so it is off by at most their skew.
 *
 * Requests
 * --------
 * A request begins with its size, as the caller compiled it, and flags. New
 * fields go last, and zero keeps the old meaning. The size in the ioctl number
 * is that of the common head, so the number never changes. The layouts are the
 * same for 32-bit and 64-bit callers.
 *
 * A request must be writable. Before it acts, the module lowers the size to
 * what it knows, which tells the caller which results it will get. Any request
 * can fail with
 *
 *   EINVAL  a size below the first version's, an unknown flag, a bad value
 *   E2BIG   a non-zero byte past the fields that this module knows, or a size
 *           above a page
 *   EFAULT  a bad pointer
 *   ENOMEM  no memory
 */
#ifndef _UAPI_LINUX_JITPROF_H
#define _UAPI_LINUX_JITPROF_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define JITPROF_DEVICE "/dev/jitprof"

struct jitprof_request {
	__u32 size;
	__u32 flags;
};

#define JITPROF_IOC(nr) _IOWR(0xB9, nr, struct jitprof_request)

/*
 * Code descriptors
 * ================
 * JITPROF_IOC_CODE_OPEN, on the device, takes a bare struct jitprof_request
 * and returns a code descriptor. It needs no privilege. The descriptor is bound
 * to the caller's process and address space: from any other, such as a forked
 * child's, its ioctls fail with EPERM. Its last close unloads all its regions.
 *
 * Regions lie below the top of user space. Those of one descriptor never
 * overlap; where those of two do, the one placed later counts.
 *
 * Each user has limits, which are module parameters. The ids of a user namespace
 * count for whoever made it, unless that was root. Past them, requests fail with
 *
 *   ENOSPC  user_regions: regions and code descriptors
 *   EDQUOT  user_code_mb: the memory that those hold
 *   ENOBUFS all_code_mb: that memory, of all users together
 *   EAGAIN  user_rate: opens, loads and moves in one second, and the KiB of
 *           code, names and notes in them
 *
 * Every load, move and unload is also a tracepoint of the system jitprof, whose
 * field "stamp" is the event's stamp. Opening the first session begins the order
 * anew, so under skew stamps can step back there.
 */
#define JITPROF_IOC_CODE_OPEN JITPROF_IOC(0x40)

#define JITPROF_NAME_MAX (1U << 16)
#define JITPROF_CODE_MAX (1U << 26)
#define JITPROF_NOTES_MAX (1U << 24)

/* Do not keep a copy of the code's bytes. */
#define JITPROF_LOAD_NO_BYTES (1U << 0)

/**
 * struct jitprof_load - announce code, before any thread can run it
 * @size: size of this structure
 * @flags: JITPROF_LOAD_*
 * @addr: address of the code
 * @bytes: where to copy the code from, or 0 for @addr
 * @name: address of the name, which needs no NUL
 * @notes: address of a run of struct jitprof_note
 * @code_size: 1 to JITPROF_CODE_MAX
 * @name_size: 1 to JITPROF_NAME_MAX
 * @notes_size: 0 to JITPROF_NOTES_MAX
 * @reserved: zero
 * @time: out: the load's stamp
 *
 * Regions of the same descriptor that the new one overlaps are unloaded first.
 * The memory is charged to the caller's cgroup; an unread snapshot can keep it
 * so after an unload. Fails with ENAMETOOLONG or EMSGSIZE past one of the
 * maximum sizes. A load that a parameter or a lack of memory refuses still
 * unloads what it overlaps; any other that fails changes nothing.
 */
struct jitprof_load {
	__u32 size;
	__u32 flags;
	__aligned_u64 addr;
	__aligned_u64 bytes;
	__aligned_u64 name;
	__aligned_u64 notes;
	__u32 code_size;
	__u32 name_size;
	__u32 notes_size;
	__u32 reserved;
	__aligned_u64 time;
};

#define JITPROF_IOC_LOAD JITPROF_IOC(0x41)

/**
 * struct jitprof_move - announce that code has a new address
 * @size: size of this structure
 * @flags: zero
 * @from: where the region starts now; ENOENT if none does
 * @to: its new start; other regions in the way are unloaded
 * @time: out: the move's stamp
 *
 * A move that fails with EAGAIN unloads the region, and those in its way.
 */
struct jitprof_move {
	__u32 size;
	__u32 flags;
	__aligned_u64 from;
	__aligned_u64 to;
	__aligned_u64 time;
};

#define JITPROF_IOC_MOVE JITPROF_IOC(0x42)

/**
 * struct jitprof_unload - announce that no thread will run some code again
 * @size: size of this structure
 * @flags: zero
 * @addr: where the region starts; ENOENT if none does
 * @time: out: the unload's stamp
 */
struct jitprof_unload {
	__u32 size;
	__u32 flags;
	__aligned_u64 addr;
	__aligned_u64 time;
};

#define JITPROF_IOC_UNLOAD JITPROF_IOC(0x43)

/*
 * Notes describe a region further. The module copies them without looking, so
 * a reader must check them, and skips the types that it does not know. Offsets
 * count from the region's start, and so follow a move.
 */
enum jitprof_note_type {
	JITPROF_NOTE_LINES = 1,
	JITPROF_NOTE_UNWIND = 2,
	JITPROF_NOTE_JITDUMP = 3,
	JITPROF_NOTE_TREE = 4,
	JITPROF_NOTE_TRAITS = 5,
	JITPROF_NOTE_COLUMNS = 6,
};

struct jitprof_note {
	__u32 type;
	__u32 size; /* with this head; the next note starts 8-aligned */
};

/* From @offset up to the next entry's, code belongs to @line; 0 is no line. */
struct jitprof_line_entry {
	__u32 offset;
	__u32 line;
	__u32 column;
	__u32 file; /* a NUL-terminated name, this far into the note */
};

/* Entries by rising offset, then the names of their files. */
struct jitprof_lines_note {
	struct jitprof_note note;
	__u32 count;
	__u32 reserved;
	struct jitprof_line_entry entries[];
};

/* What a jitdump's unwinding record holds: .eh_frame, then .eh_frame_hdr. */
struct jitprof_unwind_note {
	struct jitprof_note note;
	__u32 eh_frame_hdr_size;
	__u32 mapped_size;
	__u8 data[];
};

/*
 * The process also wrote this load to a jitdump, with that timestamp and code
 * index. As in that file, the code lasts until other code covers it.
 */
struct jitprof_jitdump_note {
	struct jitprof_note note;
	__aligned_u64 time;
	__aligned_u64 index;
};

/*
 * What was inlined where. @words has four for each frame, two for each range and
 * two for each function, in that order, with the fields of libjitprof's struct
 * jitprof_frame, _range and _function. A name is given by how far into the note
 * it lies, and the names come last, each with its NUL.
 */
struct jitprof_tree_note {
	struct jitprof_note note;
	__u32 nr_frames;
	__u32 nr_ranges;
	__u32 nr_functions;
	__u32 words[];
};

/* A column for each frame of the tree, whose note comes first. 0 is no column. */
struct jitprof_columns_note {
	struct jitprof_note note;
	__u32 columns[];
};

/* libjitprof's JITPROF_CODE_* flags, and a tier's name with its NUL. */
struct jitprof_traits_note {
	struct jitprof_note note;
	__u32 flags;
	char tier[];
};

/*
 * Sessions
 * ========
 * Opening one, and starting a counter in it, takes CAP_SYS_ADMIN in the initial
 * user namespace, or CAP_PERFMON if the module parameter allow_perfmon is set.
 * Without that, or under confidentiality lockdown, they fail with EPERM. A
 * session sees the registered code of every process in its opener's pid
 * namespace, and all its ids are that namespace's; tasks outside it have id 0.
 *
 * poll() reports EPOLLIN when a ring or the code queue is a quarter full, or
 * the queue holds a snapshot or has just dropped events. Readers are expected
 * to come by on a timer as well.
 */
#define JITPROF_SESSIONS_MAX 64
#define JITPROF_RING_MAX (1U << 28)
#define JITPROF_QUEUE_MAX (1U << 30)
#define JITPROF_FRAMES_MAX 4096

/**
 * struct jitprof_session_open - on the device: returns a session descriptor
 * @size: size of this structure
 * @flags: zero
 * @ring_size: bytes per CPU: a power of two from a page to JITPROF_RING_MAX
 * @queue_size: bytes of unread code events to keep, 1 to JITPROF_QUEUE_MAX
 * @max_frames: addresses per sample, 1 to JITPROF_FRAMES_MAX
 * @nr_cpus: out: every CPU's number is below this
 *
 * Fails with EFBIG for a size above its maximum, and with EUSERS if the machine
 * has JITPROF_SESSIONS_MAX sessions.
 */
struct jitprof_session_open {
	__u32 size;
	__u32 flags;
	__u32 ring_size;
	__u32 queue_size;
	__u32 max_frames;
	__u32 nr_cpus;
};

#define JITPROF_IOC_SESSION_OPEN JITPROF_IOC(0x50)

/* Sample the CPU numbered @target, and not a thread. Clocks skip its idling. */
#define JITPROF_COUNTER_CPU (1U << 0)
/* Begin when the thread next calls execve(), and not at once. */
#define JITPROF_COUNTER_ON_EXEC (1U << 1)
/* With JITPROF_COUNTER_CPU: only tasks in @cgroup or below it. */
#define JITPROF_COUNTER_CGROUP (1U << 2)

#define JITPROF_PERIOD_MIN_NS 50000
#define JITPROF_PERIOD_MIN_HARDWARE 1000
#define JITPROF_STACK_MAX (1U << 20)

/**
 * struct jitprof_counter - start sampling
 * @size: size of this structure
 * @flags: JITPROF_COUNTER_*
 * @target: a thread's id; its future threads and children are sampled too
 * @tag: any value; comes back in this counter's samples
 * @type: PERF_TYPE_SOFTWARE, _HARDWARE, _HW_CACHE or _TRACEPOINT
 * @cgroup: with JITPROF_COUNTER_CGROUP, a descriptor of a cgroup2 directory;
 *	otherwise zero
 * @config: as perf has it for that type; no dummy or BPF event, and no PMU
 * @period: occurrences between samples; for a clock, nanoseconds
 * @stack_size: the most of a user's stack to copy into a sample, or 0 for none;
 *	a multiple of 8 up to JITPROF_STACK_MAX and a quarter of a ring
 * @reserved: zero
 *
 * Fails with EOPNOTSUPP for other events; ERANGE for a period of 0 or above
 * 2^63 - 1, a clock's below JITPROF_PERIOD_MIN_NS or a hardware event's below
 * JITPROF_PERIOD_MIN_HARDWARE; EINVAL for a @cgroup without its two flags, and
 * EBADF for a bad one; ESRCH without such a thread; and ENODEV if the CPU is
 * not online. perf's own errors are passed on: ENOENT for an event that the
 * machine lacks, and EINVAL or EPERM for a tracepoint that is unknown or cannot
 * be sampled safely. As in perf, a set-id exec ends the sampling of a task, and
 * going offline that of a CPU.
 *
 * Hardware events count on the first PMU only, which on a hybrid processor is
 * that of the large cores, and take turns if there are too few counters.
 * Neither gap is reported.
 */
struct jitprof_counter {
	__u32 size;
	__u32 flags;
	__u32 target;
	__u32 tag;
	__u32 type;
	__s32 cgroup;
	__aligned_u64 config;
	__aligned_u64 period;
	__u32 stack_size;
	__u32 reserved;
};

#define JITPROF_IOC_COUNTER JITPROF_IOC(0x51)

/* Ends all the session's counters. Takes a bare struct jitprof_request. */
#define JITPROF_IOC_STOP JITPROF_IOC(0x52)

/*
 * Queues a JITPROF_RECORD_PRESENT for every region, whatever the queue's size.
 * Takes a bare struct jitprof_request. EBUSY while records of an earlier
 * snapshot are unread. Other events may come between its records, each of which
 * is true by itself; the snapshot is complete only if the call succeeds. It may
 * leave out regions that are loaded or moved meanwhile, which have their events.
 */
#define JITPROF_IOC_SNAPSHOT JITPROF_IOC(0x53)

/**
 * struct jitprof_watermark - learn how far the streams are complete
 * @size: size of this structure
 * @flags: zero
 * @time: out: every record with a smaller stamp is readable now
 *
 * Each ring and the code queue are sorted. To merge them, take a watermark,
 * read them all to their ends, and pass on the records stamped before @time.
 */
struct jitprof_watermark {
	__u32 size;
	__u32 flags;
	__aligned_u64 time;
};

#define JITPROF_IOC_WATERMARK JITPROF_IOC(0x54)

/**
 * struct jitprof_stats - a session's totals
 * @size: size of this structure
 * @flags: zero
 * @samples_taken: out: samples put in the rings, plus @samples_lost
 * @samples_lost: out: samples dropped, whether or not a ring has said so yet
 * @code_lost: out: code events dropped
 * @clamps: out: stamps that were raised, and
 * @largest_clamp: out: the most that one was raised, in nanoseconds; both for
 *	the whole machine, since it last had no session
 * @refusals: out: any process's requests that the module's parameters have
 *	refused during the session
 *
 * The sample counts are exact after JITPROF_IOC_STOP.
 */
struct jitprof_stats {
	__u32 size;
	__u32 flags;
	__aligned_u64 samples_taken;
	__aligned_u64 samples_lost;
	__aligned_u64 code_lost;
	__aligned_u64 clamps;
	__aligned_u64 largest_clamp;
	__aligned_u64 refusals;
};

#define JITPROF_IOC_STATS JITPROF_IOC(0x55)

/**
 * struct jitprof_probe - compare another CPU's clock with the caller's
 * @size: size of this structure
 * @flags: zero
 * @cpu: the CPU to interrupt; ENXIO if it is not online
 * @reserved: zero
 * @before: out: the time on the caller's CPU, then
 * @remote: out: on @cpu, then
 * @after: out: on the caller's CPU again
 * @elapsed: out: how long all that took, by the scheduler's clock
 *
 * The times are the readings that stamps are made from, without the floor.
 * Waking a CPU that is ahead can pull the caller's time forward, and then
 * @elapsed is much less than @after - @before.
 */
struct jitprof_probe {
	__u32 size;
	__u32 flags;
	__u32 cpu;
	__u32 reserved;
	__aligned_u64 before;
	__aligned_u64 remote;
	__aligned_u64 after;
	__aligned_u64 elapsed;
};

#define JITPROF_IOC_PROBE JITPROF_IOC(0x56)

/*
 * Records
 * =======
 * Later versions may add types, flags, meanings for reserved fields, and bytes
 * after those described here. A reader ignores what it does not know.
 */
enum jitprof_record_type {
	/* In the rings */
	JITPROF_RECORD_SAMPLE = 1,
	JITPROF_RECORD_SAMPLES_LOST = 2,
	/* In the code queue */
	JITPROF_RECORD_LOAD = 3,
	JITPROF_RECORD_MOVE = 4,
	JITPROF_RECORD_UNLOAD = 5,
	JITPROF_RECORD_PRESENT = 6,
	JITPROF_RECORD_CODE_LOST = 7,
};

struct jitprof_record {
	__u32 type;
	__u32 size; /* with this head and padding: a multiple of 8 */
	__aligned_u64 time;
};

/* The stack has more than max_frames frames. */
#define JITPROF_SAMPLE_TRUNCATED (1U << 0)
/* Sampling takes too long: the kernel pauses this counter until a tick. */
#define JITPROF_SAMPLE_THROTTLED (1U << 1)
/* A struct jitprof_raw follows the last of @ips. */
#define JITPROF_SAMPLE_RAW (1U << 2)
/* The task has set its state to uninterruptible, and nobody has woken it yet. */
#define JITPROF_SAMPLE_UNINTERRUPTIBLE (1U << 3)
/* A struct jitprof_stack comes last. Only 64-bit user code has one. */
#define JITPROF_SAMPLE_STACK (1U << 4)
/*
 * On arm64: the second of the kernel's or the user's addresses is the link
 * register. It is a frame only if it lies in another function than the first,
 * and differs from the third.
 */
#define JITPROF_SAMPLE_KERNEL_LINK (1U << 5)
#define JITPROF_SAMPLE_USER_LINK (1U << 6)

/* The most that perf gives: 8 KiB, and padding. */
#define JITPROF_RAW_MAX 8196U

/*
 * A tracepoint's fields, laid out as its format file in tracefs says. As in
 * perf, @size includes padding, and holes may have bytes of earlier events.
 */
struct jitprof_raw {
	__u32 size;
	__u8 data[];
};

#if defined(__aarch64__) || defined(__arm__)
/* By DWARF's numbers: x0 to x30, sp, pc. Return addresses may be signed. */
#define JITPROF_STACK_REGS 33
#else
/* By DWARF's numbers: rax, rdx, rcx, rbx, rsi, rdi, rbp, rsp, r8 to r15, rip. */
#define JITPROF_STACK_REGS 17
#endif
#define JITPROF_STACK_PART (1U << 15)

/*
 * The user's registers, and @size bytes from the stack pointer up.
 *
 * A stack is taken to end where its process began or at the thread pointer,
 * since that is where the C libraries put it. If neither is within stack_size,
 * at most JITPROF_STACK_PART bytes are copied, up to a page that is not resident.
 * Otherwise such a page reads as zeros. The copy is made with interrupts off and
 * the target sets its size, so keep stack_size in proportion to the period.
 */
struct jitprof_stack {
	__u32 size; /* a multiple of 8 */
	__u32 reserved;
	__aligned_u64 regs[JITPROF_STACK_REGS];
	__u8 data[];
};

/*
 * @ips holds the kernel's frames, then the user's, each innermost first: the
 * interrupted address, then return addresses. An event that the kernel calls
 * interrupts nothing, so there the first is a return address too. User frames
 * follow the frame pointer for as long as it leads up the stack through resident
 * memory. On arm64 no address is signed, and 32-bit code has only its first.
 * A return address that a uretprobe has replaced is restored here, but not in a
 * struct jitprof_stack. An NMI that interrupts the kernel's entry or exit code
 * may have neither user frames nor a struct jitprof_stack.
 * @period is the counter's or, for a tracepoint and where that is 1, the amount
 * that the event has added since the last sample.
 */
struct jitprof_sample_record {
	struct jitprof_record record;
	__u32 pid;
	__u32 tid;
	__u32 cpu;
	__u32 tag;
	__aligned_u64 period;
	__u32 flags;
	__u16 nr_kernel;
	__u16 nr_user;
	__aligned_u64 ips[];
};

/*
 * In a ring: @count samples were dropped before the next one. In the queue:
 * @count code events were, the first of them at this record's time. From then
 * on no region of process @pid, or of any process if that is 0, is known to be
 * in place, until a snapshot shows that it was.
 */
struct jitprof_lost_record {
	struct jitprof_record record;
	__aligned_u64 count;
	__u32 pid;
	__u32 reserved;
};

/*
 * A region has been at @addr since @since; a MOVE gives the new address. Notes,
 * name and bytes follow, in that order, except in an UNLOAD. @id is never used
 * again while the module is loaded. @tid is the caller's, or @pid where there
 * is no caller.
 *
 * Every region gets an UNLOAD, also when it is evicted or its descriptor is
 * closed. But its process's exit or exec ends it at once, even if a child holds
 * the descriptor and so delays that record.
 */
struct jitprof_code_record {
	struct jitprof_record record;
	__u32 pid;
	__u32 tid;
	__aligned_u64 id;
	__aligned_u64 addr;
	__aligned_u64 since;
	__u32 code_size;
	__u32 notes_size;
	__u32 name_size;
	__u32 bytes_size; /* @code_size, or 0 */
	__u32 flags; /* none yet */
	__u32 reserved;
	__u8 data[];
};

/*
 * The code queue
 * --------------
 * read() on a session returns whole records and never waits: EAGAIN if there
 * are none, EMSGSIZE if the next one does not fit. It may return fewer than
 * there are. A full queue drops events; the process that registers code neither
 * waits nor hears of it. To the user who has filled most of it, a queue is full
 * at three quarters.
 *
 * The rings
 * ---------
 * CPU n's ring is at offset n * (2 * page size + ring_size) of the session:
 *
 *   one page    struct jitprof_ring_cursor; all that may be mapped writable
 *   one page    struct jitprof_ring_status
 *   ring_size   records, which may wrap around the end
 *
 * Mappings must be MAP_SHARED and stay within one CPU's ring. For a CPU that
 * was not present when the session was opened, mmap() fails with ENODEV.
 *
 * @head and @tail count bytes and never wrap. The reader loads @head with
 * acquire order (RING-1), reads the records from @tail to there, and stores
 * @tail with release order (RING-2). A ring with no room drops samples. A
 * wrong @tail spoils nothing but that ring's records.
 */
struct jitprof_ring_cursor {
	__aligned_u64 tail;
};

struct jitprof_ring_status {
	__aligned_u64 head;
};

#endif /* _UAPI_LINUX_JITPROF_H */
