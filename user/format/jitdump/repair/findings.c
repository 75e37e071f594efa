// SPDX-License-Identifier: GPL-2.0-only

#include "format/jitdump/repair/findings.h"

const struct finding_text finding_texts[] = {
	[FOUND_HEADER_VERSION] = { "header-version",
				   "the header's version is not 1",
				   "set it to 1" },
	[FOUND_HEADER_SIZE] = { "header-size", "the header's size is wrong",
				"set it to 40" },
	[FOUND_HEADER_FLAGS] = { "header-flags", "the header has unknown flags",
				 "cleared them all" },
	[FOUND_HEADER_TIME] = { "header-time",
				"the header's time is after a record's",
				"set it to the first record's" },
	[FOUND_INVERSION] = { "inversion",
			      "a record is older than the one before",
			      "put the records in order of time" },
	[FOUND_TIE] = { "tie", "a record has the time of the one before",
			"moved such records apart by nanoseconds" },
	[FOUND_SEPARATED] = { "separated",
			      "a debug or unwind record stands before a load that is not its own",
			      "put each before its own load, or last if it has none" },
	[FOUND_REPEATED_INDEX] = { "repeated-index", "a load repeats an index",
				   "gave such loads, and their moves, unused ones" },
	[FOUND_EARLY_MOVE] = { "early-move", "a move comes before its load",
			       "put each after its load" },
	[FOUND_EARLY_CLOSE] = { "early-close",
				"records follow a close or an empty record, where perf stops",
				"put those last" },
	[FOUND_DEBUG_NAME] = { "debug-name",
			       "a debug record has garbage in a file name",
			       "took the path from the load's name, or else wrote '?'" },
	[FOUND_DEBUG_COUNT] = { "debug-count",
				"a debug record has fewer entries than it says",
				"corrected the count" },
	[FOUND_WRONG_SIZE] = { "wrong-size",
			       "a record's size disagrees with its contents",
			       "corrected the size" },
	[FOUND_GARBAGE] = { "garbage", "bytes are no record", "left them out" },
	[FOUND_TORN_TAIL] = { "torn-tail", "the file ends inside a record",
			      "left that part out" },

	[FOUND_OTHER_BYTE_ORDER] = { "other-byte-order",
				     "the byte order is not this machine's" },
	[FOUND_CPU_COUNTER] = { "cpu-counter",
				"times are a CPU counter's, not nanoseconds" },
	[FOUND_LINE_BIAS] = { "line-bias",
			      "line addresses are 0x40 too high for perf 5.8 and later, as V8 and LLVM write them" },
	[FOUND_SAME_FILE] = { "same-file",
			      "a debug record shortens repeated file names, which perf 6.1 misreads" },
	[FOUND_MISSING_CODE] = { "missing-code",
				 "a load lacks its code's bytes" },
	[FOUND_NO_LOAD] = { "no-load",
			    "a debug, unwind or move record belongs to no load" },
	[FOUND_UNKNOWN_TYPE] = { "unknown-type",
				 "a record is of an unknown type" },
};

const struct finding_text disorder_texts[] = {
	[DISORDER_RACE] = { "race",
			    "each thread's own loads are in order, as in a writer's race; sorting cures that" },
	[DISORDER_CLOCK] = { "clock",
			     "one thread's time runs backwards, or by too much for a race: the clock is bad, and sorting cannot correct the times" },
	[DISORDER_UNKNOWN] = { "unknown",
			       "the records do not say which threads wrote them, so it may be a race or the clock" },
};

struct finding *findings_add(struct findings *findings, enum finding_kind kind,
			     u64 offset)
{
	struct finding *finding = &findings->of[kind];

	if (!finding->count++ || offset < finding->first_offset)
		finding->first_offset = offset;
	return finding;
}

u64 findings_count_faults(const struct findings *findings)
{
	u64 count = 0;

	for (int kind = 0; kind < FINDING_KINDS; kind++) {
		if (finding_texts[kind].remedy)
			count += findings->of[kind].count;
	}
	return count;
}
