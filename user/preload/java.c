// SPDX-License-Identifier: MIT
/*
 * Gives the agent to each JVM that a JDK's launcher starts. Every variable that could carry options
 * makes the JVM print a note. So the options are added to the arguments that the launcher's main()
 * passes to JLI_Launch().
 */

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "process/exec/settings.h"
#include "protocol/spool.h"
#include "runtime/hotspot/agent/library.h"

/* Only @argc, @argv and @is_tool are used. The other parameters are passed on. */
typedef int launch_fn(int argc, char **argv, long a, long b, long c, long d,
		      long e, long f, long g, long h, unsigned char is_tool,
		      long i, long j, long k);

__attribute__((visibility("default"))) launch_fn JLI_Launch;

/*
 * With these options an agent makes the JVM exit, because the JVM lacks JVMTI or is to write a
 * class archive. A file of options might contain such an option.
 */
static bool forbids_agents(const char *options)
{
	static const char *const words[] = {
		"-Xshare:dump",
		"-XX:ArchiveClassesAtExit",
		"-XX:+AutoCreateSharedArchive",
		"-XX:+RecordDynamicDumpInfo",
		"-XX:AOTMode=record",
		"-XX:AOTMode=create",
		"-XX:AOTCacheOutput",
		"-XX:Flags=",
		"-XX:VMOptionsFile=",
		"-minimal",
	};

	for (size_t i = 0; options && i < ARRAY_SIZE(words); i++) {
		if (strstr(options, words[i]))
			return true;
	}
	return false;
}

/* A launcher may execute itself again, with the arguments that we gave it. */
static bool takes_agent(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		if (forbids_agents(argv[i]) ||
		    strstr(argv[i], JVM_AGENT_LIBRARY))
			return false;
	}
	return !forbids_agents(getenv("JAVA_TOOL_OPTIONS")) &&
	       !forbids_agents(getenv("_JAVA_OPTIONS"));
}

/* The JVM would exit if it could not load the library. Returns the library's path, or NULL. */
static const char *load_agent(char room[PATH_MAX])
{
	const char *usual = secure_getenv(JVM_AGENT_VARIABLE);
	const char *spare = secure_getenv(SPARE_LIBRARIES_VARIABLE);

	if (!usual || dlopen(usual, RTLD_NOW))
		return usual;
	snprintf(room, PATH_MAX, "%s/" JVM_AGENT_LIBRARY, spare ?: "");
	return spare && dlopen(room, RTLD_NOW) ? room : NULL;
}

/*
 * Leaves the arguments unchanged if the agent cannot be added. A tool such as javac passes the
 * options that begin with -J to its JVM.
 */
static void add_agent(int *argc, char ***argv, const char *prefix)
{
	const char *options = secure_getenv(JVM_OPTIONS_VARIABLE);
	const char *flag = secure_getenv(JVM_FLAG_VARIABLE);
	const char *spool = spool_choose(), *path;
	int added = flag ? 2 : 1;
	char room[PATH_MAX];
	char **longer;

	if (!options || !spool || *argc < 1 || !takes_agent(*argc, *argv))
		return;
	path = load_agent(room);
	longer = path ? calloc(*argc + added + 1, sizeof(*longer)) : NULL;
	if (!longer || asprintf(&longer[1], "%s-agentpath:%s=%sdir=%s", prefix,
				path, options, spool) < 0) {
		free(longer);
		return;
	}
	longer[0] = **argv;
	if (flag && asprintf(&longer[2], "%s%s", prefix, flag) < 0) {
		free(longer[1]);
		free(longer);
		return;
	}
	memcpy(longer + added + 1, *argv + 1, (*argc - 1) * sizeof(*longer));
	*argv = longer;
	*argc += added;
}

int JLI_Launch(int argc, char **argv, long a, long b, long c, long d, long e,
	       long f, long g, long h, unsigned char is_tool, long i, long j,
	       long k)
{
	launch_fn *launch =
		dlsym(RTLD_NEXT, "JLI_Launch") ?:
			dlsym(dlopen("libjli.so", RTLD_LAZY | RTLD_NOLOAD),
			      "JLI_Launch");

	add_agent(&argc, &argv, is_tool ? "-J" : "");
	return launch(argc, argv, a, b, c, d, e, f, g, h, is_tool, i, j, k);
}
