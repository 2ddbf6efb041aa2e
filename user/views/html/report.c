// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The page is drawn by the scripts beside this file, from the JSON that --json would have written. */
#include "views/html/report.h"

#include <errno.h>
#include <stdlib.h>

#include "snapshots/apps.h"
#include "snapshots/derived.h"
#include "snapshots/dump.h"
#include "snapshots/group.h"
#include "snapshots/hardware.h"
#include "views/text/frames.h"

#define EMBED(name, path)                                                                  \
	__asm__(".pushsection .rodata\n" #name ":\n.incbin \"user/views/html/" path "\"\n" \
		".byte 0\n.popsection");                                                   \
	extern const char name[] __attribute__((visibility("hidden")))

EMBED(report_style, "style.css");
EMBED(report_page_script, "page.js");
EMBED(report_chart_script, "charts.js");
EMBED(report_hardware_script, "hardware.js");
EMBED(report_hist_script, "hist.js");
EMBED(report_diff_script, "diff.js");

static bool is_distribution(const struct series *series, const void *unused)
{
	return series->histogram.count;
}

static int join_neighbours(struct heat *heat)
{
	int error = 0;

	for (size_t i = 0; i < HEAT_COLUMNS; i += 2) {
		struct snapshot joined = heat->columns[i];

		error = error ? error : snapshot_merge(&joined, &heat->columns[i + 1]);
		snapshot_clear(&heat->columns[i + 1]);
		heat->columns[i] = (struct snapshot){ 0 };
		heat->columns[i / 2] = joined;
	}
	heat->count = HEAT_COLUMNS / 2;
	heat->joins++;
	return error;
}

int heat_add(struct heat *heat, const struct snapshot *interval)
{
	struct snapshot column = { .offset_ns = interval->offset_ns,
				   .duration_ns = interval->duration_ns };
	int error = snapshot_merge_series(&column, interval);

	late_list_clear(&column.late_frames);
	snapshot_retain(&column, is_distribution, NULL);
	/* Processes come and go over a long run; their names do not. */
	error = error ? error : group_by(&column, GROUP_NAME | GROUP_ENGINE | GROUP_GPU);
	if (!error && heat->intervals >> heat->joins == HEAT_COLUMNS)
		error = join_neighbours(heat);
	if (!error) {
		heat->count = (heat->intervals++ >> heat->joins) + 1;
		error = snapshot_merge(&heat->columns[heat->count - 1], &column);
	}
	snapshot_clear(&column);
	return error;
}

void heat_clear(struct heat *heat)
{
	for (size_t i = 0; i < heat->count; i++)
		snapshot_clear(&heat->columns[i]);
	heat->count = heat->intervals = heat->joins = 0;
}

/* The JSON of a page while it is being written. */
struct page_data {
	FILE *file;
	char *text;
	size_t length;
};

static int write_json(FILE *file, const char *key, json_t *value)
{
	fprintf(file, "\"%s\": ", key);
	if (!value)
		return -ENOMEM;
	json_dumpf(value, file, JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15));
	fputs(",\n", file);
	json_decref(value);
	return 0;
}

static json_t *figure_titles(void)
{
	json_t *titles = json_object();

	for (size_t i = 0; i < HARDWARE_FIGURES; i++)
		json_object_set_new(titles, hardware_figures[i].label,
				    json_string(hardware_figures[i].title));
	return titles;
}

static int begin_page(struct page_data *data)
{
	json_t *described;

	data->file = open_memstream(&data->text, &data->length);
	if (!data->file)
		return -ENOMEM;
	described = json_object();
	for (const struct metric *metric = metrics + 1; metric < metrics + METRIC_COUNT; metric++)
		json_object_set_new(
			described, metric->name,
			json_pack("{ss ss sb}", "title", words_metric(metric), "help", metric->help,
				  "per_process",
				  metric->per_process || metric_may_be_split(metric->id)));
	fprintf(data->file, "{\"buckets\": {\"first\": %d, \"last\": %d},\n", BUCKET_FIRST,
		BUCKET_LAST);
	return write_json(data->file, "metrics", described) ?:
		       write_json(data->file, "hardware_figures", figure_titles());
}

static int finish_page(FILE *file, struct page_data *data, const char *command, const char *script,
		       int error)
{
	if (!data->file)
		return error;
	fputc('}', data->file);
	if (fclose(data->file) || error) {
		free(data->text);
		return error ? error : -ENOMEM;
	}
	fprintf(file,
		"<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
		"<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
		"<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
		"style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
		"<title>gpu-top %s</title>\n<style>\n%s</style>\n<main></main>\n"
		"<noscript>This report draws itself with JavaScript. Without it, leave out --html "
		"for the same figures as text.</noscript>\n"
		"<script id=\"data\" type=\"application/json\">\n",
		command, report_style);
	/* These stand only inside strings, where a name could otherwise end the element. */
	for (const char *at = data->text; *at; at++)
		if (*at == '<' || *at == '>' || *at == '&')
			fprintf(file, "\\u%04x", *at);
		else
			fputc(*at, file);
	fprintf(file, "\n</script>\n<script>\n%s%s%s%s</script>\n</html>\n", report_page_script,
		report_chart_script, report_hardware_script, script);
	free(data->text);
	return 0;
}

static json_t *late_frame_lines(const struct snapshot *snapshot)
{
	json_t *lines = json_array();

	late_list_for_each(frame, &snapshot->late_frames) {
		char line[1024];

		if (!app_late_frame_is_echo(&snapshot->late_frames, frame))
			json_array_append_new(
				lines, json_pack("[fs]", (double)frame->at_ns / NS_PER_S,
						 late_frame_describe(line, sizeof(line), frame)));
	}
	return lines;
}

/* For each series of the dump, in its order. json_real() leaves out what is not a number. */
static json_t *figures(const struct snapshot *snapshot)
{
	json_t *all = json_array();

	snapshot_for_each(series, snapshot)
		json_array_append_new(
			all, json_pack("{so* so*}", "rate",
				       json_real(derived_series_rate(snapshot, series)), "mean",
				       json_real(derived_mean_ns(&series->histogram) / NS_PER_S)));
	return all;
}

int report_write_hist(FILE *file, const struct snapshot *snapshot, const struct findings *findings,
		      const struct heat *heat)
{
	struct page_data data = { 0 };
	int error = begin_page(&data);

	error = error ? error :
			write_json(data.file, "findings",
				   json_pack("{so ss}", "list", findings_json(findings),
					     "all_clear", findings->all_clear));
	error = error ? error : write_json(data.file, "figures", figures(snapshot));
	error = error ? error : write_json(data.file, "late_lines", late_frame_lines(snapshot));
	if (!error) {
		fputs("\"intervals\": [", data.file);
		for (size_t i = 0; !error && heat->count > 1 && i < heat->count; i++) {
			fputs(i ? "," : "", data.file);
			error = dump_write_interval(data.file, &heat->columns[i]);
		}
		fputs("],\n\"dump\": ", data.file);
		error = error ? error : dump_write(data.file, snapshot);
	}
	return finish_page(file, &data, "hist", report_hist_script, error);
}

int report_write_diff(FILE *file, const struct diff_view *view)
{
	struct page_data data = { 0 };
	int error = begin_page(&data);

	if (!error) {
		fputs("\"diff\": ", data.file);
		error = diff_json_write(data.file, view);
	}
	return finish_page(file, &data, "diff", report_diff_script, error);
}
