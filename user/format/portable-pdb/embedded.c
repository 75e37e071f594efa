// SPDX-License-Identifier: GPL-2.0-only
/* An assembly is a PE file. One entry of its debug directory may be a PDB, compressed with deflate. */

#include <unistd.h>
#include <zlib.h>

#include "base/error.h"
#include "format/portable-pdb/pdb.h"

#define PE_POINTER 0x3c
#define PE_32_BIT 0x10b
#define DIRECTORIES_32 96 /* offsets in the optional header */
#define DIRECTORIES_64 112
#define DIRECTORY_DEBUG 6
#define DEBUG_ENTRIES_MAX 64
#define DEBUG_EMBEDDED_PDB 17
#define EMBEDDED_VERSION 0x0100
#define EMBEDDED_MAGIC 0x4244504d /* "MPDB" */

struct pe_header {
	u32 magic;
	u16 machine;
	u16 nr_sections;
	u32 unused[3];
	u16 optional_size;
	u16 flags;
};

struct pe_range {
	u32 address;
	u32 size;
};

struct pe_section {
	char name[8];
	u32 size;
	u32 address;
	u32 file_size;
	u32 offset;
	u32 unused[4];
};

struct debug_entry {
	u32 unused[2];
	u16 pdb_version;
	u16 version;
	u32 type;
	u32 size;
	u32 address;
	u32 offset;
};

static bool read_at(int fd, u64 offset, void *ret, size_t size)
{
	return pread(fd, ret, size, (off_t)offset) == (ssize_t)size;
}

/* The address of the result is an offset in the file. Its size is 0 if there is no such directory. */
static struct pe_range find_debug_directory(int fd)
{
	struct pe_section section;
	struct pe_header header;
	struct pe_range debug;
	u64 optional = 0;
	u16 kind;

	if (!read_at(fd, PE_POINTER, &optional, sizeof(u32)) ||
	    !read_at(fd, optional, &header, sizeof(header)))
		return (struct pe_range){ 0 };
	optional += sizeof(header);
	if (!read_at(fd, optional, &kind, sizeof(kind)) ||
	    !read_at(fd,
		     optional + DIRECTORY_DEBUG * sizeof(debug) +
			     (kind == PE_32_BIT ? DIRECTORIES_32 :
						  DIRECTORIES_64),
		     &debug, sizeof(debug)))
		return (struct pe_range){ 0 };

	for (u32 i = 0;
	     i < header.nr_sections &&
	     read_at(fd, optional + header.optional_size + i * sizeof(section),
		     &section, sizeof(section));
	     i++) {
		if (debug.address - section.address < section.file_size)
			return (struct pe_range){ debug.address -
							  section.address +
							  section.offset,
						  debug.size };
	}
	return (struct pe_range){ 0 };
}

static GBytes *inflate_all(u8 *packed, u32 packed_size, u32 size)
{
	g_autofree u8 *plain = g_malloc(size + 1);
	z_stream stream = { packed, packed_size, .next_out = plain, size };
	bool is_whole = inflateInit2(&stream, -MAX_WBITS) == Z_OK &&
			inflate(&stream, Z_FINISH) == Z_STREAM_END &&
			!stream.avail_out;

	inflateEnd(&stream);
	return is_whole ? g_bytes_new_take(g_steal_pointer(&plain), size) :
			  NULL;
}

static int unpack(int fd, const struct debug_entry *entry, GBytes **ret)
{
	g_autofree u8 *packed = NULL;
	u32 head[2]; /* the magic number, and the size of the PDB */

	if (entry->version != EMBEDDED_VERSION)
		return fail("its version is %u.%u, and jitprof knows only 1.0",
			    entry->version >> 8, entry->version & 0xff);
	if (entry->size < sizeof(head) ||
	    !read_at(fd, entry->offset, head, sizeof(head)) ||
	    head[0] != EMBEDDED_MAGIC)
		return fail("it is malformed or cut short");
	if (MAX(entry->size, head[1]) > PDB_SIZE_MAX)
		return fail("it is larger than 256 MiB");

	packed = g_malloc(entry->size);
	if (read_at(fd, entry->offset, packed, entry->size))
		*ret = inflate_all(packed + sizeof(head),
				   entry->size - sizeof(head), head[1]);
	return *ret ? 0 : fail("it is malformed or cut short");
}

int pdb_read_embedded(int fd, GBytes **ret)
{
	struct pe_range debug = find_debug_directory(fd);
	struct debug_entry entry;

	*ret = NULL;
	for (u32 i = 0;
	     i < MIN(debug.size / sizeof(entry), DEBUG_ENTRIES_MAX) &&
	     read_at(fd, debug.address + i * sizeof(entry), &entry,
		     sizeof(entry));
	     i++) {
		if (entry.type == DEBUG_EMBEDDED_PDB)
			return unpack(fd, &entry, ret);
	}
	return 0;
}
