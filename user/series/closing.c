// SPDX-License-Identifier: GPL-2.0-only

#include "base/error.h"
#include "journal/appendix.h"
#include "name/source-maps/saving.h"
#include "output/recorded.h"
#include "series/closing.h"
#include "series/lean/lean.h"
#include "symbols/debug-server.h"

bool closing_is_lean(u32 files)
{
	return !(files & RECORDED_JITDUMP);
}

u32 closing_naming_of_files(u32 files)
{
	return recorded_needs_addresses(files) ? 0 : NAMING_NO_ADDRESSES;
}

/* Capture has just read the files of this machine, so only a server can have further names. */
u32 closing_naming(u32 files)
{
	return closing_naming_of_files(files) |
	       (debug_server_is_allowed() ? 0 : NAMING_NO_LATE_NAMES) |
	       (closing_is_lean(files) ? NAMING_LIST_ADDRESSES : 0);
}

int closing_open(struct recording *recording, const struct folder *dir,
		 u32 naming, struct script_owners *owners)
{
	struct journal journal;

	if (journal_open(&journal, dir))
		return -1;
	journal.script_owners = owners;
	recording_name(recording, journal, naming);
	return 0;
}

/* The outputs have the original places even if this fails, and converting again says that they are lost. */
static void keep_source_maps(const struct recording *recording,
			     const struct folder *dir, const char *final_dir)
{
	g_autoptr(GPtrArray) records =
		source_maps_save(recording->source_maps, NULL);
	g_autofree char *why = NULL;

	if (!records->len || !appendix_write(&recording->journal, dir, records))
		return;
	why = failure_take();
	warning_print("the journal of %s lacks what its source maps say: %s",
		      final_dir, why);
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
	keep_source_maps(recording, dir, final_dir);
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
	else
		keep_source_maps(recording, dir, final_dir);
	if (!files || !is_mostly_dropped(recording, dropped))
		return recorded_write(files, recording->profile, dir, final_dir,
				      names, tell);

	if (recording_open(&lean, dir, recording->naming))
		return -1;
	ret = recorded_write(files, lean.profile, dir, final_dir, names, tell);
	recording_close(&lean);
	return ret;
}
