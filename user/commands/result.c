// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "commands/result.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "snapshots/group.h"

const char *flag_by(const char *text, void *target)
{
	return group_parse(text, target) ?
		       "process, name, engine, gpu, cgroup or none, joined by commas" :
		       NULL;
}

/* The unit may be left out: job_run means job_run_seconds. */
static bool choose_metrics(struct metric_choice *choice, const char *name, int length)
{
	static const char *const endings[] = { "",	 "_seconds", "_total",	 "_seconds_total",
					       "_bytes", "_hertz",   "_celsius", "_ratio" };
	bool found = false;

	for (size_t i = 0; i < ARRAY_SIZE(endings) && !found; i++) {
		char pattern[128];

		snprintf(pattern, sizeof(pattern), "%.*s%s", length, name, endings[i]);
		for (int id = METRIC_NONE + 1; id < METRIC_COUNT; id++)
			if (!fnmatch(pattern, metrics[id].name, 0))
				found = choice->any = choice->wanted[id] = true;
	}
	return found;
}

const char *flag_metric(const char *text, void *target)
{
	do {
		size_t length = strcspn(text, ",");

		if (!choose_metrics(target, text, (int)length))
			return "a metric of docs/metrics.md, such as job_run_seconds or 'flip*'";
		text += length;
	} while (*text++);
	return NULL;
}

static enum result_format format_of_path(const char *path)
{
	const char *dot = path ? strrchr(path, '.') : NULL;

	if (!dot)
		return FORMAT_TEXT;
	if (!strcasecmp(dot, ".json") || !strcasecmp(dot, ".jsonl") || !strcasecmp(dot, ".ndjson"))
		return FORMAT_JSON;
	if (!strcasecmp(dot, ".html") || !strcasecmp(dot, ".htm"))
		return FORMAT_HTML;
	return strcasecmp(dot, ".csv") ? FORMAT_TEXT : FORMAT_CSV;
}

int result_format(const struct result_options *options, enum result_format *format)
{
	if (options->json + options->csv + options->html > 1)
		return log_error(-EINVAL, "choose one of --json, --csv and --html");
	*format = options->json ? FORMAT_JSON :
		  options->csv	? FORMAT_CSV :
		  options->html ? FORMAT_HTML :
				  format_of_path(options->path);
	return 0;
}

static bool is_wanted(const struct series *series, const void *options)
{
	return result_wants(options, series->metric);
}

void result_select(const struct result_options *options, struct snapshot *snapshot)
{
	if (options->metrics.any)
		snapshot_retain(snapshot, is_wanted, options);
}
