// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* gpu-top diff: what changed between two dumps, and whether that breaks a rule. */
#include <errno.h>
#include <string.h>

#include "commands/gate.h"
#include "commands/result.h"
#include "watch/dump_file.h"
#include "util/output.h"
#include "views/text/diff_view.h"
#include "views/html/report.h"

static int read_runs(const struct operands *operands, struct comparison *comparison)
{
	int error = 0;

	if (operands->count != 2)
		return log_error(-EINVAL, "diff takes two dumps, the earlier first; gpu-top merge "
					  "makes one of several");
	if (!strcmp(operands->items[0], "-") && !strcmp(operands->items[1], "-"))
		return log_error(-EINVAL, "only one of the dumps can come from standard input");
	for (int side = 0; side < 2 && !error; side++) {
		comparison->names[side] = operands->items[side];
		output_protect(operands->items[side]);
		error = dump_file_merge(operands->items[side], &comparison->runs[side]);
		error = error ? error : snapshot_spread_names(&comparison->runs[side]);
	}
	return error;
}

static int write_result(const struct diff_view *view, enum result_format format, const char *path)
{
	struct output output;
	int error = output_open(&output, path);

	if (error)
		return error;
	if (format == FORMAT_CSV)
		diff_csv_write(output.file, view);
	else if (format == FORMAT_JSON)
		error = diff_json_write(output.file, view);
	else if (format == FORMAT_HTML)
		error = report_write_diff(output.file, view);
	else
		error = diff_text_write(output.file, view);
	error = error ? error : output_finish(&output);
	output_abandon(&output);
	/* A reader that has left, such as head, must not turn a broken rule into a pass. */
	return error == -EPIPE ? 0 : error;
}

static int run_diff(const struct command *command, int argc, char **argv)
{
	struct result_options result = { 0 };
	struct gate gate = { 0 };
	const struct flag flags[] = {
		{ 0, "fail-if", "RULE",
		  "exit with 1 if this holds; repeatable. RULE is METRIC{LABEL=PATTERN}.STATISTIC, "
		  "> or <, and a limit: 10% or +2ms for the change, 5ms for B's own value",
		  flag_list, &gate.texts },
		FLAGS_RESULT(&result),
		{ 0 },
	};
	struct outcome outcome = { 0 };
	struct comparison comparison = { 0 };
	struct diff_view view = { &comparison, &outcome, .rules = gate.rules };
	enum result_format format = FORMAT_TEXT;
	struct operands operands = { 0 };
	int error = flags_parse(command, flags, argc, argv, &operands);
	bool broken;

	view.chosen = result.metrics.any ? result.metrics.wanted : NULL;
	view.rule_count = gate.texts.count;
	error = error ? error : result_format(&result, &format);
	error = error ? error : gate_parse(&gate, false);
	error = error ? error : read_runs(&operands, &comparison);
	error = error ? error : outcome_make(&outcome, &comparison, result.by);
	error = error ? error : gate_refuse_idle(&gate, &comparison);
	error = error ? error : write_result(&view, format, result.path);
	broken = !error && gate_tell(&gate, &comparison);
	outcome_clear(&outcome);
	compare_free(&comparison);
	return broken ? STATUS_RULE_BROKEN : command_status(error);
}

const struct command command_diff = {
	.name = "diff",
	.summary = "Whether the second of two dumps is better, and what changed.",
	.usage = "[FLAGS] A.json B.json",
	.examples = "  gpu-top diff before.json after.json\n"
		    "  gpu-top diff before.json after.json -o report.html\n"
		    "  gpu-top diff a.json b.json --fail-if 'job_run_seconds.p99>10%'\n"
		    "  gpu-top diff a.json b.json --fail-if 'job_wait_seconds{name=game}.p90>2ms'\n"
		    "  gpu-top diff a.json b.json --fail-if 'late_frames_total.share>0.5%'\n",
	.run = run_diff,
};
