// SPDX-License-Identifier: GPL-2.0-only
/* The file has the layout of an assembly's metadata, which ECMA-335 defines: streams, tables and heaps. */

#include "format/portable-pdb/pdb.h"
#include "base/cursor.h"
#include "base/error.h"

#define SIGNATURE "BSJB"
#define VERSION "PDB v1.0"
#define WINDOWS_SIGNATURE "Microsoft C/C++"

#define TABLE_DOCUMENTS 0x30
#define TABLE_METHODS 0x31
#define GUIDS_ARE_WIDE 0x2
#define BLOBS_ARE_WIDE 0x4

#define POINTS_MAX (1U << 16)
#define DOCUMENT_NAME_MAX 4096

struct table {
	const u8 *rows;
	u32 count;
	u32 row_size;
};

struct pdb {
	GBytes *bytes;
	struct cursor id;
	struct cursor tables;
	struct cursor blobs;
	u32 blob_width; /* the size of an index, as is the next */
	u32 document_width;
	struct table documents;
	struct table methods;
};

static int fail_malformed(void)
{
	return fail("it is malformed or cut short");
}

static bool take_stream(struct pdb *pdb, struct cursor all, struct cursor *in)
{
	struct cursor stream;
	const char *name;
	u32 range[2];

	if (!cursor_read(in, range, sizeof(range)))
		return false;
	name = cursor_string(in);
	if (!name || !cursor_take(in, -(strlen(name) + 1) % 4) ||
	    !cursor_take(&all, range[0]))
		return false;

	stream = (struct cursor){ cursor_take(&all, range[1]), range[1] };
	if (!strcmp(name, "#Pdb"))
		pdb->id = stream;
	else if (!strcmp(name, "#~"))
		pdb->tables = stream;
	else if (!strcmp(name, "#Blob"))
		pdb->blobs = stream;
	return stream.pos;
}

static int read_root(struct pdb *pdb, struct cursor all)
{
	struct cursor in = all;
	const char *version;
	u16 streams[2]; /* flags, and then the count */
	u32 root[4]; /* the last is the size of the version */

	if (cursor_begins_with(in, WINDOWS_SIGNATURE))
		return fail(
			"it is a Windows PDB; build with <DebugType>portable</DebugType>");
	if (!cursor_begins_with(in, SIGNATURE))
		return fail("it is no portable PDB");
	if (!cursor_read(&in, root, sizeof(root)) ||
	    !(version = cursor_take(&in, root[3])) ||
	    !cursor_read(&in, streams, sizeof(streams)))
		return fail_malformed();
	if (strnlen(version, root[3]) != strlen(VERSION) ||
	    memcmp(version, VERSION, strlen(VERSION)) != 0)
		return fail("its version is '%.*s', and jitprof knows only '%s'",
			    (int)MIN(root[3], 32), version, VERSION);

	for (u32 i = 0; i < streams[1]; i++) {
		if (!take_stream(pdb, all, &in))
			return fail_malformed();
	}
	if (pdb->id.left < PDB_GUID_SIZE || !pdb->blobs.pos)
		return fail_malformed();
	return 0;
}

static bool take_table(struct cursor *in, struct table *table, u32 row_size)
{
	table->row_size = row_size;
	table->rows = cursor_take(in, (u64)table->count * row_size);
	return table->rows;
}

/* The two tables that are needed come first, since a PDB has none of an assembly's. */
static bool read_tables(struct pdb *pdb)
{
	struct cursor in = pdb->tables;
	u32 guid_width, count;
	struct {
		u8 reserved[6];
		u8 heaps;
		u8 also_reserved;
		u64 present;
		u64 sorted;
	} head;

	if (!cursor_read(&in, &head, sizeof(head)) ||
	    head.present % (1ULL << TABLE_DOCUMENTS))
		return false;
	for (int table = TABLE_DOCUMENTS; table < 64; table++) {
		if (!(head.present >> table & 1))
			continue;
		if (!cursor_read(&in, &count, sizeof(count)))
			return false;
		if (table == TABLE_DOCUMENTS)
			pdb->documents.count = count;
		else if (table == TABLE_METHODS)
			pdb->methods.count = count;
	}

	guid_width = head.heaps & GUIDS_ARE_WIDE ? 4 : 2;
	pdb->blob_width = head.heaps & BLOBS_ARE_WIDE ? 4 : 2;
	pdb->document_width = pdb->documents.count > UINT16_MAX ? 4 : 2;
	return take_table(&in, &pdb->documents,
			  2 * (pdb->blob_width + guid_width)) &&
	       take_table(&in, &pdb->methods,
			  pdb->document_width + pdb->blob_width);
}

int pdb_open(GBytes *bytes, struct pdb **ret)
{
	struct pdb pdb = { 0 };
	struct cursor all;

	all.pos = g_bytes_get_data(bytes, &all.left);
	if (read_root(&pdb, all))
		return -1;
	if (!read_tables(&pdb))
		return fail_malformed();
	pdb.bytes = g_bytes_ref(bytes);
	*ret = g_memdup2(&pdb, sizeof(pdb));
	return 0;
}

void pdb_close(struct pdb *pdb)
{
	g_bytes_unref(pdb->bytes);
	g_free(pdb);
}

const u8 *pdb_guid(const struct pdb *pdb)
{
	return pdb->id.pos;
}

/* Rows count from 1. Returns 0, which refers to nothing, if there is no such row. */
static u32 cell(const struct table *table, u32 row, u32 offset, u32 width)
{
	u32 value = 0;

	if (row && row <= table->count)
		memcpy(&value,
		       table->rows + (size_t)(row - 1) * table->row_size +
			       offset,
		       width);
	return value;
}

/* A number has 7, 14 or 29 bits, with the highest first. Returns that count, or 0 on failure. */
static int take_number(struct cursor *in, u32 *ret)
{
	int bits = !in->left || *in->pos < 0x80 ? 7 : *in->pos < 0xc0 ? 14 : 29;
	const u8 *bytes = cursor_take(in, (bits + 7) / 8);

	*ret = 0;
	for (int i = 0; bytes && i < (bits + 7) / 8; i++)
		*ret = *ret << 8 | bytes[i];
	*ret %= 1U << bits;
	return bytes ? bits : 0;
}

/* The sign is the lowest bit. */
static bool take_signed(struct cursor *in, u32 *ret)
{
	int bits = take_number(in, ret);

	if (bits)
		*ret = (*ret >> 1) - ((*ret & 1) << (bits - 1));
	return bits;
}

static bool find_blob(const struct pdb *pdb, u32 index, struct cursor *ret)
{
	struct cursor in = pdb->blobs;
	u32 size;

	if (!cursor_take(&in, index) || !take_number(&in, &size))
		return false;
	*ret = (struct cursor){ cursor_take(&in, size), size };
	return ret->pos;
}

/*
 * Each number of a point is a difference from the point before. A point of no width and no height is
 * hidden, and a distance of 0 stands for a change of file.
 */
static bool take_point(struct cursor *in, bool is_first,
		       struct sequence_point *point, GArray *points)
{
	u32 distance, height, width, lines, columns;

	if (!take_number(in, &distance))
		return false;
	if (!distance && !is_first)
		return take_number(in, &point->document);
	if (!take_number(in, &height) || !take_number(in, &width))
		return false;
	point->il_offset += distance;
	if (!height && !width)
		return true;

	if (!(points->len ? take_signed(in, &lines) :
			    !!take_number(in, &lines)) ||
	    !take_number(in, &columns))
		return false;
	point->line += lines;
	g_array_append_val(points, *point);
	return true;
}

GArray *pdb_sequence_points(const struct pdb *pdb, u32 row)
{
	GArray *points =
		g_array_new(FALSE, FALSE, sizeof(struct sequence_point));
	struct sequence_point point = { .document = cell(&pdb->methods, row, 0,
							 pdb->document_width) };
	struct cursor in;
	u32 locals;

	if (!find_blob(pdb,
		       cell(&pdb->methods, row, pdb->document_width,
			    pdb->blob_width),
		       &in) ||
	    !take_number(&in, &locals) ||
	    (!point.document && !take_number(&in, &point.document)))
		return points;
	for (u32 count = 0; in.left; count++) {
		if (count == POINTS_MAX ||
		    !take_point(&in, !count, &point, points))
			return g_array_set_size(points, 0);
	}
	return points;
}

/* A name is a separator, or a NUL for none, and the blobs of the parts that the separator joins. */
char *pdb_document(const struct pdb *pdb, u32 document)
{
	g_autoptr(GString) name = g_string_new(NULL);
	struct cursor in, part;
	const char *separator;
	u32 index;

	if (!find_blob(pdb, cell(&pdb->documents, document, 0, pdb->blob_width),
		       &in) ||
	    in.left > DOCUMENT_NAME_MAX || !(separator = cursor_take(&in, 1)))
		return NULL;
	while (in.left) {
		if (!take_number(&in, &index) ||
		    !find_blob(pdb, index, &part) ||
		    name->len + part.left > DOCUMENT_NAME_MAX)
			return NULL;
		g_string_append_len(name, (const char *)part.pos,
				    (gssize)part.left);
		if (in.left && *separator)
			g_string_append_c(name, *separator);
	}
	return g_strdup(name->str);
}
