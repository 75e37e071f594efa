// SPDX-License-Identifier: GPL-2.0-only

#include <unistd.h>

#include "input/unsupported.h"
#include "base/types.h"
#include "journal/format.h"

/* The patterns see this many bytes of a file. */
#define HEAD_SIZE 4096

#define UTF8_BOM "(\\xef\\xbb\\xbf)?"
#define JSON_WITH(pattern) UTF8_BOM "\\s*[[{].*(" pattern ")"
#define LINE_WITH(pattern) "(.*\\n)?" pattern
#define TO_PPROF "convert it with 'pprof -proto'"

/* Each pattern is a regular expression over bytes, anchored at the start of the file. */
static const struct {
	const char *pattern;
	struct unsupported kind;
} files[] = {
	{ JOURNAL_MAGIC,
	  { "a file from inside a recording",
	    "name the directory that holds it" } },
	{ "DTiJ|JiTD",
	  { "a jitdump, which has code but no samples",
	    "give it to 'jitprof-read check' or 'jitprof-read sort'" } },
	{ "\\x1f\\x8b",
	  { "compressed with gzip more than twice", "unpack it" } },
	{ "PK\\x03\\x04", { "a zip archive", "unpack it" } },
	{ "\\xfd7zXZ\\x00", { "compressed with xz", "unpack it" } },
	{ "\\x28\\xb5\\x2f\\xfd", { "compressed with zstd", "unpack it" } },
	{ "BZh[1-9]1AY&SY", { "compressed with bzip2", "unpack it" } },
	{ "\\x04\\x22\\x4d\\x18|\\x02\\x21\\x4c\\x18",
	  { "compressed with lz4", "unpack it" } },
	{ "7z\\xbc\\xaf\\x27\\x1c", { "a 7z archive", "unpack it" } },
	{ ".{257}ustar", { "a tar archive", "unpack it" } },
	{ "Nettrace", { "a nettrace file of .NET" } },
	{ "JAVA PROFILE \\d", { "an hprof file" } },
	{ "gmon\\x01\\x00|gmon\\x00\\x00", { "a gmon.out file of gprof" } },
	{ "\\x00{8}\\x03\\x00{15}|\\x00{4}\\x03\\x00{7}",
	  { "a CPU profile of gperftools", TO_PPROF } },
	{ "heap( profile: +\\d+:|_v2/\\d)|--- (heapz|contentionz?|mutex|threadz|growthz)\\b|\\w+ profile: total \\d",
	  { "a profile in the older text form of pprof, gperftools or jemalloc",
	    TO_PPROF } },
	{ "go 1\\.\\d+ trace\\x00",
	  { "a Go execution trace",
	    "make a pprof file of it with 'go tool trace -pprof'" } },
	{ ".{72}\\x02\\x00[\\x01\\x02]\\xc0..\\x00\\x00",
	  { "an ETL trace of Windows" } },
	{ "[{\\xfb][)\\xa9]\\x03[z\\xfaZ\\xda]",
	  { "a pstats file of Python" } },
	{ "SIMPLEPERF", { "a report of simpleperf" } },
	{ "\\x17\\x08Dtracing", { "a trace.dat of trace-cmd" } },
	{ "SQLite format 3", { "an SQLite database" } },
	{ "\\x7fELF",
	  { "an ELF file",
	    "profile a program with 'jitprof-read -- COMMAND'" } },
	{ "\\xff\\xfe|\\xfe\\xff", { "text in UTF-16", "save it in UTF-8" } },
	{ "<!DOCTYPE html>.*<title>jitprof</title>",
	  { "a page that jitprof-read wrote", "open it in a browser" } },
	{ UTF8_BOM "<\\?xml.*<svg|<svg",
	  { "an SVG picture",
	    "if it is a flame graph, name the stacks that it was made from" } },
	{ JSON_WITH("(speedscope\\.app/|\"shared\"\\s*:\\s*\\{\\s*\"frames\")"),
	  { "a speedscope file" } },
	{ JSON_WITH(
		  "\"meta\"\\s*:\\s*\\{.*\"(interval|categories|preprocessedProfileVersion)\"|\"libs\"\\s*:\\s*\\["),
	  { "a profile of the Firefox Profiler or samply" } },
	{ JSON_WITH(
		  "\"traceEvents\"|\"ph\"\\s*:|\"source\"\\s*:\\s*\"DevTools\""),
	  { "a trace in Chrome's trace event format" } },
	{ JSON_WITH("\"duration\"\\s*:[^{]*\"markers\"\\s*:"),
	  { "a recording of Firefox's developer tools" } },
	{ JSON_WITH("\"recording\"\\s*:\\s*\\{\\s*\"displayName\""),
	  { "a timeline of Safari" } },
	{ JSON_WITH("\"rts_arguments\""), { "a profile of GHC" } },
	{ UTF8_BOM "[\\w ]+\\t(Self|Count)[\\w \\t()]*\\tSymbol Name",
	  { "a call tree that was copied from Instruments" } },
	{ "@ \\S+ \\[\\d+ samples]", { "a call graph of pmcstat" } },
	{ JSON_WITH("\"snapshot\"\\s*:\\s*\\{"), { "a heap snapshot" } },
	{ JSON_WITH("\"selfSize\""), { "a .heapprofile" } },
	{ JSON_WITH("\"resource_?[pP]rofiles\""),
	  { "a profile in OTLP's JSON" } },
	{ JSON_WITH("\"mode\"\\s*:.*\"interval\"\\s*:.*\"gc_samples\""),
	  { "a profile of stackprof" } },
	{ JSON_WITH("\"recording\"\\s*:\\s*\\{\\s*\"events\""),
	  { "the output of 'jfr print'", "name the JFR file itself" } },
	{ UTF8_BOM "\\w+(\\.\\w+)+ \\{\\s+startTime = ",
	  { "the output of 'jfr print'", "name the JFR file itself" } },
	{ UTF8_BOM "v8-version,\\d|shared-library,\"?/",
	  { "V8's isolate log", "run the program with --cpu-prof" } },
	{ UTF8_BOM "# callgrind format|" LINE_WITH("events: \\w"),
	  { "a callgrind or cachegrind file" } },
	{ "desc: .*\\ntime_unit: ", { "a heap profile of massif" } },
	{ UTF8_BOM "# tracer: ", { "the text of ftrace" } },
	{ LINE_WITH("# (Total Lost Samples|Samples: \\S+ +of event)"),
	  { "the text of 'perf report'", "name the perf.data itself" } },
	{ "\\x0a[\\x80-\\xff]{0,4}[\\x00-\\x7f][\\x0a\\x12].*[\\x00-\\x08]",
	  { "a protocol buffer that is not pprof's, probably OTLP or a Perfetto trace" } },
	{ UTF8_BOM "\\s*(\\{\\s*[\"}]|\\[\\s*[]\"[{])", { "JSON" } },
	{ UTF8_BOM "(0x)?[[:xdigit:]]{4,16} (0x)?[[:xdigit:]]+ \\S",
	  { "a perf map, which has names of code but no samples" } },
};

const struct unsupported *unsupported_file(GBytes *bytes)
{
	size_t size;
	const char *data = g_bytes_get_data(bytes, &size);

	for (size_t i = 0; size && i < ARRAY_SIZE(files); i++) {
		g_autoptr(GRegex) regex =
			g_regex_new(files[i].pattern,
				    G_REGEX_RAW | G_REGEX_ANCHORED |
					    G_REGEX_DOTALL,
				    0, NULL);

		if (g_regex_match_full(regex, data,
				       (gssize)MIN(size, HEAD_SIZE), 0, 0, NULL,
				       NULL))
			return &files[i].kind;
	}
	return NULL;
}

const struct unsupported *unsupported_directory(const struct folder *dir)
{
	static const struct unsupported headless = {
		"probably from 'perf record --threads', but lacks the file 'data'",
		"copy the whole directory again"
	};
	static const struct unsupported other = {
		"a directory without a journal"
	};

	return faccessat(dir->fd, "data.0", F_OK, 0) ? &other : &headless;
}
