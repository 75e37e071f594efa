// SPDX-License-Identifier: GPL-2.0-only
/* The report on why JIT code is slow, for a terminal. */

#include "diagnosis/findings.h"
#include "diagnosis/warm-up.h"
#include "diagnosis/words.h"
#include "output/output.h"

#define FUNCTIONS_DEFAULT 10
#define PROCESSES_DEFAULT 5
#define COMPILATIONS_DEFAULT 16

struct report {
	FILE *file;
	const struct profile *profile;
	u32 rows; /* as --rows gave it, or 0 */
	struct overview overview;
	struct histories histories;
	GPtrArray *findings;
};

static void print_fact(void *file, const char *title, const char *text)
{
	fprintf(file, "  %-9s %s\n", title, text);
}

static void print_overview(const struct report *report,
			   const struct process_overview *process)
{
	fprintf(report->file, "\n%s %u (%s): %s sample%s\n",
		process->thread->runtime, process->thread->pid,
		process->thread->process_title, COUNT(process->samples),
		PLURAL(process->samples));
	words_for_each_fact(process, print_fact, report->file);
}

static void print_compilation(const struct report *report,
			      const struct compilation *compilation)
{
	g_autofree char *end =
		compilation_describe_end(compilation, report->profile);
	g_autofree char *tier = compilation_describe_tier(compilation);
	const struct code_event *load = compilation->load;

	fprintf(report->file, "    %10s  %-18s %9s %9s  %s\n",
		load->is_sighting ? "not known" :
				    TIME_IN(report->profile, load->time),
		tier, COUNT(load->code->size), COUNT(compilation->samples),
		end);
}

/* Of very many compilations, the first and the last are shown. */
static void print_history(const struct report *report,
			  const struct history_of_function *history)
{
	const GPtrArray *all = history->compilations;
	guint half = report->rows == UINT32_MAX ? all->len :
						  COMPILATIONS_DEFAULT / 2;
	u64 rest = history->samples - history->interpreted, left_out = 0;

	fprintf(report->file, "\n  %s  %s\n",
		SHARE(history->samples, history->process->samples),
		history->function->label);
	fprintf(report->file, "    %10s  %-18s %9s %9s  %s\n", "loaded", "tier",
		"bytes", "samples", "end");
	if (history->interpreted)
		fprintf(report->file, "    %10s  %-18s %9s %9s\n", "",
			"interpreter", "", COUNT(history->interpreted));
	for (guint i = 0; i < all->len; i++) {
		const struct compilation *compilation = all->pdata[i];

		rest -= compilation->samples;
		if (i < half || i + half >= all->len)
			print_compilation(report, compilation);
		else
			left_out += compilation->samples;
		if (i >= half && i + half + 1 == all->len)
			fprintf(report->file,
				"    %10s  %-18s %9s %9s  in %s more, which --rows all shows\n",
				"", "...", "", COUNT(left_out),
				COUNT(all->len - 2 * half));
	}
	if (rest)
		fprintf(report->file, "    %10s  %-18s %9s %9s\n", "",
			"other code", "", COUNT(rest));
}

static bool has_finding(const struct report *report,
			const struct history_of_function *history)
{
	for (guint i = 0; i < report->findings->len; i++) {
		const struct finding *finding = report->findings->pdata[i];

		if (finding->function == history->function &&
		    finding->process == history->process)
			return true;
	}
	return false;
}

/* Without --rows, a function needs a hundredth of the samples. */
static void print_histories(const struct report *report,
			    const struct process_overview *process)
{
	const GPtrArray *all = report->histories.all;
	u32 shown = 0;

	for (guint i = 0; i < all->len; i++) {
		const struct history_of_function *history = all->pdata[i];
		bool is_hot = report->rows ? shown < report->rows :
					     shown < FUNCTIONS_DEFAULT &&
						     history->samples * 100 >=
							     process->samples;

		if (history->process != process ||
		    !(is_hot || has_finding(report, history)))
			continue;
		if (!shown++)
			fputs("\nHot functions, by the samples in their own code\n",
			      report->file);
		print_history(report, history);
	}
}

static void print_findings(const struct report *report,
			   const struct process_overview *process)
{
	u32 number = 0;

	fputs("\nFindings\n", report->file);
	for (guint i = 0; i < report->findings->len; i++) {
		const struct finding *finding = report->findings->pdata[i];
		g_autofree char *headline = NULL;

		if (finding->process != process)
			continue;
		headline = finding_headline(finding);
		fprintf(report->file, "\n  %u. %s  %s\n", ++number,
			SHARE(finding->samples, process->samples), headline);
		for (guint j = 0; j < finding->evidence->len; j++)
			fprintf(report->file, "       %s\n",
				(char *)finding->evidence->pdata[j]);
	}
	if (!number)
		fputs("\n  None.\n", report->file);
}

static void print_processes(const struct report *report)
{
	const GPtrArray *processes = report->overview.processes;
	guint count = report->rows == UINT32_MAX ?
			      processes->len :
			      MIN(processes->len, PROCESSES_DEFAULT);

	for (guint i = 0; i < count; i++) {
		print_overview(report, processes->pdata[i]);
		print_histories(report, processes->pdata[i]);
		print_findings(report, processes->pdata[i]);
	}
	if (count < processes->len)
		fprintf(report->file,
			"\nAnd %s more processes, which --pid or --rows all shows.\n",
			COUNT(processes->len - count));
	if (!count)
		fputs("No process with such samples runs a runtime whose tiers jitprof knows.\n",
		      report->file);
}

static void write_jit(FILE *file, const struct profile *profile,
		      const struct output_options *options)
{
	struct report report = { file, profile, options->rows };
	g_autofree char *kinds = NULL;

	overview_init(&report.overview, profile);
	warm_ups_measure(&report.overview);
	histories_init(&report.histories, &report.overview);
	report.findings = findings_find(&report.histories);

	kinds = words_of_kinds(report.overview.kinds);
	fprintf(file, "%s sample%s of CPU time%s%s\n",
		COUNT(report.overview.samples), PLURAL(report.overview.samples),
		*kinds ? ": " : "", kinds);
	print_processes(&report);

	g_ptr_array_unref(report.findings);
	histories_exit(&report.histories);
	overview_exit(&report.overview);
}

const struct output output_jit = {
	.name = "jit",
	.needs_addresses = true,
	.needs_loads = true,
	.is_about_code = true,
	.takes = OUTPUT_TAKES_ROWS,
	.write = write_jit,
};
