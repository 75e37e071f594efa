// SPDX-License-Identifier: GPL-2.0-only

#include "cli/summary-jit.h"
#include "cli/summary-row.h"
#include "diagnosis/findings.h"
#include "diagnosis/words.h"

#define PROCESSES_LISTED 3
#define FINDINGS_LISTED 3

/* Takes over @text, which may be NULL. */
static void process_row(const char *title,
			const struct process_overview *process, char *text)
{
	if (text)
		row(title, "%s %u: %s", process->thread->runtime,
		    process->thread->pid, text);
	g_free(text);
}

static void print_events(const struct process_overview *process)
{
	process_row("pauses", process, words_of_pauses(process));
	process_row("jit", process, words_of_counts(process));
	for (guint i = 0; i < process->refusals->len; i++) {
		const struct runtime_event *refusal =
			process->refusals->pdata[i];

		process_row(refusal->flags & RUNTIME_NEVER ? "jit" : "missing",
			    process, words_of_refusal(process, refusal));
	}
}

static void print_findings(const struct overview *overview, const char *dir)
{
	g_autofree char *word = text_for_shell(dir);
	g_autoptr(GPtrArray) findings = NULL;
	struct histories histories;

	histories_init(&histories, overview);
	findings = findings_find(&histories);
	for (guint i = 0; i < MIN(findings->len, FINDINGS_LISTED); i++) {
		const struct finding *finding = findings->pdata[i];
		g_autofree char *headline = finding_headline(finding);

		row(i ? "" : "findings", "%6s  %s",
		    SHARE(finding->samples, overview->samples), headline);
	}
	row(findings->len ? "" : "findings",
	    "%s: jitprof-read convert %s -f jit",
	    findings->len ? "for the evidence" :
			    "none; for each hot function's compilations",
	    word);
	histories_exit(&histories);
}

static void print_asked_for(const struct overview *overview, const char *dir)
{
	const GPtrArray *processes = overview->processes;

	if (!processes->len) {
		row("jit",
		    "NO EVENTS, as no runtime that gives any had samples of CPU time");
		return;
	}
	for (guint i = 0; i < MIN(processes->len, PROCESSES_LISTED); i++)
		print_events(processes->pdata[i]);
	if (processes->len > PROCESSES_LISTED)
		row("", "and %s more processes",
		    COUNT(processes->len - PROCESSES_LISTED));
	if (!overview->profile->splits_tiers)
		print_findings(overview, dir);
}

void summary_print_jit(const struct recording *recording, const char *dir)
{
	g_autofree char *kinds = NULL, *caveat = NULL;
	struct overview overview;

	overview_init(&overview, recording->profile);
	if (overview.processes->len) {
		kinds = words_of_kinds(overview.kinds);
		caveat = words_of_unnamed_collector(
			overview.processes->pdata[0]);
		row("time", "%s", kinds);
	}
	if (caveat)
		row("", "%s", caveat);
	if (recording->journal.start->flags & JOURNAL_START_RUNTIME_EVENTS)
		print_asked_for(&overview, dir);
	overview_exit(&overview);
}
