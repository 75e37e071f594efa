// SPDX-License-Identifier: GPL-2.0-only

#include "diagnosis/findings.h"
#include "base/search.h"

#define SAMPLES_MIN 30

bool finding_is_hot(const struct process_overview *process, u64 samples,
		    u32 percent)
{
	return samples >= SAMPLES_MIN &&
	       samples * 100 >= process->samples * percent;
}

struct finding *finding_create(GPtrArray *findings, struct finding finding)
{
	finding.evidence = g_ptr_array_new_with_free_func(g_free);
	g_ptr_array_add(findings, g_memdup2(&finding, sizeof(finding)));
	return findings->pdata[findings->len - 1];
}

void finding_add_evidence(struct finding *finding, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_ptr_array_add(finding->evidence, g_strdup_vprintf(format, args));
	va_end(args);
}

char *finding_headline(const struct finding *finding)
{
	const struct function *function = finding->function;

	return g_strdup_printf("%s (%s) %s",
			       function->is_member ? function->label :
						     function->name,
			       finding->place, finding->fact);
}

static void destroy_finding(void *data)
{
	struct finding *finding = data;

	g_free(finding->place);
	g_free(finding->fact);
	g_ptr_array_unref(finding->evidence);
	g_free(finding);
}

static int larger_first(const void *left, const void *right)
{
	const struct finding *a = *(void *const *)left,
			     *b = *(void *const *)right;

	return COMPARE(b->samples, a->samples) ?: strcmp(a->place, b->place);
}

/* With split tiers, no function would ever seem to have left its tier. */
GPtrArray *findings_find(const struct histories *histories)
{
	GPtrArray *findings = g_ptr_array_new_with_free_func(destroy_finding);

	if (histories->overview->profile->splits_tiers)
		return findings;
	findings_add_deopts(findings, histories);
	findings_add_cold(findings, histories);
	findings_add_calls(findings, histories);
	g_ptr_array_sort(findings, larger_first);
	return findings;
}
