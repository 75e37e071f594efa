// SPDX-License-Identifier: GPL-2.0-only
/* The input is a PDB, and also an assembly that may have one embedded. */

#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"
#include "format/portable-pdb/pdb.h"
#include "lib/harness.h"

#define ROWS_MAX 32

static void read_pdb(GBytes *bytes)
{
	struct pdb *pdb;

	if (pdb_open(bytes, &pdb))
		return;
	g_free(g_memdup2(pdb_guid(pdb), PDB_GUID_SIZE));
	for (u32 row = 0; row < ROWS_MAX; row++) {
		g_autoptr(GArray) points = pdb_sequence_points(pdb, row);

		g_free(pdb_document(pdb, row));
		if (points->len)
			g_free(pdb_document(
				pdb, ((struct sequence_point *)points->data)
					     ->document));
	}
	pdb_close(pdb);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	g_autoptr(GBytes) whole = g_bytes_new(data, size);
	g_autoptr(GBytes) embedded = NULL;
	int fd = memfd_create("input", 0);

	read_pdb(whole);
	g_assert(write(fd, data, size) == (ssize_t)size);
	if (!pdb_read_embedded(fd, &embedded) && embedded)
		read_pdb(embedded);
	close(fd);
	g_free(failure_take());
	return 0;
}
