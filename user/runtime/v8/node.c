// SPDX-License-Identifier: GPL-2.0-only
/*
 * Once Node is switched on, V8 drops a jitdump and a log in the working directory, and NODE_OPTIONS
 * has no way to send them elsewhere. The preloaded library can redirect both files. Without the
 * library, the files are removed afterwards.
 */

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "format/jitdump/format.h"
#include "runtime/runtime.h"
#include "runtime/v8/activities.h"
#include "runtime/v8/flags.h"
#include "runtime/v8/lines.h"
#include "runtime/v8/live.h"
#include "runtime/v8/names.h"
#include "runtime/v8/node-switch.h"

/* Whether a log has only the lines that V8 writes when no flag asks for others. */
static bool log_has_nothing_wanted(int dir, const char *name)
{
	static const char *const kinds[] = {
		"v8-version",	 "v8-platform",	   "new", "delete",
		"heap-capacity", "heap-available", NULL
	};
	int fd = openat(dir, name,
			O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
	FILE *file = fd < 0 ? NULL : fdopen(fd, "r");
	bool is_plain = file;
	char line[256];

	/* The last line may be unfinished. */
	while (is_plain && fgets(line, sizeof(line), file) && !feof(file))
		is_plain =
			g_strv_contains(kinds, strsep(&(char *){ line }, ","));
	if (file)
		fclose(file);
	return is_plain;
}

/* A process that has ended has an empty environment. */
static bool dump_is_unwanted(char *const *argv, char *const *env)
{
	const char *options = g_environ_getenv((char **)env, "NODE_OPTIONS");

	return (!*env || strstr(options ?: "", V8_FLAGS)) &&
	       !v8_dump_is_wanted(argv, options);
}

/* Node's program may have any name. The header shows V8, once V8 has flushed the header. */
static bool wrote_dump(int fd)
{
	struct jitdump_header header;

	return pread(fd, &header, sizeof(header), 0) == sizeof(header) &&
	       header.padding == JITDUMP_PADDING_DEADBEEF;
}

const struct runtime runtime_node = {
	.name = "Node",
	.detect = {
		.image = "/(node|nodejs|libnode\\.so[.\\d]*)$",
		.wrote_dump = wrote_dump,
	},
	.switching = {
		.gives = "names, tiers, lines and inlined functions",
		.doctors_command = "node",
		.users_choice = "--perf[-_](basic[-_])?prof(?![-_]unwinding)",
		/* A killed Node loses the end of its dump. The perf map is not buffered, and makes up for that. */
		.suffix_without_library = V8_MAP_FLAG,
		.why_left_off = {
			[NODE_CANNOT_WRITE_HERE] = "it did not get the preloaded library, and may be unable to write in its working directory; use a directory that everyone may write in, and that is not noexec",
			[NODE_USES_SNAPSHOT] = "V8 takes a snapshot only with the flags that it was made with",
			[NODE_USES_CODE_CACHE] = "its script mentions cached code, which V8 takes only with the flags that it was made with; to switch it on all the same, set NODE_OPTIONS='--perf-prof --interpreted-frames-native-stack'",
		},
		.is_read_if_left_off = true,
		.byproducts = {
			{
				.name = "perf-PID.map",
				.is_prevented_by_library = true,
			},
			{
				.name = "jit-PID.dump",
				.is_beside_dump = true,
				.is_prevented_by_library = true,
				.is_unwanted = dump_is_unwanted,
			},
			{
				.name = V8_LOG_NAME("PID"),
				.is_beside_dump = true,
				.is_prevented_by_library = true,
				.is_unwanted = dump_is_unwanted,
				.has_nothing_wanted = log_has_nothing_wanted,
			},
		},
		.warns_any_command = true,
		.caveat = "switched on, Node rejects code that was cached without jitprof",
	},
	.live = &node_live_ops,
	.naming = { .parse = v8_name_parse, .correct_lines = v8_lines_correct },
	.frames = V8_FRAMES,
	.events = {
		.topics = TOPIC_COLLECTIONS | TOPIC_DEOPTS,
		.needs = "only a Node that jitprof starts and switches on gives them; start it after --, without --no-preload, --perf-prof and --logfile",
		.lacked_topics = TOPIC_INLINING,
		.why_lacked = "V8 has no log of them",
	},
	.command = {
		.program = "^node(js)?$",
		.with_value = "^(-[rC]|--(require|import|(experimental-)?loader|conditions|title|run|env-file[-a-z]*|input-type|allow-fs-[a-z]+|disable-(proto|warning)|secure-heap(-min)?|unhandled-rejections|redirect-warnings|use-largepages|inspect-publish-uid|test-(?!only|force|update)[-a-z]+"
			      "|[-a-z0-9]+-(dir|directory|path|file|filename|name|pattern|blob|config|size|limit|interval|timeout|signal|port|order|list|keylog|categories|percentage|default-type|policy)))$",
		.without_script = "^(-[epi]|-pe|--(eval|print|test|run))(=|$)",
		.main_thread = "^(node-)?MainThread$",
	},
	.advice = {
		.own_switch = "NODE_OPTIONS='--perf-prof --perf-basic-prof --interpreted-frames-native-stack'",
		.map_switch = "--perf-basic-prof",
		.unread_code = "WebAssembly, or code that was freed or moved before the reader came",
		.switch_gives_dump = true,
	},
};
