// SPDX-License-Identifier: GPL-2.0-only

#include "output/recorded.h"
#include "series/closing.h"

u32 closing_naming(u32 files)
{
	return recorded_needs_addresses(files) ? 0 : NAMING_NO_ADDRESSES;
}

int closing_write(struct recording *recording, u32 files,
		  const struct folder *dir, const char *final_dir,
		  GPtrArray *names, void (*tell)(const char *name))
{
	return recorded_write(files, recording->profile, dir, final_dir, names,
			      tell);
}
