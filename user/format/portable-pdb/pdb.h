/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_FORMAT_PORTABLE_PDB_PDB_H
#define JITPROF_FORMAT_PORTABLE_PDB_PDB_H

#include <glib.h>

#include "base/types.h"

/* Reads the source lines of .NET's methods from a portable PDB, version 1.0. */

#define PDB_GUID_SIZE 16
#define PDB_SIZE_MAX (256U << 20)

/* The IL from @il_offset on, up to the next point's, comes from @line of the file with this number. */
struct sequence_point {
	u32 il_offset;
	u32 line;
	u32 document;
};

struct pdb;

/* Takes a reference to @bytes. */
int pdb_open(GBytes *bytes, struct pdb **ret);
void pdb_close(struct pdb *pdb);

/* The assembly that the PDB was built with has the same GUID. */
const u8 *pdb_guid(const struct pdb *pdb);
/*
 * Returns the points of the method in @row of its assembly, in order and without the hidden ones. There are
 * none if the method has no source, or if its entry is malformed.
 */
GArray *pdb_sequence_points(const struct pdb *pdb, u32 row);
/* Returns the path of a point's file, or NULL if its entry is malformed. Free it with g_free(). */
char *pdb_document(const struct pdb *pdb, u32 document);

/* Sets *@ret to the PDB that is embedded in the assembly of @fd, or to NULL if there is none. */
int pdb_read_embedded(int fd, GBytes **ret);

#endif
