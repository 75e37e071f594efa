// SPDX-License-Identifier: GPL-2.0-only
/*
 * Writes a perf.data that needs no 'perf inject'. Each sample is preceded by records of the threads
 * and mappings that perf lacks for it. They have the sample's time, and perf keeps records of equal
 * time in order.
 */

#include <errno.h>
#include <perf/event.h>
#include <unistd.h>

#include "base/error.h"
#include "base/outfile.h"
#include "output/output.h"
#include "output/perf/header.h"
#include "output/perf/kernel.h"
#include "output/perf/mapper.h"

/* perf sorts the records of each round, and holds them in memory until the round ends. */
#define SAMPLES_PER_ROUND 10000

#define PID_LIMIT (1U << 22)

struct writing {
	struct perf_stream stream;
	struct mapper *mapper;
	const struct profile *profile;
	/* Room for the addresses of one sample */
	struct sample_address *addresses;
	GHashTable *threads; /* the struct thread that perf has, by tid */
};

/* To perf, the tid 0 is the idle task. The virtual threads of a process get a tid that no thread can have. */
static u32 tid_of(const struct thread *thread)
{
	return thread->tid || !thread->pid ? thread->tid :
					     thread->pid + PID_LIMIT;
}

static void put_comm(struct perf_stream *stream, u32 pid, u32 tid,
		     const char *name)
{
	GString *out = perf_stream_begin(stream, PERF_RECORD_COMM, 0);

	perf_put_u32(out, pid);
	perf_put_u32(out, tid);
	perf_put_text(out, name);
	perf_stream_end_for(stream, pid, tid);
}

/*
 * perf identifies threads by tid alone, so a reused tid needs a fork. This kind of fork copies no
 * mappings.
 */
static void put_fork(struct perf_stream *stream, const struct thread *thread)
{
	GString *out = perf_stream_begin(stream, PERF_RECORD_FORK,
					 PERF_RECORD_MISC_FORK_EXEC);
	u32 parent = tid_of(thread) == thread->pid ? 0 : thread->pid;

	perf_put_u32(out, thread->pid);
	perf_put_u32(out, parent);
	perf_put_u32(out, tid_of(thread));
	perf_put_u32(out, parent);
	perf_put_u64(out, stream->time);
	perf_stream_end_for(stream, thread->pid, tid_of(thread));
}

static void introduce(struct writing *writing, const struct thread *thread)
{
	void *tid = GUINT_TO_POINTER(tid_of(thread));
	const struct thread *known = g_hash_table_lookup(writing->threads, tid);

	if (known == thread)
		return;
	if (known && known->pid != thread->pid) {
		put_fork(&writing->stream, thread);
		if (tid_of(thread) == thread->pid)
			mapper_forget(writing->mapper, thread->pid);
	}
	if (!known && !g_hash_table_contains(writing->threads,
					     GUINT_TO_POINTER(thread->pid)))
		put_comm(&writing->stream, thread->pid, thread->pid,
			 thread->process_name);
	put_comm(&writing->stream, thread->pid, tid_of(thread), thread->name);
	g_hash_table_insert(writing->threads, tid, (void *)thread);
}

/* Fills in the call chain of @sample, has perf map its addresses, and returns its length. */
static u32 chain_of(struct writing *writing, const struct sample *sample,
		    u64 *chain)
{
	const struct sample_address *addresses = writing->addresses;
	u32 depth = sample_addresses(sample, writing->addresses);
	const struct trace *trace = sample->trace;
	u32 count = 0;

	if (trace->state != STATE_RUNNING) {
		chain[count++] = PERF_CONTEXT_USER;
		chain[count++] = mapper_map_state(writing->mapper, trace);
	}

	for (u32 i = 0; i < depth; i++) {
		bool is_kernel = addresses[i].is_kernel;

		if (!i || is_kernel != addresses[i - 1].is_kernel)
			chain[count++] = is_kernel ? PERF_CONTEXT_KERNEL :
						     PERF_CONTEXT_USER;
		chain[count++] = addresses[i].ip;
	}
	mapper_map(writing->mapper, sample, addresses, depth);
	return count;
}

static void put_raw(GString *out, struct cursor raw)
{
	static const u8 zeros[8];
	u32 padded = ALIGN8(sizeof(padded) + raw.left) - sizeof(padded);

	perf_put_u32(out, padded);
	perf_put(out, raw.pos, raw.left);
	perf_put(out, zeros, padded - raw.left);
}

static void put_sample(struct writing *writing, const struct sample *sample)
{
	const struct trace *trace = sample->trace;
	u64 chain[SAMPLE_ADDRESSES_MAX + 4];
	GString *out;
	u32 count;

	writing->stream.time = sample->time;
	introduce(writing, trace->thread);
	count = chain_of(writing, sample, chain);

	out = perf_stream_begin(&writing->stream, PERF_RECORD_SAMPLE,
				count && *chain == PERF_CONTEXT_KERNEL ?
					PERF_RECORD_MISC_KERNEL :
					PERF_RECORD_MISC_USER);
	perf_put_u64(out, trace->event->id + 1);
	perf_put_u64(out, count > 1 ? chain[1] : 0);
	perf_put_u32(out, trace->thread->pid);
	perf_put_u32(out, tid_of(trace->thread));
	perf_put_u64(out, sample->time);
	perf_put_u32(out, sample->cpu);
	perf_put_u32(out, 0);
	perf_put_u64(out, sample->weight);
	perf_put_u64(out, count);
	perf_put(out, chain, count * sizeof(*chain));
	if (*trace->event->format)
		put_raw(out, sample_tracepoint_data(sample));
	perf_stream_end(&writing->stream);
}

static void put_records(struct writing *writing)
{
	const struct profile *profile = writing->profile;
	struct perf_stream *stream = &writing->stream;
	u64 count = 0;

	perf_map_kernel(stream, &profile->addresses->kernel);
	profile_for_each_sample(profile, sample) {
		put_sample(writing, sample);
		if (++count % SAMPLES_PER_ROUND)
			continue;
		perf_stream_begin(stream, PERF_RECORD_FINISHED_ROUND, 0);
		perf_stream_end(stream);
	}
	/*
	 * This record is written even for 0, because perf takes a file without records for broken.
	 */
	perf_put_u64(perf_stream_begin(stream, PERF_RECORD_LOST_SAMPLES, 0),
		     profile->samples_lost);
	perf_stream_end_for(stream, 0, 0);
}

static int write_files(struct outfile *out, const struct destination *to,
		       const char *final, const struct profile *profile)
{
	g_autoptr(GHashTable) threads = g_hash_table_new(NULL, NULL);
	g_autoptr(GString) record = g_string_new(NULL);
	g_autofree char *kallsyms = g_strconcat(to->prefix, "kallsyms", NULL);
	g_autofree struct sample_address *addresses =
		g_new(struct sample_address, SAMPLE_ADDRESSES_MAX);
	struct writing writing = { { out->stream, record },
				   .profile = profile,
				   .addresses = addresses,
				   .threads = threads };
	struct perf_file_header header;
	int ret;

	writing.mapper = mapper_create(profile, &writing.stream, final);
	perf_write_head(out->stream, profile, &header);
	put_records(&writing);
	header.data.size = writing.stream.size;
	perf_write_features(out->stream, profile, &header);
	if (!fflush(out->stream) &&
	    pwrite(out->fd, &header, sizeof(header), 0) < 0)
		out->error = errno;

	ret = out->error						  ? 0 :
	      mapper_write_images(writing.mapper, to->folder, to->prefix) ?:
			   perf_write_kallsyms(&profile->addresses->kernel,
					       to->folder, kallsyms);
	mapper_destroy(writing.mapper);
	return ret;
}

static int write_perf(const struct destination *to,
		      const struct profile *profile)
{
	g_autofree char *named = g_strconcat(to->final, "x", NULL);
	g_autofree char *absolute = g_canonicalize_filename(named, NULL);
	struct outfile out;

	if (!profile->addresses)
		return fail(
			"collapsed stacks have no addresses, which perf needs; choose another format");
	if (outfile_open_in(&out, to->folder, to->name))
		return -1;
	if (!out.draft.name) {
		failure_set(
			"%s is not a regular file, and perf's format has several files; name a regular file with -o",
			to->name);
		return outfile_abandon(&out);
	}

	/* Removes the "x", which kept g_canonicalize_filename() from dropping a trailing slash. */
	absolute[strlen(absolute) - 1] = '\0';
	return write_files(&out, to, absolute, profile) ?
		       outfile_abandon(&out) :
		       outfile_close(&out);
}

const struct output output_perf = {
	.name = "perf",
	.extensions = { ".data" },
	.recorded_as = "perf.data",
	.binary = true,
	.needs_addresses = true,
	.ignores_frames = true,
	.write_files = write_perf,
};
