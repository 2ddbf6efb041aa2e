// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "views/text/findings.h"

#include "views/text/table.h"

#define FINDINGS_SHOWN 5

struct words findings_text_sentence(const struct finding *finding)
{
	struct words words = { "" };

	words_add(&words, "", "%s", finding->summary);
	words_add(&words, " ", "%s", finding->estimate ? "(estimate)" : "");
	return words;
}

static void write_finding(FILE *file, const struct finding *finding)
{
	struct words lead = { "" }, advice = { "" };

	words_add(&lead, "", "  %-8s", severity_name(finding->severity));
	table_write_wrapped(file, lead.text, findings_text_sentence(finding).text);
	if (finding->severity == SEVERITY_INFO)
		return;
	words_add(&advice, "", "%s [%s]", finding->advice, finding_kinds[finding->code].code);
	table_write_wrapped(file, "     try  ", advice.text);
}

void findings_text_write(FILE *file, const struct findings *findings)
{
	if (*findings->all_clear) {
		table_write_wrapped(file, "", findings->all_clear);
		fputc('\n', file);
		return;
	}
	fputs("Findings\n", file);
	for (size_t i = 0; i < findings->count && i < FINDINGS_SHOWN; i++)
		write_finding(file, &findings->items[i]);
	if (findings->count > FINDINGS_SHOWN)
		fprintf(file, "  and %zu more, which --json lists\n",
			findings->count - FINDINGS_SHOWN);
	fputc('\n', file);
}
