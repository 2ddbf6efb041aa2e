// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The tables of displays, of GPU cost per frame, and of late frames. */
#include "views/text/frames.h"

#include <stdlib.h>

#include "snapshots/apps.h"
#include "snapshots/derived.h"
#include "util/text.h"
#include "util/units.h"
#include "views/text/words.h"

#define NAME_COLUMNS 28
#define COST_ROWS 12
#define CAUSE_ROWS 12
#define WORST_SHOWN 5

struct title {
	char text[256];
};

static struct title safe(const char *hostile)
{
	struct title title;

	text_printable(title.text, sizeof(title.text), hostile, !text_locale_is_utf8());
	return title;
}

static struct title in_column(const char *hostile)
{
	struct title title;

	text_fit(title.text, sizeof(title.text), safe(hostile).text, NAME_COLUMNS);
	return title;
}

static struct words display_of(const struct series *series)
{
	return words_display(series_text(series, "card"), series_text(series, "crtc"));
}

static u64 total_under(const struct snapshot *snapshot, enum metric_id metric,
		       const struct series *owner)
{
	return snapshot_total(snapshot, metric, owner->labels, owner->label_count);
}

static void write_display(FILE *file, const struct snapshot *snapshot, const struct series *display,
			  size_t *count)
{
	const struct series *flips = snapshot_find_like(snapshot, METRIC_FLIPS, display);
	const struct series *period = snapshot_find_like(snapshot, METRIC_REFRESH_PERIOD, display);
	char refresh[24] = "-", rate[32] = "-";

	if (!(*count)++)
		fprintf(file, "%-*s %10s %10s %10s %10s\n", NAME_COLUMNS + 2, "Displays", "flips",
			"per second", "refresh", "late");
	if (period && period->value)
		snprintf(refresh, sizeof(refresh), "%.1f Hz", derived_rate(1, period->value));
	fprintf(file, "  %s ", in_column(display_of(display).text).text);
	if (flips && !isnan(derived_series_rate(snapshot, flips)))
		snprintf(rate, sizeof(rate), "%.1f", derived_series_rate(snapshot, flips));
	if (flips)
		fprintf(file, "%10llu %10s %10s %10llu\n", flips->value, rate, refresh,
			total_under(snapshot, METRIC_LATE_FRAMES, flips));
	else
		fprintf(file, "%10s %10s %10s %10s\n", "-", "-", refresh, "-");
}

static size_t write_displays(FILE *file, const struct snapshot *snapshot)
{
	size_t count = 0;

	snapshot_for_metric(flips, snapshot, METRIC_FLIPS)
		write_display(file, snapshot, flips, &count);
	/* A trace may hold vblanks alone. */
	snapshot_for_metric(period, snapshot, METRIC_REFRESH_PERIOD)
		if (!snapshot_find_like(snapshot, METRIC_FLIPS, period))
			write_display(file, snapshot, period, &count);
	if (count)
		fputc('\n', file);
	return count;
}

static int by_value_falling(const void *left, const void *right)
{
	const struct series *const *a = left, *const *b = right;

	return ((*a)->value < (*b)->value) - ((*a)->value > (*b)->value);
}

/* A metric's series that are above 0, the largest first. The caller frees the array. */
static const struct series **ranked(const struct snapshot *snapshot, enum metric_id metric,
				    size_t *count)
{
	const struct series **all = calloc(snapshot->series_count + 1, sizeof(struct series *));

	*count = 0;
	if (!all)
		return NULL;
	snapshot_for_metric(series, snapshot, metric)
		if (series->value)
			all[(*count)++] = series;
	qsort(all, *count, sizeof(struct series *), by_value_falling);
	return all;
}

static struct title owner_title(const struct series *series)
{
	const char *comm = series_label(series, "comm"), *pid = series_label(series, "pid");
	const char *uid = series_label(series, "uid");
	struct title title;

	if (comm && pid)
		snprintf(title.text, sizeof(title.text), "%s (%s)", comm, pid);
	else if (pid || uid)
		snprintf(title.text, sizeof(title.text), "%s %s", pid ? "pid" : "uid",
			 pid ? pid : uid);
	else
		text_copy(title.text, sizeof(title.text), comm ? comm : "all processes");
	return title;
}

/* For each frame, or with none for each second. */
static double cost_of(const struct snapshot *snapshot, enum metric_id metric, u64 amount,
		      const struct series *frames)
{
	return frames ? derived_cost(snapshot, metric, amount, frames) :
			derived_rate(amount, snapshot_observed_ns(snapshot, metric));
}

/* Without its newline. */
static void write_cost_row(FILE *file, const struct snapshot *snapshot, const struct series *busy)
{
	const char *gpu = series_label(busy, "gpu");
	u64 jobs = derived_jobs(total_under(snapshot, METRIC_JOB_RUN, busy),
				total_under(snapshot, METRIC_JOB_PREEMPTIONS, busy),
				total_under(snapshot, METRIC_JOB_LATENCY, busy));
	const struct series *frames = app_frames_or_flips(snapshot, busy);
	double cost_ns = cost_of(snapshot, busy->metric->id, busy->value, frames);
	char time[32] = "-", count[32] = "-";

	if (cost_ns < 0x1p64)
		snprintf(time, sizeof(time), "%s%s", busy->estimate ? "~" : "",
			 units_time((u64)cost_ns).text);
	if (jobs && !isnan(cost_ns))
		snprintf(count, sizeof(count), "%.2f",
			 cost_of(snapshot, METRIC_JOB_RUN, jobs, frames));
	fprintf(file, "  %s %10s %10s  %s", in_column(owner_title(busy).text).text, time, count,
		safe(gpu ? gpu : "").text);
	if (frames && frames->metric->id == METRIC_APP_FRAMES)
		fputs(", for each frame of its own", file);
}

/* A compositor that redraws an app's frame shows here, as work that the app does not explain. */
static void write_gpu_totals(FILE *file, const struct snapshot *snapshot,
			     const struct series **rows, size_t count)
{
	snapshot_for_metric(gpu, snapshot, METRIC_GPU_BUSY) {
		const struct series *busiest = NULL;
		size_t users = 0;

		for (size_t i = 0; i < count; i++)
			if (series_agree(rows[i], gpu, "gpu") && !users++)
				busiest = rows[i];
		if (users < 2)
			continue;
		write_cost_row(file, snapshot, gpu);
		fprintf(file, ", %.1f times the work of %s\n",
			(double)gpu->value / (double)busiest->value,
			safe(owner_title(busiest).text).text);
	}
}

static void write_cost(FILE *file, const struct snapshot *snapshot, enum metric_id metric)
{
	const struct series *display = snapshot_main_display(snapshot);
	size_t count;
	const struct series **rows = ranked(snapshot, metric, &count);

	if (count) {
		if (display)
			fprintf(file, "Cost per frame, against the flips of %s\n",
				safe(display_of(display).text).text);
		else
			fputs("Cost per second, since no display flipped\n", file);
		fprintf(file, "  %-*s %10s %10s\n", NAME_COLUMNS, "", "GPU time", "jobs");
		for (size_t i = 0; i < count && i < COST_ROWS; i++) {
			write_cost_row(file, snapshot, rows[i]);
			fputc('\n', file);
		}
		if (count > COST_ROWS)
			fprintf(file, "  and %zu more, which --json lists\n", count - COST_ROWS);
		write_gpu_totals(file, snapshot, rows, count);
		fputc('\n', file);
	}
	free(rows);
}

static void write_causes(FILE *file, const struct snapshot *snapshot, enum metric_id metric,
			 bool name_display)
{
	static const char *const keys[] = { "cause", "reason", "blocker" };
	size_t count;
	const struct series **rows = ranked(snapshot, metric, &count);

	if (count)
		fputs(metrics[metric].per_process ? "Late frames of apps, by cause\n" :
						    "Late frames, by cause\n",
		      file);
	for (size_t i = 0; i < count && i < CAUSE_ROWS; i++) {
		fprintf(file, "  %8llu ", rows[i]->value);
		if (metrics[metric].per_process)
			fprintf(file, " %s:", safe(owner_title(rows[i]).text).text);
		for (size_t key = 0; key < ARRAY_SIZE(keys); key++)
			if (series_label(rows[i], keys[key]))
				fprintf(file, "%s %s", key ? "," : "",
					safe(series_label(rows[i], keys[key])).text);
		if (name_display)
			fprintf(file, ", on %s", safe(display_of(rows[i]).text).text);
		fputs(rows[i]->estimate ? " (estimate)\n" : "\n", file);
	}
	if (count > CAUSE_ROWS)
		fprintf(file, "  and %zu more causes, which --json lists\n", count - CAUSE_ROWS);
	if (count)
		fputc('\n', file);
	free(rows);
}

static void write_worst(FILE *file, const struct snapshot *snapshot, bool name_display)
{
	size_t shown = 0;

	late_list_for_each(frame, &snapshot->late_frames) {
		bool on_display = name_display && frame->kind == LATE_FLIP;
		struct words display = words_display(frame->card, frame->crtc);
		char line[1024];

		if (shown == WORST_SHOWN || app_late_frame_is_echo(&snapshot->late_frames, frame))
			continue;
		if (!shown++)
			fputs("The worst late frames\n", file);
		fprintf(file, "  at %.3f s%s%s, %s\n", (double)frame->at_ns / NS_PER_S,
			on_display ? " on " : "", on_display ? safe(display.text).text : "",
			late_frame_describe(line, sizeof(line), frame));
		if (*late_frame_describe_stages(line, sizeof(line), frame))
			fprintf(file, "      %s\n", line);
		if (*late_frame_describe_gpu(line, sizeof(line), frame))
			fprintf(file, "      %s\n", line);
	}
	if (snapshot->late_frames.count)
		fputc('\n', file);
}

void frames_text_write(FILE *file, const struct snapshot *snapshot)
{
	bool several_displays = write_displays(file, snapshot) > 1;

	/* A CSF driver knows busy time only by user id. */
	write_cost(file, snapshot,
		   snapshot_has(snapshot, METRIC_PROCESS_BUSY) ? METRIC_PROCESS_BUSY :
								 METRIC_UID_BUSY);
	write_causes(file, snapshot, METRIC_APP_LATE_FRAMES, false);
	write_causes(file, snapshot, METRIC_LATE_FRAMES, several_displays);
	write_worst(file, snapshot, several_displays);
}
