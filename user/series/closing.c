// SPDX-License-Identifier: GPL-2.0-only

#include "base/error.h"
#include "output/recorded.h"
#include "series/closing.h"
#include "series/lean/lean.h"

bool closing_is_lean(u32 files)
{
	return !(files & RECORDED_JITDUMP);
}

u32 closing_naming_of_files(u32 files)
{
	return recorded_needs_addresses(files) ? 0 : NAMING_NO_ADDRESSES;
}

u32 closing_naming(u32 files)
{
	return closing_naming_of_files(files) |
	       (closing_is_lean(files) ? NAMING_LIST_ADDRESSES : 0);
}

/*
 * Returns how many pieces of code the journal has lost. A journal that stays whole is only larger, so that
 * is no reason to fail the recording.
 */
static size_t make_lean(const struct recording *recording,
			const struct folder *dir, const char *final_dir)
{
	g_autofree char *why = NULL;
	size_t dropped;

	if (!lean_replace_journal(recording, dir, &dropped))
		return dropped;
	why = failure_take();
	warning_print("the journal of %s keeps all its code: %s", final_dir,
		      why);
	return 0;
}

/*
 * A file lists all the functions of its profile, even those without a sample or a load. Where those
 * may be most of it, naming the samples again from the lean journal costs less than writing them.
 */
static bool is_mostly_dropped(const struct recording *recording, size_t dropped)
{
	return recording->journal.nr_samples < dropped &&
	       !journal_is_lean(&recording->journal);
}

int closing_write(const struct recording *recording, u32 files,
		  const struct folder *dir, const char *final_dir,
		  GPtrArray *names, void (*tell)(const char *name))
{
	struct recording lean;
	size_t dropped = 0;
	int ret;

	if (closing_is_lean(files) && tell)
		tell("the lean journal");
	if (closing_is_lean(files))
		dropped = make_lean(recording, dir, final_dir);
	if (!files || !is_mostly_dropped(recording, dropped))
		return recorded_write(files, recording->profile, dir, final_dir,
				      names, tell);

	if (recording_open(&lean, dir, recording->naming))
		return -1;
	ret = recorded_write(files, lean.profile, dir, final_dir, names, tell);
	recording_close(&lean);
	return ret;
}
