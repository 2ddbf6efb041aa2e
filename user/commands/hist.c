// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* gpu-top hist: histograms over a time, a command's life, or until Ctrl-C. */
#include <errno.h>

#include "commands/gate.h"
#include "commands/result.h"
#include "commands/session.h"
#include "watch/replay.h"
#include "snapshots/dump.h"
#include "snapshots/filter.h"
#include "snapshots/group.h"
#include "snapshots/hardware.h"
#include "util/output.h"
#include "views/text/hist_csv.h"
#include "views/text/hist.h"
#include "views/html/report.h"

struct hist {
	struct watch_options watch;
	struct session_options timing;
	struct filter filter;
	struct result_options result;
	json_t *labels;
	struct gate gate;

	enum result_format format;
	struct session session;
	struct output output;
	unsigned int written; /* snapshots so far */
	bool filter_matched;
	struct heat *heat;
	struct findings findings;
	struct snapshot gated; /* the whole run for the rules: filtered, but of all metrics */
};

static bool filter_matches(const struct filter *filter, const struct snapshot *snapshot)
{
	bool by_process = filter->pid || filter->name;

	snapshot_for_each(series, snapshot)
		if ((!by_process || series->metric->per_process) &&
		    (!filter->gpu || series_label(series, "gpu")) && filter_accepts(filter, series))
			return true;
	return !by_process && !filter->gpu;
}

static bool is_reshaped(const struct hist *hist)
{
	return hist->result.by || hist->result.metrics.any;
}

/* Filters what was observed, and makes of it what was asked for: a copy, if it is reshaped. */
static int shape(struct hist *hist, struct snapshot *observed, struct snapshot *shaped)
{
	int error = session_describe(&hist->session, observed);

	error = error ? error : snapshot_add_labels(observed, hist->labels);
	error = error ? error : hardware_derive_gpus(observed);
	hist->filter_matched |= filter_matches(&hist->filter, observed);
	filter_apply(&hist->filter, observed);
	if (!error)
		error = is_reshaped(hist) ? group_copy(shaped, observed, hist->result.by) :
					    snapshot_absorb(shaped, observed);
	error = error ? error : hardware_derive_processes(shaped);
	result_select(&hist->result, shaped);
	snapshot_sort(shaped);
	return error;
}

static int write_text(struct hist *hist, const struct snapshot *observed,
		      const struct snapshot *shaped)
{
	const struct metric_choice *choice = &hist->result.metrics;
	const struct hist_view view = {
		.snapshot = shaped,
		.frames =
			result_wants(&hist->result, &metrics[METRIC_LATE_FRAMES]) ? observed : NULL,
		.findings = choice->any ? NULL : &hist->findings,
		.chosen = choice->any ? choice->wanted : NULL,
		.is_interval = hist->timing.interval_ns,
		.continues = hist->written,
	};

	return hist_text_write(hist->output.file, &view);
}

static int write_result(struct hist *hist, struct snapshot *observed)
{
	FILE *file = hist->output.file;
	struct snapshot shaped = { 0 };
	int error = findings_make(&hist->findings, observed, &hist->filter);

	error = error ? error : shape(hist, observed, &shaped);
	if (!error && hist->gate.texts.count)
		error = snapshot_merge(&hist->gated, is_reshaped(hist) ? observed : &shaped);
	if (!error && hist->format == FORMAT_JSON) {
		error = dump_write_findings(file, &shaped, hist->timing.interval_ns,
					    findings_json(&hist->findings));
	} else if (!error && hist->format == FORMAT_CSV) {
		if (!hist->written)
			hist_csv_write_heading(file);
		hist_csv_write(file, &shaped);
	} else if (!error && hist->format == FORMAT_HTML) {
		error = report_write_hist(file, &shaped, &hist->findings, hist->heat);
	} else if (!error) {
		error = write_text(hist, is_reshaped(hist) ? observed : &shaped, &shaped);
	}
	hist->written++;
	snapshot_clear(&shaped);
	return error ? error : output_flush(&hist->output);
}

static int add_to_heat(void *context, const struct snapshot *interval)
{
	struct hist *hist = context;
	struct snapshot copy = { 0 }, shaped = { 0 };
	int error = snapshot_merge(&copy, interval);

	error = error ? error : shape(hist, &copy, &shaped);
	error = error ? error : heat_add(hist->heat, &shaped);
	snapshot_clear(&copy);
	snapshot_clear(&shaped);
	return error;
}

/* A report is one page, whose heat map takes the intervals. */
static bool is_stream(const struct hist *hist)
{
	return hist->timing.interval_ns && hist->format != FORMAT_HTML;
}

static int take_interval(struct hist *hist, struct watch *watch, struct snapshot *interval)
{
	int error = watch_take(watch, interval);

	/* A pipe can end right behind an interval. */
	if (error || (hist->written && !interval->duration_ns && !interval->series_count))
		return error;
	return is_stream(hist) ? write_result(hist, interval) : add_to_heat(hist, interval);
}

static int gather(struct hist *hist, struct watch *watch)
{
	struct snapshot snapshot = { 0 };
	int more, error;

	if (hist->format == FORMAT_HTML && !hist->timing.interval_ns)
		replay_visit_parts(watch, add_to_heat, hist);
	do {
		more = session_step(&hist->session);
		error = more < 0 ? more : 0;
		if (!error && hist->timing.interval_ns)
			error = take_interval(hist, watch, &snapshot);
	} while (more && !error);
	if (!error && !is_stream(hist)) {
		error = watch_last_total(watch, &snapshot);
		error = error ? error : write_result(hist, &snapshot);
	}
	snapshot_clear(&snapshot);
	if (!error && !hist->filter_matched)
		log_note(
			"nothing that was seen fits -p, --name or --gpu; leave them out to see all");
	return error ? error : output_finish(&hist->output);
}

static int observe(struct hist *hist)
{
	const struct session_options *timing = &hist->timing;
	struct watch *watch = NULL;
	int error, status;

	hist->watch.observer.with_cgroup = hist->result.by & GROUP_CGROUP;
	error = watch_open(&hist->watch, &watch);
	if (!error)
		error = is_stream(hist) ? output_open_stream(&hist->output, hist->result.path) :
					  output_open(&hist->output, hist->result.path);
	if (!error && !watch->recorded)
		session_hint(timing, "watching");
	error = error ? error : session_begin(&hist->session, timing, watch);
	error = error ? error : gather(hist, watch);
	status = session_end(&hist->session, error);
	/* A reader that has left, such as head, must not turn a broken rule into a pass. */
	if (hist->gate.texts.count && (!error || error == -EPIPE)) {
		int verdict = gate_run(&hist->gate, &hist->gated, hist->result.by);

		status = status ? status : verdict;
	}
	snapshot_clear(&hist->gated);
	output_abandon(&hist->output);
	watch_close(watch);
	return status;
}

static int run_hist(const struct command *command, int argc, char **argv)
{
	struct heat heat = { 0 };
	struct hist hist = { .heat = &heat };
	const struct flag flags[] = {
		FLAGS_SESSION(&hist.timing),
		{ 'i', "interval", "INTERVAL", "write a result for each interval of this length",
		  flag_duration, &hist.timing.interval_ns },
		{ 'n', "count", "COUNT", "stop after this many intervals (of 1s without -i)",
		  flag_count, &hist.timing.count },
		FLAGS_FILTER(&hist.filter),
		FLAGS_RESULT(&hist.result),
		{ 0, "label", "KEY=VALUE", "note this in the dump; repeatable", flag_label,
		  &hist.labels },
		{ 0, "fail-if", "RULE",
		  "exit with 1 if this holds; repeatable. RULE is METRIC{LABEL=PATTERN}.STATISTIC, "
		  "> or <, and a limit such as 5ms",
		  flag_list, &hist.gate.texts },
		FLAGS_COUNTERS(&hist.watch),
		FLAGS_FROM(&hist.watch),
		FLAGS_FRAMES(&hist.watch),
		FLAGS_KERNEL(&hist.watch),
		{ 0 },
	};
	struct operands operands = { 0 };
	int status, error = flags_parse(command, flags, argc, argv, &operands);

	hist.timing.command = operands.items;
	hist.timing.command_keeps_stdout = output_is_named(hist.result.path);
	if (hist.timing.count && !hist.timing.interval_ns)
		hist.timing.interval_ns = NS_PER_S;
	error = error ? error : result_format(&hist.result, &hist.format);
	error = error ? error : gate_parse(&hist.gate, true);
	error = error ? error : session_check(&hist.timing, &hist.watch);
	status = error ? command_status(error) : observe(&hist);
	heat_clear(&heat);
	findings_clear(&hist.findings);
	json_decref(hist.labels);
	return status;
}

const struct command command_hist = {
	.name = "hist",
	.summary = "Histograms over a time, a command's life, or until Ctrl-C.",
	.usage = "[FLAGS] [-- COMMAND...]",
	.examples =
		"  sudo gpu-top hist -d 10\n"
		"  sudo gpu-top hist --delay 2 --label governor=performance -o a.json -- ./game\n"
		"  sudo gpu-top hist --fail-if 'late_frames_total.share>0.5%' -- ./game\n"
		"  sudo gpu-top hist -i 1 -o run.jsonl\n"
		"  gpu-top hist --from run.jsonl -o report.html\n"
		"  gpu-top hist --from trace.txt --by name --metric job_wait_seconds\n",
	.run = run_hist,
};
