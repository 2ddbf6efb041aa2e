// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The frames screen: flip intervals over time, the stages of a frame, and the worst late frames. */
#include <math.h>
#include <string.h>

#include "snapshots/derived.h"
#include "views/text/frames.h"
#include "views/text/words.h"
#include "views/top/charts.h"
#include "views/top/screens.h"

#define AXIS_WIDTH 9
#define MAX_LISTED (2 * LATE_KINDS * LATE_FRAMES_KEPT)

static const struct {
	const char *name;
	const char *meaning;
} stages[] = {
	{ "wait-fence", "the GPU is still drawing" },
	{ "wait-apply", "drawn, not yet applied" },
	{ "wait-flip", "waiting for the vblank" },
	{ "on-screen", "until it is replaced" },
};

/* The first series of a display with this label's value. A NULL key takes any. */
static const struct series *find(const struct page *page, const struct inventory_display *display,
				 enum metric_id metric, const char *key, const char *value)
{
	snapshot_for_metric(series, page->snapshot, metric)
		if (inventory_display_has(display, series) &&
		    (!key || !strcmp(series_text(series, key), value)))
			return series;
	return NULL;
}

/* A NULL cause counts all. */
static u64 count_late(const struct page *page, const struct inventory_display *display,
		      const char *cause)
{
	u64 count = 0;

	snapshot_for_metric(series, page->snapshot, METRIC_LATE_FRAMES)
		if (inventory_display_has(display, series) &&
		    (!cause || !strcmp(series_text(series, "cause"), cause)))
			count += series->value;
	return count;
}

static void draw_late_count(struct pen *pen, const struct page *page,
			    const struct inventory_display *display)
{
	u64 late = count_late(page, display, NULL);
	struct words causes = { "" };

	pen_item(pen, "", late ? STYLE_BAD : STYLE_GOOD, "%llu late", late);
	for (const struct late_word *word = late_words; word->key && late; word++) {
		u64 count = strcmp(word->key, "cause") ? 0 : count_late(page, display, word->name);

		if (count)
			words_add(&causes, ", ", "%s %llu", word->name, count);
	}
	if (*causes.text && (int)strlen(causes.text) + 3 <= pen_room(pen))
		pen_format(pen, STYLE_PLAIN, " (%s)", causes.text);
}

void frames_draw_display(struct pen *pen, const struct page *page,
			 const struct inventory_display *display)
{
	const struct series *flips = find(page, display, METRIC_FLIPS, NULL, NULL);
	const struct series *period = find(page, display, METRIC_REFRESH_PERIOD, NULL, NULL);
	const struct series *gaps = find(page, display, METRIC_FLIP_INTERVAL, NULL, NULL);
	const struct series *age = find(page, display, METRIC_LAST_FLIP_AGE, NULL, NULL);
	struct reading rate = table_rate(page->table, METRIC_FLIPS, flips ? flips->value : 0);

	if (page->scene->inventory.display_count == 1)
		pen_text(pen, STYLE_BOLD, "display");
	else
		pen_text(pen, STYLE_BOLD,
			 words_display(*display->card ? display->card : "display", display->crtc)
				 .text);
	pen->x += 2;
	pen_item(pen, "", STYLE_PLAIN, "%s flips/s", column_format(COLUMN_RATE, rate).text);
	if (rate.known)
		draw_late_count(pen, page, display);
	if (period && period->value)
		pen_item(pen, "refresh", STYLE_PLAIN, "%s%.1f Hz", period->estimate ? "~" : "",
			 derived_rate(1, period->value));
	else
		pen_item(pen, "refresh", STYLE_PLAIN, "-");
	if (gaps && gaps->histogram.count)
		pen_item(pen, "longest gap", STYLE_PLAIN, "%s",
			 units_time(gaps->histogram.max_ns).text);
	else if (age)
		pen_item(pen, "idle for", STYLE_PLAIN, "%s", chart_span(age->value).text);
}

/* The scale ends at four times the best. */
float frames_chart_top(const float *values, int count)
{
	float least = INFINITY, most = 0;

	for (int i = 0; i < count; i++) {
		least = values[i] > 0 ? fminf(least, values[i]) : least;
		most = fmaxf(most, values[i]);
	}
	return most > 0 ? fminf(fmaxf(most, 2 * least), 4 * least) : 0;
}

static void draw_late_marks(struct pen pen, const float *late, int count)
{
	pen_right(&pen, STYLE_DIM, AXIS_WIDTH - 2, "late");
	pen.x = pen.right - 1 - count;
	for (int i = 0; i < count; i++)
		pen_repeat(&pen, STYLE_BAD,
			   late[i] <= 0 ? " " :
			   late[i] > 9	? "+" :
					  (char[]){ (char)('0' + (int)late[i]), 0 },
			   1);
}

static void draw_intervals(struct area area, const struct page *page,
			   const struct inventory_display *display)
{
	const struct top_history *history = &page->scene->history;
	int count = clamp(area.grid->width - AXIS_WIDTH - 2, 0, HISTORY_SAMPLES), height;
	float gaps[HISTORY_SAMPLES], late[HISTORY_SAMPLES], top;
	bool framed = area_room(&area) >= 5;
	struct pen pen;

	history_read(history, history_line(METRIC_FLIP_INTERVAL, display->card, display->crtc),
		     gaps, count);
	history_read(history, history_line(METRIC_LATE_FRAMES, display->card, display->crtc), late,
		     count);
	top = frames_chart_top(gaps, count);
	if (framed)
		chart_heading(area_line(&area), "Time between flips",
			      "the longest of each interval");
	height = area_room(&area) - 1 - framed;
	if (top <= 0 || height < 1) {
		pen = area_line(&area);
		pen_text(&pen, STYLE_DIM, top <= 0 ? "no flips lately" : "");
		return;
	}
	for (int i = 0; i < count; i++) {
		int x = area.grid->width - 1 - count + i;

		chart_columns((struct pen){ area.grid, x, area.y, x + 1 }, height,
			      late[i] > 0 ? STYLE_BAD : STYLE_SERIES + 1, &gaps[i], top);
	}
	for (int line = 0; line < height; line++) {
		pen = area_line(&area);
		pen_right(&pen, STYLE_DIM, AXIS_WIDTH - 2,
			  line % 2 ?
				  "" :
				  units_time((u64)((double)top * (height - line) / height)).text);
		pen_text(&pen, STYLE_DIM, grid_glyph(pen.grid, " │", " |"));
	}
	draw_late_marks(area_line(&area), late, count);
	pen = area_line(&area);
	pen.x += AXIS_WIDTH - 1;
	pen_text(&pen, STYLE_DIM, grid_glyph(pen.grid, "└", "+"));
	pen.right--;
	count = clamp(count, 0, history->count);
	chart_time_axis(pen, count, history_span_ns(history, count));
}

static void draw_times(struct pen pen, const char *name, const char *meaning,
		       const struct series *series)
{
	static const double shares[] = { 0.5, 0.99, 1 };
	bool known = series && series->histogram.count;

	pen_left(&pen, STYLE_PLAIN, 11, name);
	for (size_t i = 0; i < ARRAY_SIZE(shares); i++)
		pen_right(&pen, known ? STYLE_PLAIN : STYLE_DIM, 9,
			  known ? words_quantile(&series->histogram, shares[i], series->estimate)
					  .text :
				  "-");
	pen.x += 3;
	if (pen_room(&pen) >= 24)
		pen_text(&pen, STYLE_DIM, meaning);
}

static void draw_stages(struct area *area, const struct page *page,
			const struct inventory_display *display)
{
	const struct source *source = snapshot_source_of(page->snapshot, METRIC_FLIP_STAGE);
	const struct series *latency = NULL;
	struct pen pen = area_line(area);
	char meaning[128];

	pen_restyle(&pen, STYLE_HEADER);
	pen_left(&pen, STYLE_HEADER, 11, "stage");
	pen_format(&pen, STYLE_HEADER, "%9s%9s%9s", "p50", "p99", "max");
	draw_times(area_line(area), "interval", "from one flip to the next",
		   find(page, display, METRIC_FLIP_INTERVAL, NULL, NULL));
	if (!find(page, display, METRIC_FLIP_STAGE, NULL, NULL) &&
	    (!source || source->state != SOURCE_ACTIVE)) {
		pen = area_line(area);
		pen_left(&pen, STYLE_PLAIN, 11, "stages");
		pen_text(&pen, STYLE_DIM,
			 sources_reason(page, METRIC_FLIP_STAGE, "none seen").text);
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(stages); i++)
		draw_times(area_line(area), stages[i].name, stages[i].meaning,
			   find(page, display, METRIC_FLIP_STAGE, "stage", stages[i].name));
	snapshot_for_metric(series, page->snapshot, METRIC_FRAME_LATENCY)
		if (inventory_display_has(display, series) &&
		    (!latency || series->histogram.count > latency->histogram.count))
			latency = series;
	snprintf(meaning, sizeof(meaning), "request to screen%s%s",
		 latency && series_label(latency, "comm") ? ", for " : "",
		 latency ? series_text(latency, "comm") : "");
	draw_times(area_line(area), "latency", meaning, latency);
}

/* The selected one unfolds: its whole cause, its stages, and who had the GPU. */
static void draw_late_frame(struct area *area, const struct page *page,
			    const struct late_frame *frame, bool selected)
{
	const struct snapshot *now = &page->scene->interval;
	double ago =
		((double)(now->offset_ns + now->duration_ns) - (double)frame->at_ns) / NS_PER_S;
	struct pen pen = area_line(area);
	char text[512];
	int left;

	pen.x = 0;
	pen_text(&pen, STYLE_KEY, selected ? ">" : " ");
	if (ago < 120)
		snprintf(text, sizeof(text), "%.0f s ago", fmax(ago, 0));
	else
		snprintf(text, sizeof(text), "%.0f %s ago", ago / (ago < 7200 ? 60 : 3600),
			 ago < 7200 ? "min" : "h");
	if (pen.grid->width >= 60) {
		pen_right(&pen, STYLE_DIM, 10, text);
		pen.x += 2;
	}
	left = pen.x;
	if (*frame->crtc && page->scene->inventory.display_count > 1)
		pen_format(&pen, STYLE_DIM, "%s  ", words_display(frame->card, frame->crtc).text);
	late_frame_describe(text, sizeof(text), frame);
	area_wrap(area, pen, selected ? STYLE_BOLD : STYLE_PLAIN, text);
	for (int i = 0; selected && i < 2; i++) {
		if (!*(i ? late_frame_describe_gpu : late_frame_describe_stages)(text, sizeof(text),
										 frame))
			continue;
		pen = area_line(area);
		pen.x = left + 2;
		area_wrap(area, pen, STYLE_PLAIN, text);
	}
}

int frames_draw_worst(struct area *area, const struct page *page, int selected)
{
	const struct late_list *frames = page->view->since_start ?
						 &page->snapshot->late_frames :
						 &page->scene->history.late_frames;
	struct table_options options = view_table_options(page->view);
	const struct late_frame *listed[MAX_LISTED];
	int count = 0, first;
	struct pen pen;
	char note[48];

	late_list_for_each(frame, frames)
		if (count < MAX_LISTED && filter_accepts_late_frame(&options.filter, frame) &&
		    !app_late_frame_is_echo(frames, frame))
			listed[count++] = frame;
	snprintf(note, sizeof(note), "of the last %s",
		 chart_span(history_span_ns(&page->scene->history, HISTORY_SAMPLES)).text);
	if (!count && selected < 0)
		return 0;
	chart_heading(area_line(area), "Worst late frames",
		      page->view->since_start ? "since the start" : note);
	if (!count) {
		pen = area_line(area);
		pen_text(&pen, STYLE_GOOD, "none");
	}
	selected = selected < count ? selected : count - 1;
	first = clamp(selected - clamp((area_room(area) - 6) / 2, 0, count), 0, count);
	for (int i = first; i < count && area_room(area); i++)
		draw_late_frame(area, page, listed[i], i == selected);
	return count;
}

int frames_draw(struct area area, const struct page *page)
{
	const struct inventory *inventory = &page->scene->inventory;
	int room = area_room(&area), gap = room >= 28, apps = apps_count(page);
	const struct inventory_display *display;
	struct pen pen;

	area.y += gap;
	if (apps) {
		apps_draw(area_take(&area, 1 + clamp(apps, 1, room / 5)), page);
		area.y += gap;
		room = area_room(&area);
	}
	pen = area_line(&area);
	if (inventory->display_count) {
		display = &inventory->displays[clamp(page->view->display, 0,
						     inventory->display_count - 1)];
		frames_draw_display(&pen, page, display);
		area.y += gap;
		draw_intervals(
			area_take(&area, room < 18 + 4 * !!apps ? 3 : clamp(room / 3, 6, 15)), page,
			display);
		area.y += gap;
		if (room >= 14 + 4 * !!apps)
			draw_stages(&area, page, display);
	} else {
		pen_text(&pen, STYLE_BOLD, "display  ");
		area_wrap(&area, pen, STYLE_DIM,
			  sources_reason(page, METRIC_FLIPS, "no flips seen").text);
		if (!inventory->app_metrics)
			return 0;
	}
	area.y += gap;
	if (area_room(&area) >= 4)
		findings_draw_tally(&area, page);
	return clamp(frames_draw_worst(&area, page, page->view->scroll) - 1, 0, 1 << 24);
}
