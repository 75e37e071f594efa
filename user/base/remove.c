// SPDX-License-Identifier: GPL-2.0-only

#include <ftw.h>
#include <stdio.h>

#include "base/remove.h"

static int remove_entry(const char *path, const struct stat *st, int type,
			struct FTW *walk)
{
	return remove(path);
}

int remove_tree(const char *path)
{
	return nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}
