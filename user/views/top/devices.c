// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The overview's GPUs: clock, memory, power and faults, and a meter with history per engine. */
#include <math.h>
#include <string.h>

#include "snapshots/derived.h"
#include "snapshots/hardware.h"
#include "views/text/words.h"
#include "views/top/charts.h"
#include "views/top/screens.h"

#define UID_METERS 4
#define MAX_METERS (1 + INVENTORY_ENGINES + UID_METERS)
#define PANEL_MIN_WIDTH 26
#define STUCK_NS NS_PER_S

struct meter {
	char label[INVENTORY_NAME_SIZE];
	struct reading share;
	u64 line;     /* of the history */
	u64 stuck_ns; /* how long its job has run, if that is too long */
};

struct device {
	const struct row *total;
	int meter_count;
	struct meter meters[MAX_METERS];
};

/* From the most detail to the least; above 0, the height of a panel's chart. */
enum detail {
	DETAIL_TALLEST = 8,
	DETAIL_LOWEST_PANEL = 3,
	DETAIL_METERS = 0,
	DETAIL_SHARES = -1,
	DETAIL_LINE = -2,
};

#define for_gpu_series(series, page, total, metric)                                \
	snapshot_for_metric(series, (page)->snapshot, metric)                      \
		if (strcmp(series_text(series, "gpu"), (total)->gpu->name) != 0) { \
		} else

static bool has(const struct row *total, enum metric_id metric)
{
	return total->gpu->metrics & METRIC_BIT(metric);
}

static struct meter *add_meter(struct device *device, const struct page *page,
			       enum metric_id metric, const char *part, u64 ns)
{
	struct meter *meter = &device->meters[device->meter_count++];

	*meter = (struct meter){ .share = table_share(page->table, metric, ns),
				 .line = history_line(metric, device->total->gpu->name, part) };
	meter->share.estimate = device->total->estimated & METRIC_BIT(metric);
	snprintf(meter->label, sizeof(meter->label), "%s%s",
		 metric == METRIC_UID_BUSY ? "uid " : "", *part ? part : "busy");
	return meter;
}

static void add_uid_meters(struct device *device, const struct page *page)
{
	const struct series *busiest[UID_METERS + 1] = { 0 };

	for_gpu_series(series, page, device->total, METRIC_UID_BUSY) {
		int at = UID_METERS;

		for (; at && (!busiest[at - 1] || busiest[at - 1]->value < series->value); at--)
			busiest[at] = busiest[at - 1];
		busiest[at] = series;
	}
	for (int i = 0; i < UID_METERS && busiest[i]; i++) {
		struct meter *meter = add_meter(device, page, METRIC_UID_BUSY,
						series_text(busiest[i], "uid"), busiest[i]->value);
		const char *package = strrchr(series_text(busiest[i], "app"), '.');

		if (package)
			snprintf(meter->label, sizeof(meter->label), "%s", package + 1);
	}
}

static void read_device(struct device *device, const struct page *page, const struct row *total)
{
	const struct inventory_gpu *gpu = total->gpu;

	device->total = total;
	device->meter_count = 0;
	if (has(total, METRIC_GPU_BUSY))
		add_meter(device, page, METRIC_GPU_BUSY, "", total->values[METRIC_GPU_BUSY]);
	for (int i = 0; i < gpu->engine_count && has(total, METRIC_ENGINE_BUSY); i++) {
		struct meter *meter = add_meter(device, page, METRIC_ENGINE_BUSY, gpu->engines[i],
						total->engine_ns[i]);

		for_gpu_series(series, page, total, METRIC_JOB_OLDEST_RUNNING)
			if (series->value >= STUCK_NS &&
			    inventory_engine(gpu, series_text(series, "engine")) == i)
				meter->stuck_ns = series->value;
	}
	if (!has(total, METRIC_ENGINE_BUSY))
		add_uid_meters(device, page);
}

static struct quantity percent(struct reading share)
{
	struct quantity text = column_format(COLUMN_SHARE, share);

	if (share.known)
		strncat(text.text, "%", sizeof(text.text) - strlen(text.text) - 1);
	return text;
}

static struct quantity rate(const struct page *page, enum metric_id metric, u64 count)
{
	return column_format(COLUMN_RATE, table_rate(page->table, metric, count));
}

/* The share of time on, or for a driver with other states, in the commonest. */
static void draw_domain(struct pen *pen, const struct page *page, const struct row *total,
			const char *domain)
{
	const char *state = "on";
	const struct label place[] = { { "gpu", total->gpu->name }, { "domain", domain } };
	u64 ups = snapshot_total(page->snapshot, METRIC_POWER_UPS, LIST(place));
	u64 all_ns = 0, on_ns = 0, most_ns = 0;
	bool on_or_off = true, is_whole = !strcmp(domain, "gpu") || !strcmp(domain, "device");
	char more[48] = "";

	for_gpu_series(series, page, total, METRIC_POWER_STATE) {
		const char *name = series_text(series, "state");

		if (strcmp(series_text(series, "domain"), domain) != 0)
			continue;
		all_ns += series->value;
		on_ns += strcmp(name, "on") ? 0 : series->value;
		on_or_off &= !strcmp(name, "on") || !strcmp(name, "off");
		if (series->value > most_ns) {
			most_ns = series->value;
			state = name;
		}
	}
	if (ups && pen->grid->width >= 100)
		snprintf(more, sizeof(more), ", %s power-ups/s",
			 rate(page, METRIC_POWER_UPS, ups).text);
	if (all_ns)
		pen_item(pen, is_whole ? "power" : domain, STYLE_PLAIN, "%s %s%.0f%%%s",
			 on_or_off ? "on" : state,
			 total->estimated & METRIC_BIT(METRIC_POWER_STATE) ? "~" : "",
			 100.0 * (double)(on_or_off ? on_ns : most_ns) / (double)all_ns, more);
}

/* The shader cores matter most, and come first. */
static int list_domains(const char **domains, int most, const struct page *page,
			const struct row *total)
{
	int count = 0;

	for_gpu_series(series, page, total, METRIC_POWER_STATE) {
		const char *domain = series_text(series, "domain");
		int at = 0;

		while (at < count && strcmp(domains[at], domain) != 0)
			at++;
		if (at < count || count == most)
			continue;
		for (count++;
		     at && (!strcmp(domain, "shader") || (strcmp(domains[at - 1], "shader") != 0 &&
							  strcmp(domains[at - 1], domain) > 0));
		     at--)
			domains[at] = domains[at - 1];
		domains[at] = domain;
	}
	return count;
}

static void draw_trouble(struct pen *pen, const struct page *page, const struct device *device)
{
	const struct row *total = device->total;
	const struct label kind[] = { { "gpu", total->gpu->name }, { "fault", "fatal" } };
	u64 fatal = snapshot_total(page->snapshot, METRIC_PAGE_FAULTS, LIST(kind));

	for (int i = 0; i < device->meter_count; i++)
		if (device->meters[i].stuck_ns)
			pen_item(pen, "", STYLE_BAD, "! a %s job has run %s",
				 device->meters[i].label,
				 chart_span(device->meters[i].stuck_ns).text);
	if (fatal)
		pen_item(pen, "! fatal faults", STYLE_BAD, "%llu", fatal);
	if (total->values[METRIC_JOB_FAILURES])
		pen_item(pen, "! failed jobs", STYLE_BAD, "%llu",
			 total->values[METRIC_JOB_FAILURES]);
	if (total->values[METRIC_GPU_RESETS])
		pen_item(pen, "! resets", STYLE_BAD, "%llu", total->values[METRIC_GPU_RESETS]);
}

static void draw_gauge(struct pen *pen, const char *label, const struct row *total,
		       enum metric_id metric, struct quantity (*format)(u64))
{
	pen_item(pen, label, STYLE_PLAIN, "%s%s", total->estimated & METRIC_BIT(metric) ? "~" : "",
		 total->present & METRIC_BIT(metric) ? format(total->values[metric]).text : "-");
}

static void draw_clock(struct pen *pen, const struct page *page, const struct row *total)
{
	double hertz = derived_clock(page->snapshot, total->gpu->name).mean_hertz;
	bool estimate = total->estimated & METRIC_BIT(METRIC_FREQUENCY_TIME);

	if (!isnan(hertz))
		pen_item(pen, "clock", STYLE_PLAIN, "%s%s", estimate ? "~" : "",
			 words_amount(UNIT_HERTZ, hertz).text);
	else if (total->present & METRIC_BIT(METRIC_FREQUENCY) && !total->values[METRIC_FREQUENCY])
		pen_item(pen, "clock", STYLE_PLAIN, "off");
	else
		draw_gauge(pen, "clock", total, METRIC_FREQUENCY, units_hertz);
}

static void draw_heat(struct pen *pen, const struct page *page, const struct row *total)
{
	struct reading capped =
		table_share(page->table, METRIC_THROTTLED, total->values[METRIC_THROTTLED]);

	capped.estimate = total->estimated & METRIC_BIT(METRIC_THROTTLED);
	if (total->values[METRIC_THROTTLED])
		pen_item(pen, "! throttled", STYLE_WARNING, "%s", percent(capped).text);
	if (total->present & METRIC_BIT(METRIC_TEMPERATURE))
		pen_item(
			pen, "", STYLE_PLAIN, "%s",
			words_amount(UNIT_CELSIUS, (double)total->values[METRIC_TEMPERATURE]).text);
}

static void draw_state(struct pen pen, const struct page *page, const struct device *device,
		       bool with_busy)
{
	const struct row *total = device->total;
	const char *domains[4];
	int domain_count = list_domains(domains, ARRAY_SIZE(domains), page, total);
	struct reading faults =
		table_rate(page->table, METRIC_PAGE_FAULTS, total->values[METRIC_PAGE_FAULTS]);

	pen_text(&pen, STYLE_BOLD, *total->gpu->name ? total->gpu->name : "GPU");
	pen.x += 2;
	if (with_busy && device->meter_count)
		pen_item(&pen, device->meters[0].label, STYLE_BOLD, "%s",
			 percent(device->meters[0].share).text);
	draw_trouble(&pen, page, device);
	draw_clock(&pen, page, total);
	draw_heat(&pen, page, total);
	draw_gauge(&pen, "memory", total, METRIC_GPU_MEMORY, units_bytes);
	if (domain_count)
		draw_domain(&pen, page, total, domains[0]);
	else
		pen_item(&pen, "power", STYLE_PLAIN, "-");
	faults.known &= table_knows(page->table, total->gpu, METRIC_PAGE_FAULTS);
	pen_item(&pen, "faults", STYLE_PLAIN, "%s%s", column_format(COLUMN_RATE, faults).text,
		 faults.known ? "/s" : "");
	for (int i = 1; i < domain_count; i++)
		draw_domain(&pen, page, total, domains[i]);
	for_gpu_series(series, page, total, METRIC_HARDWARE_COUNTER)
		if (!hardware_is_raw(series))
			pen_item(&pen, series_text(series, "counter"), STYLE_PLAIN, "%s/s",
				 rate(page, METRIC_HARDWARE_COUNTER, series->value).text);
	for_gpu_series(series, page, total, METRIC_HARDWARE_MEAN)
		pen_item(&pen, series_text(series, "counter"), STYLE_PLAIN, "%s",
			 words_amount(UNIT_MEAN, (double)series->value).text);
}

static enum style meter_style(int number)
{
	return STYLE_SERIES + number % SERIES_STYLES;
}

static void draw_gauge_bar(struct pen *pen, int width, const struct meter *meter, enum style style)
{
	pen_text(pen, STYLE_DIM, "[");
	chart_bar(pen_take(pen, width - 2), style, meter->share.value, " ");
	pen_text(pen, STYLE_DIM, "]");
}

static void draw_history(struct pen pen, int height, const struct page *page,
			 const struct meter *meter, enum style style)
{
	float values[HISTORY_SAMPLES];

	pen.x = clamp(pen.right - HISTORY_SAMPLES, pen.x, pen.right);
	history_read(&page->scene->history, meter->line, values, pen_room(&pen));
	chart_columns(pen, height, style, values, 1);
}

static void draw_meters(struct area *area, const struct page *page, const struct device *device)
{
	int label_width = 8, width = area->grid->width;

	for (int i = 0; i < device->meter_count; i++)
		label_width = clamp(grid_text_width(area->grid, device->meters[i].label),
				    label_width, clamp(width / 3, 8, 20));
	for (int i = 0; i < device->meter_count; i++) {
		const struct meter *meter = &device->meters[i];
		struct pen pen = area_line(area);

		pen.x++;
		pen_left(&pen, STYLE_PLAIN, label_width, meter->label);
		pen_right(&pen, STYLE_BOLD, 7, percent(meter->share).text);
		pen.x++;
		pen.right--;
		draw_gauge_bar(&pen, width < 60 ? pen_room(&pen) : 22, meter, meter_style(i));
		pen.x++;
		if (!page->view->plain)
			draw_history(pen, 1, page, meter, meter_style(i));
	}
}

static int panels_across(const struct device *device, int width)
{
	int most = clamp(width / PANEL_MIN_WIDTH, 1, MAX_METERS);
	int lines = clamp((device->meter_count + most - 1) / most, 1, MAX_METERS);

	return clamp((device->meter_count + lines - 1) / lines, 1, most);
}

static void draw_panel(struct area area, int left, int width, const struct page *page,
		       const struct meter *meter, enum style style)
{
	const struct top_history *history = &page->scene->history;
	int height = area_room(&area) - 2, used = clamp(width - 5, 0, history->count);
	struct pen pen = { area.grid, left, area.y, left + width };

	pen_format(&pen, STYLE_PLAIN, "%.*s ", width - 8, meter->label);
	pen_right(&pen, STYLE_BOLD, 6, percent(meter->share).text);
	pen.x++;
	if (pen_room(&pen) >= 6)
		draw_gauge_bar(&pen, pen_room(&pen), meter, style);
	for (int line = height; line > 0; line--) {
		pen = (struct pen){ area.grid, left, area.y + line, left + width };
		pen_right(&pen, STYLE_DIM, 4, line == 1 ? "100%" : line == height ? "0" : "");
		pen_repeat(&pen, STYLE_DIM, grid_glyph(area.grid, "│", "|"), 1);
	}
	draw_history(pen, height, page, meter, style);
	pen.y += height;
	pen.x--;
	pen_repeat(&pen, STYLE_DIM, grid_glyph(area.grid, "└", "+"), 1);
	chart_time_axis(pen, used, history_span_ns(history, used));
}

static void draw_panels(struct area *area, const struct page *page, const struct device *device,
			int height)
{
	int across = panels_across(device, area->grid->width);
	int width = area->grid->width / across;
	struct area line = *area;

	for (int i = 0; i < device->meter_count; i++) {
		if (i % across == 0)
			line = area_take(area, height + 2);
		draw_panel(line, 1 + i % across * width, width - 2, page, &device->meters[i],
			   meter_style(i));
	}
}

static int lines_needed(const struct device *device, int width, int detail)
{
	int across = panels_across(device, width);

	if (detail == DETAIL_LINE)
		return 1;
	if (detail == DETAIL_SHARES || !device->meter_count)
		return 2;
	if (detail == DETAIL_METERS)
		return 1 + device->meter_count;
	return 1 + (device->meter_count + across - 1) / across * (detail + 2);
}

static void draw_device(struct area *area, const struct page *page, const struct device *device,
			int detail)
{
	struct pen pen;

	draw_state(area_line(area), page, device, detail < DETAIL_METERS);
	if (detail == DETAIL_LINE)
		return;
	if (device->meter_count && detail > DETAIL_METERS) {
		draw_panels(area, page, device, detail);
	} else if (device->meter_count && detail == DETAIL_METERS) {
		draw_meters(area, page, device);
	} else {
		pen = area_line(area);
		pen.x++;
		if (!device->meter_count)
			pen_format(&pen, STYLE_DIM, "no busy time (%s)",
				   sources_reason(page, METRIC_GPU_BUSY,
						  "this driver has not reported any")
					   .text);
		for (int i = 1; i < device->meter_count; i++)
			pen_item(&pen, device->meters[i].label, STYLE_PLAIN, "%s",
				 percent(device->meters[i].share).text);
	}
}

static void draw_no_gpu(struct area *area, const struct page *page)
{
	struct pen pen = area_line(area);

	pen_text(&pen, STYLE_BOLD, "GPU      ");
	if (page->scene->inventory.gpu_count)
		pen_format(&pen, STYLE_WARNING, "none is called %s; the first is %s",
			   page->view->gpu, page->scene->inventory.gpus[0].name);
	else
		pen_text(&pen, STYLE_DIM,
			 sources_reason(page, METRIC_GPU_BUSY, "no jobs seen").text);
}

void devices_draw(struct area *area, const struct page *page, int lines)
{
	const struct process_table *table = page->table;
	struct device devices[INVENTORY_GPUS];
	int count = table->total_count, detail;

	if (!count)
		draw_no_gpu(area, page);
	for (int i = 0; i < count; i++)
		read_device(&devices[i], page, table->rows[table->count - count + i]);
	detail = page->view->plain || lines < 12 ? DETAIL_METERS : DETAIL_TALLEST;
	for (; detail > DETAIL_LINE; detail--) {
		int needed = 0;

		if (detail < DETAIL_LOWEST_PANEL && detail > DETAIL_METERS)
			continue;
		for (int i = 0; i < count; i++)
			needed += lines_needed(&devices[i], area->grid->width, detail);
		/* Panels are a luxury, and leave some of the room to the processes. */
		if (needed <= (detail > DETAIL_METERS ? lines * 3 / 4 : lines))
			break;
	}
	for (int i = 0; i < count && (!i || i < lines); i++)
		draw_device(area, page, &devices[i], detail);
}
