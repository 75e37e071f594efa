// SPDX-License-Identifier: GPL-2.0-only

#include <unistd.h>

#include "input/unsupported.h"
#include "base/types.h"
#include "journal/format.h"

/* The patterns see this many bytes of a file. */
#define HEAD_SIZE 1024

#define UTF8_BOM "(\\xef\\xbb\\xbf)?"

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
	{ "FLR\\x00",
	  { "a JFR file", "read it with Mission Control or 'jfr'" } },
	{ "\\x1f\\x8b", { "compressed with gzip", "unpack it" } },
	{ "\\x7fELF",
	  { "an ELF file",
	    "profile a program with 'jitprof-read -- COMMAND'" } },
	{ "\\xff\\xfe|\\xfe\\xff", { "text in UTF-16", "save it in UTF-8" } },
	{ "<!DOCTYPE html>.*<title>jitprof</title>",
	  { "a page that jitprof-read wrote", "open it in a browser" } },
	{ UTF8_BOM "\\s*(\\{\\s*[\"}]|\\[\\s*[]\"[{])", { "JSON" } },
	{ UTF8_BOM "(0x)?[[:xdigit:]]{4,16} (0x)?[[:xdigit:]]+ \\S",
	  { "a perf map, which has names of code but no samples" } },
};

/* Each kind of directory is known by one of its entries. */
static const struct {
	const char *entry;
	struct unsupported kind;
} directories[] = {
	{ "kcore_dir",
	  { "from 'perf record --kcore'", "name the file 'data' in it" } },
	{ "data.0",
	  { "probably from 'perf record --threads', which is not supported",
	    "record without that option" } },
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
	static const struct unsupported other = {
		"a directory without a journal"
	};

	for (size_t i = 0; i < ARRAY_SIZE(directories); i++) {
		if (!faccessat(dir->fd, directories[i].entry, F_OK, 0))
			return &directories[i].kind;
	}
	return &other;
}
