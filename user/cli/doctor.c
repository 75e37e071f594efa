// SPDX-License-Identifier: GPL-2.0-only
/* jitprof-read doctor: tries each thing that a recording needs. */

#include <linux/capability.h>
#include <stdio.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/error.h"
#include "base/library.h"
#include "base/text.h"
#include "cli/cli.h"
#include "launch/preload.h"
#include "runtime/switch-on.h"
#include "source/perf/rings.h"
#include "source/perf/tasks.h"
#include "source/skew.h"
#include "symbols/kallsyms.h"

#define STACK_FRAMES_WANTED 127

static const struct option words[] = {
	{ "help", no_argument, NULL, 'h' },
	{ 0 },
};

/* @text is a finding or, unless @ok, a cause with its cure after a semicolon. */
static void report(GString *out, bool ok, const char *title, const char *text)
{
	g_autofree char *clean = text_clean(text, strlen(text));
	char *cure = ok ? NULL : strstr(clean, "; ");

	if (cure)
		*cure = '\0';
	g_string_append_printf(out, "%-3s %-14s %s\n", ok ? "ok" : "NO", title,
			       clean);
	if (cure)
		g_string_append_printf(out, "%19sto mend: %s\n", "", cure + 2);
}

static bool report_attempt(GString *out, int ret, const char *title,
			   const char *gives)
{
	g_autofree char *why = failure_take();

	report(out, !ret, title, ret ? why : gives);
	return !ret;
}

static bool file_has(const char *path, const char *text)
{
	g_autofree char *contents = NULL;

	return g_file_get_contents(path, &contents, NULL, NULL) &&
	       strstr(contents, text);
}

/* Returns the source, or NULL. */
static struct source *check_module(GString *out)
{
	struct source *source = NULL;

	if (report_attempt(out, module_source_open(false, &source), "module",
			   "samples and code share one ordered clock") ||
	    !access(JITPROF_DEVICE, F_OK))
		return source;

	if (file_has("/sys/kernel/security/lockdown", "[integrity]") ||
	    file_has("/sys/module/module/parameters/sig_enforce", "Y"))
		report(out, false, "signing",
		       "this kernel loads only signed modules; enrol DKMS's key with 'sudo mokutil --import /var/lib/dkms/mok.pub', or sign jitprof.ko with the kernel's sign-file and a key that is enrolled");
	return NULL;
}

/*
 * Every recording needs process events, even with the module. The events are opened but never
 * enabled.
 */
static bool check_events(GString *out)
{
	g_autoptr(GArray) pids = g_array_new(FALSE, FALSE, sizeof(pid_t));
	struct target target = { pids, .on_exec = true };
	struct perf_rings rings;
	pid_t self = getpid();
	int ret;

	g_array_append_val(pids, self);
	ret = task_events_open(&rings, &target, false);
	perf_rings_close(&rings);
	return report_attempt(out, ret, "processes", "you may record your own");
}

static void check_machine(GString *out)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct caps[2] = { 0 };
	bool ok = proc_sysctl("perf_event_paranoid", 2) <= 0;

	syscall(SYS_capget, &header, caps);
	ok |= caps[CAP_TO_INDEX(CAP_SYS_ADMIN)].effective &
		      CAP_TO_MASK(CAP_SYS_ADMIN) ||
	      caps[CAP_TO_INDEX(CAP_PERFMON)].effective &
		      CAP_TO_MASK(CAP_PERFMON);
	report(out, ok, "machine",
	       ok ? "you may record all of it" :
		    "you may not record all of it; use sudo, or run 'sudo sysctl kernel.perf_event_paranoid=0'");
}

static void check_kernel(GString *out)
{
	bool visible = kallsyms_are_shown();

	report(out, visible, "kernel names",
	       visible ?
		       "its frames will be named" :
	       proc_sysctl("kptr_restrict", 0) > 1 ?
		       "the kernel hides its symbols; run 'sudo sysctl kernel.kptr_restrict=1', and use sudo" :
		       "the kernel hides its symbols from you; use sudo");

	if (proc_sysctl("perf_event_max_stack", STACK_FRAMES_WANTED) <
	    STACK_FRAMES_WANTED)
		report(out, false, "stacks",
		       "perf cuts them short; run 'sudo sysctl kernel.perf_event_max_stack=1024'");
	if (proc_sysctl("perf_event_max_sample_rate", LONG_MAX) < 1000)
		report(out, false, "rate",
		       "the kernel will pause sampling; run 'sudo sysctl kernel.perf_event_max_sample_rate=10000'");
}

static void check_clock(GString *out, struct source *source)
{
	g_autoptr(GArray) offsets =
		g_array_new(FALSE, TRUE, sizeof(struct cpu_offset));
	struct skew skew = skew_measure(source, true, offsets);
	bool ok = !skew.size || source->kind == JOURNAL_SOURCE_MODULE;
	g_autofree char *text =
		skew.size ?
			g_strdup_printf(
				"the CPUs are %s apart, %s", MICROS(skew.size),
				ok ? "and the module keeps the order" :
				     "so JIT code may be misnamed; load the module, and use sudo") :
			g_strdup_printf("no skew, to within %s",
					MICROS(skew.error));

	report(out, ok, "clock", text);
}

/* A runtime must create its jitdump, and map it executable. */
static void check_directory(GString *out, const char *path, const char *title,
			    const char *if_noexec)
{
	struct statvfs fs;

	if (access(path, W_OK) || statvfs(path, &fs))
		report(out, false, title,
		       *path == '.' ?
			       "you may not write here; change to another directory" :
			       "you may not write there; run 'sudo chmod 1777 /tmp'");
	else if (fs.f_flag & ST_NOEXEC)
		report(out, false, title, if_noexec);
	else
		report(out, true, title, "jitdumps can be written and shown");
}

static void check_library(GString *out)
{
	g_autofree char *path = library_path(PRELOAD_LIBRARY);
	bool usable = preload_library_is_usable(path);

	report(out, usable, "preloading",
	       usable ?
		       path :
		       "libjitprof-preload.so is missing, or in a path with a space or colon; build or install jitprof again, in a path with neither");
}

static void check_agent(GString *out)
{
	const struct runtime *runtime = runtime_with_agent();
	g_autofree char *path = library_path(runtime->agent.library);
	g_autofree char *title = g_strconcat(runtime->name, " agent", NULL);
	g_autofree char *flaw = g_strdup_printf(
		"%s is missing, or in a path with '='; build jitprof with %s or install it again, in a path without one",
		runtime->agent.library, runtime->agent.build_needs);
	bool usable = !access(path, R_OK) && !strchr(path, '=');

	report(out, usable, title, usable ? path : flaw);
}

/* Says nothing of a runtime that is not in PATH. */
static void check_runtime(GString *out, const struct runtime *runtime)
{
	const struct runtime_switching *switching = &runtime->switching;
	char *argv[] = { (char *)switching->doctors_command, NULL };
	g_autofree char *found = *argv ? g_find_program_in_path(*argv) : NULL;
	g_autofree char *path = found ? realpath(found, NULL) : NULL;
	g_autofree char *text = NULL;
	u8 hazard;

	if (!path || (switching->command_must_match_image &&
		      runtime_of_image(path) != runtime))
		return;

	hazard = switching->find_hazard ? switching->find_hazard(argv) :
					  HAZARD_NONE;
	if (hazard)
		text = g_strdup_printf("%s will go unnamed, as %s", path,
				       runtime_why_left_off(runtime, hazard));
	else
		text = g_strdup_printf("%s gives %s", path, switching->gives);
	report(out, !hazard, runtime->name, text);
}

int doctor_main(int argc, char **argv)
{
	int option = cli_next_option(argc, argv, ":h", words);
	g_autoptr(GString) out = g_string_new(NULL);
	struct source *source;
	bool can_record;

	if (option >= 0)
		return option == 'h' ? cli_print_help() : EXIT_USAGE;
	if (optind < argc) {
		failure_set(
			"doctor takes no argument such as '%s'; see jitprof-read --help",
			argv[optind]);
		return EXIT_USAGE;
	}

	source = check_module(out) ?: perf_source_open(false);
	can_record = check_events(out);
	if (can_record)
		check_machine(out);
	check_kernel(out);
	check_clock(out, source);
	source->ops->close(source);

	check_directory(
		out, ".", "directory",
		"it is on a noexec mount; change to a directory on another mount, or name such a directory with -o");
	check_directory(
		out, "/tmp", "/tmp",
		"it is noexec, so most runtimes give only a perf map; run 'sudo mount -o remount,exec /tmp'");
	check_library(out);
	check_agent(out);
	for (int id = 0; id < NR_SWITCHED_RUNTIMES; id++)
		check_runtime(out, runtime_at(id));

	g_string_append(out, can_record ? "jitprof-read can record here.\n" :
					  "jitprof-read CANNOT record here.\n");
	return cli_print(out->str) || !can_record;
}
