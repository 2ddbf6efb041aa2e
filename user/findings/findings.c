// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Runs the table's tests, and ranks what they find. */
#include "findings/findings.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "findings/inquiry.h"

const char *severity_name(enum severity severity)
{
	static const char *const names[] = { "high", "medium", "low", "info" };

	return names[severity];
}

/* Ties go by the table and the text, so that the order of the series does not show. */
static bool comes_before(const struct finding *a, const struct finding *b)
{
	if (a->severity != b->severity)
		return a->severity < b->severity;
	if (fabs(a->stake_ns - b->stake_ns) >= 1)
		return a->stake_ns > b->stake_ns;
	return a->code != b->code ? a->code < b->code : strcmp(a->summary, b->summary) < 0;
}

void inquiry_report(struct inquiry *inquiry, struct finding *finding)
{
	struct findings *list = inquiry->findings;
	size_t at = list->count;

	if (!finding_phrase(finding))
		return;
	while (at && comes_before(finding, &list->items[at - 1]))
		at--;
	if (at == FINDINGS_KEPT)
		return;
	if (list->count < FINDINGS_KEPT) {
		struct finding *grown = reallocarray(list->items, list->count + 1, sizeof(*grown));

		if (!grown) {
			inquiry->error = -ENOMEM;
			return;
		}
		list->items = grown;
		list->count++;
	}
	memmove(list->items + at + 1, list->items + at, (list->count - 1 - at) * sizeof(*finding));
	list->items[at] = *finding;
}

static const char *all_clear_without_findings(const struct inquiry *inquiry)
{
	inquiry_for_streams(stream, inquiry)
		if (stream->frames >= FEWEST_FRAMES)
			return "Nothing is wrong: no frame was late.";
	if (inquiry->stream_count)
		return "Nothing is wrong, but there were too few frames to judge their rate.";
	if (inquiry_total(inquiry, METRIC_JOB_RUN) || inquiry_total(inquiry, METRIC_JOB_LATENCY))
		return "Nothing is wrong with the GPU's work. No frames were seen.";
	if (inquiry_saw_work(inquiry))
		return "Little to judge: the GPU was in use, but neither jobs nor frames were seen.";
	return "Nothing to judge: no GPU work and no frames were seen.";
}

static void sum_up(const struct inquiry *inquiry, struct findings *findings)
{
	const struct finding *first = findings->items;

	if (!first || first->severity == SEVERITY_INFO)
		snprintf(findings->all_clear, sizeof(findings->all_clear), "%s%s%s",
			 first ? "Nothing is wrong: " : all_clear_without_findings(inquiry),
			 first ? first->summary : "",
			 first && first->estimate ? " (estimate)" : "");
}

int findings_make(struct findings *findings, const struct snapshot *snapshot,
		  const struct filter *filter)
{
	struct inquiry inquiry = { snapshot, filter ? *filter : (struct filter){ 0 },
				   .findings = findings };

	findings_clear(findings);
	inquiry.error = actors_gather(&inquiry) ?: streams_gather(&inquiry);
	if (!inquiry.error) {
		blames_gather(&inquiry);
		limits_gather(&inquiry);
		for (enum finding_code code = FINDING_NONE + 1; code < FINDING_CODES; code++)
			finding_kinds[code].test(&inquiry, code);
		sum_up(&inquiry, findings);
	}
	free(inquiry.streams);
	actors_free(&inquiry);
	return inquiry.error;
}

void findings_clear(struct findings *findings)
{
	free(findings->items);
	*findings = (struct findings){ 0 };
}

/* Nine digits hold a nanosecond in a second, and print alike at any greater precision. */
static json_t *number_json(double value)
{
	char text[32];

	if (value == floor(value) && fabs(value) < 0x1p53)
		return json_integer((json_int_t)value);
	snprintf(text, sizeof(text), "%.9g", value);
	return json_real(strtod(text, NULL));
}

json_t *finding_json(const struct finding *finding)
{
	json_t *labels = json_object(), *evidence = json_array();

	for (size_t i = 0; i < FINDING_WORDS && finding->words[i].key; i++)
		if (finding->words[i].is_label)
			json_object_set_new(labels, finding->words[i].key,
					    json_string(finding->words[i].text));
	for (size_t i = 0; i < FINDING_FIGURES && finding->evidence[i].name; i++)
		json_array_append_new(evidence,
				      json_pack("{ss so}", "name", finding->evidence[i].name,
						"value", number_json(finding->evidence[i].value)));
	return json_pack("{ss ss so ss so ss sb so}", "code", finding_kinds[finding->code].code,
			 "severity", severity_name(finding->severity), "labels", labels, "summary",
			 finding->summary, "evidence", evidence, "advice", finding->advice,
			 "estimate", finding->estimate, "at_stake_seconds",
			 number_json(finding->stake_ns / NS_PER_S));
}

json_t *findings_json(const struct findings *findings)
{
	json_t *all = json_array();

	findings_for_each(finding, findings) {
		if (json_array_append_new(all, finding_json(finding))) {
			json_decref(all);
			return NULL;
		}
	}
	return all;
}
