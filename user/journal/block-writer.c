// SPDX-License-Identifier: GPL-2.0-only

#include <zlib.h>
#include <zstd.h>

#include "journal/block-writer.h"
#include "journal/parity.h"
#include "journal/record.h"
#include "journal/sample-packer.h"

/* A block ends once it has this many bytes to compress. */
#define UNPACKED_SIZE (1U << 18)
#define CHECKPOINT_SAMPLES (1U << 16)
#define COMPRESSION_LEVEL 3

/* The records or the samples that are not yet in a block. */
struct stream {
	ZSTD_CCtx *compressor;
	GString *unpacked;
	struct journal_block *head;
};

struct block_writer {
	GString *out;
	u64 offset; /* in the file, of the end of @out */
	struct stream records;
	struct stream samples;
	/* How many are in blocks */
	u64 nr_records;
	u64 nr_samples;

	struct sample_packer *packer; /* NULL if a checkpoint is due */
	u32 packed; /* samples since the checkpoint */
	/* The groups of pages whose parity has not been written. The last may still be growing. */
	GQueue groups;
};

u32 block_checksum(const struct journal_block *block)
{
	return crc32_z(0, (const u8 *)&block->kind,
		       block->size - offsetof(struct journal_block, kind));
}

/* Takes the last @size bytes of the output as final. */
static void commit(struct block_writer *writer, size_t size)
{
	const u8 *end = (const u8 *)writer->out->str + writer->out->len;

	while (size) {
		struct journal_parity *group;
		size_t taken;

		if (!(writer->offset % PARITY_GROUP_SIZE)) {
			group = g_new0(struct journal_parity, 1);
			group->start = writer->offset;
			g_queue_push_tail(&writer->groups, group);
		}
		taken = parity_add(g_queue_peek_tail(&writer->groups),
				   end - size, size);
		writer->offset += taken;
		size -= taken;
	}
}

/* Makes room for a header, and returns its place in the output. The payload is appended next. */
static size_t begin_block(struct block_writer *writer)
{
	size_t at = writer->out->len;

	g_string_set_size(writer->out, at + sizeof(struct journal_block));
	return at;
}

/* Pads the block at @at to at least @least bytes, and fills in its header. Returns its size. */
static size_t end_block(struct block_writer *writer, size_t at,
			struct journal_block head, size_t least)
{
	GString *out = writer->out;
	size_t used = out->len - at;
	struct journal_block *block;

	head.magic = JOURNAL_BLOCK_MAGIC;
	head.size = ALIGN8(MAX(used, least));
	head.payload_size = used - sizeof(head);
	head.offset = writer->offset;
	head.records_before = writer->nr_records;
	head.samples_before = writer->nr_samples;

	g_string_set_size(out, at + head.size);
	memset(out->str + at + used, 0, head.size - used);
	block = (void *)(out->str + at);
	*block = head;
	block->checksum = block_checksum(block);
	return head.size;
}

static size_t put_parity(struct block_writer *writer)
{
	g_autofree struct journal_parity *group =
		g_queue_pop_head(&writer->groups);
	size_t at = begin_block(writer);

	g_string_append_len(writer->out, (char *)group, sizeof(*group));
	return end_block(writer, at,
			 (struct journal_block){ .kind = JOURNAL_BLOCK_PARITY },
			 0);
}

static bool is_parity_due(struct block_writer *writer)
{
	const struct journal_parity *oldest =
		g_queue_peek_head(&writer->groups);

	return writer->offset >=
	       oldest->start + PARITY_GROUP_SIZE + JOURNAL_PAGE_SIZE;
}

static void compress_into(GString *out, struct stream *stream)
{
	ZSTD_inBuffer in = { stream->unpacked->str, stream->unpacked->len };
	size_t left;

	do {
		ZSTD_outBuffer to = { .pos = out->len };

		g_string_set_size(out, out->len + ZSTD_compressBound(in.size));
		to.dst = out->str;
		to.size = out->len;
		left = ZSTD_compressStream2(stream->compressor, &to, &in,
					    ZSTD_e_flush);
		if (ZSTD_isError(left))
			g_error("Zstandard: %s", ZSTD_getErrorName(left));
		g_string_truncate(out, to.pos);
	} while (left);
}

/* Writes the stream's block, and adds its count to *@total. */
static void put_stream(struct block_writer *writer, struct stream *stream,
		       u64 *total)
{
	size_t size = stream->unpacked->len, at;

	if (!size)
		return;
	at = begin_block(writer);
	compress_into(writer->out, stream);
	stream->head->unpacked_size = size;
	commit(writer, end_block(writer, at, *stream->head,
				 size / JOURNAL_EXPANSION_MAX + 1));
	*total += stream->head->count;
	g_string_truncate(stream->unpacked, 0);
	*stream->head = (struct journal_block){ 0 };

	while (is_parity_due(writer))
		commit(writer, put_parity(writer));
}

/* The records come first, so that a file that is cut short has all that its samples need. */
void block_writer_flush(struct block_writer *writer)
{
	put_stream(writer, &writer->records, &writer->nr_records);
	put_stream(writer, &writer->samples, &writer->nr_samples);
}

static void put_padding(struct block_writer *writer)
{
	struct journal_block padding = { .kind = JOURNAL_BLOCK_PADDING };

	writer->offset += end_block(writer, begin_block(writer), padding,
				    JOURNAL_PAGE_SIZE);
}

void block_writer_finish(struct block_writer *writer)
{
	block_writer_flush(writer);
	put_padding(writer);
	while (writer->groups.length)
		writer->offset += put_parity(writer);
}

static void add_sample(struct block_writer *writer,
		       const struct jitprof_sample_record *sample)
{
	struct stream *stream = &writer->samples;
	struct journal_block *head = stream->head;
	u64 time = sample->record.time;

	if (!head->count)
		*head = (struct journal_block){ .kind = JOURNAL_BLOCK_SAMPLES,
						.earliest = time };
	if (!writer->packer) {
		writer->packer = sample_packer_create();
		writer->packed = 0;
		ZSTD_CCtx_reset(stream->compressor, ZSTD_reset_session_only);
		head->kind = JOURNAL_BLOCK_CHECKPOINT;
	}
	sample_pack(writer->packer, sample,
		    writer->nr_records + writer->records.head->count,
		    stream->unpacked);
	head->count++;
	head->tags |= sample_tag_bit(sample->tag);
	head->earliest = MIN(head->earliest, time);
	head->latest = MAX(head->latest, time);

	if (++writer->packed == CHECKPOINT_SAMPLES ||
	    !sample_packer_has_room(writer->packer))
		g_clear_pointer(&writer->packer, sample_packer_destroy);
	if (!writer->packer || stream->unpacked->len >= UNPACKED_SIZE)
		block_writer_flush(writer);
}

static void add_record(struct block_writer *writer,
		       const struct jitprof_record *record)
{
	struct stream *stream = &writer->records;

	stream->head->kind = JOURNAL_BLOCK_RECORDS;
	stream->head->count++;
	g_string_append_len(stream->unpacked, (const char *)record,
			    record->size);
	if (stream->unpacked->len >= UNPACKED_SIZE)
		put_stream(writer, stream, &writer->nr_records);
}

void block_writer_add(struct block_writer *writer,
		      const struct jitprof_record *record)
{
	const struct jitprof_sample_record *sample = (const void *)record;

	/* A file that has the end record must have all samples too. */
	if (record->type == JOURNAL_END)
		block_writer_flush(writer);
	if (record->type == JITPROF_RECORD_SAMPLE &&
	    sample->nr_kernel + sample->nr_user <= JITPROF_FRAMES_MAX)
		add_sample(writer, sample);
	else
		add_record(writer, record);
}

static struct stream create_stream(void)
{
	struct stream stream = { ZSTD_createCCtx(), g_string_new(NULL),
				 g_new0(struct journal_block, 1) };

	ZSTD_CCtx_setParameter(stream.compressor, ZSTD_c_compressionLevel,
			       COMPRESSION_LEVEL);
	return stream;
}

static void destroy_stream(struct stream stream)
{
	ZSTD_freeCCtx(stream.compressor);
	g_string_free(stream.unpacked, TRUE);
	g_free(stream.head);
}

static void put_appendix(struct block_writer *writer, const GPtrArray *records)
{
	struct journal_block head = { .kind = JOURNAL_BLOCK_APPENDIX,
				      .count = records->len };
	struct stream stream = create_stream();
	size_t at = begin_block(writer);

	for (guint i = 0; i < records->len; i++)
		g_string_append_len(
			stream.unpacked, records->pdata[i],
			((struct jitprof_record *)records->pdata[i])->size);
	compress_into(writer->out, &stream);
	head.unpacked_size = stream.unpacked->len;
	writer->offset +=
		end_block(writer, at, head,
			  head.unpacked_size / JOURNAL_EXPANSION_MAX + 1);
	destroy_stream(stream);
}

void block_write_appendix(GString *out, const struct journal_block *place,
			  const GPtrArray *records)
{
	struct block_writer writer = { out, place->offset,
				       .nr_records = place->records_before,
				       .nr_samples = place->samples_before };

	put_appendix(&writer, records);
	put_padding(&writer);
	put_appendix(&writer, records);
}

struct block_writer *block_writer_create(GString *out)
{
	struct journal_header header = { JOURNAL_MAGIC,
					 JOURNAL_VERSION_BLOCKS };
	struct block_writer *writer = g_new(struct block_writer, 1);

	*writer = (struct block_writer){ out, 0, create_stream(),
					 create_stream() };
	g_string_append_len(out, (char *)&header, sizeof(header));
	commit(writer, sizeof(header));
	return writer;
}

void block_writer_destroy(struct block_writer *writer)
{
	g_queue_clear_full(&writer->groups, g_free);
	g_clear_pointer(&writer->packer, sample_packer_destroy);
	destroy_stream(writer->samples);
	destroy_stream(writer->records);
	g_free(writer);
}
