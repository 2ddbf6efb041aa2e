// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The sources screen: what can be seen, what cannot and the remedy, and what watching costs. */
#include <string.h>

#include "views/top/charts.h"
#include "views/top/screens.h"

struct reason sources_reason(const struct page *page, enum metric_id metric, const char *otherwise)
{
	const struct source *source = snapshot_source_of(page->snapshot, metric);
	struct reason reason;

	/* Why some other vendor's GPU driver is absent explains nothing. */
	if (source && *source->why && (!source->absent || metrics[metric].place == PLACE_DISPLAY))
		snprintf(reason.text, sizeof(reason.text), "%s: %s", source->name, source->why);
	else
		snprintf(reason.text, sizeof(reason.text), "%s",
			 page->scene->inventory.intervals ? otherwise : "measuring");
	return reason;
}

static void draw_cost(struct area *area, const struct page *page)
{
	const struct scene *scene = page->scene;
	json_t *maps = json_object_get(scene->interval.context, "bpf_map_bytes");
	struct pen pen;

	chart_heading(area_line(area), "gpu-top's own cost", "");
	pen = area_line(area);
	if (scene->cost.known) {
		pen_item(&pen, "CPU", STYLE_PLAIN, "%.2f%% of a core", scene->cost.cpu_share * 100);
		if (pen.grid->width < 60)
			pen = area_line(area);
		pen_item(&pen, "memory", STYLE_PLAIN, "%s",
			 scene->cost.resident_bytes ? units_bytes(scene->cost.resident_bytes).text :
						      "-");
	} else {
		pen_item(&pen, "", STYLE_DIM, "measuring");
	}
	if (json_number_value(maps) <= 0)
		return;
	pen_item(&pen, scene->from ? "BPF maps there" : "BPF maps", STYLE_PLAIN, "%s",
		 units_bytes((u64)json_number_value(maps)).text);
	area_wrap(area, area_line(area), STYLE_DIM,
		  "The probes run in the driver's own threads, and are not in this CPU time.");
}

static void draw_paragraph(struct area *area, enum style style, const char *label, const char *text)
{
	struct pen pen;

	if (!*text)
		return;
	pen = area_line(area);
	pen.x += area->grid->width < 60 ? 1 : 4;
	pen_left(&pen, STYLE_DIM, 5, label);
	area_wrap(area, pen, style, text);
}

static void draw_source(struct area *area, const struct page *page, const struct source *source)
{
	static const struct {
		const char *mark;
		enum style style;
	} states[] = {
		[SOURCE_MISSING] = { "x ", STYLE_BAD },
		[SOURCE_SILENT] = { "? ", STYLE_WARNING },
		[SOURCE_ACTIVE] = { "+ ", STYLE_GOOD },
	};
	struct pen pen = area_line(area);

	pen_text(&pen, states[source->state].style, states[source->state].mark);
	pen_format(&pen, STYLE_BOLD, "%-18s ", source->name);
	pen_left(&pen, states[source->state].style, 9, source_state_name(source->state));
	if (*source->feed && source->state != SOURCE_MISSING)
		pen_item(&pen, "by", STYLE_PLAIN, "%s", source->feed);
	snapshot_for_metric(series, page->snapshot, METRIC_SOURCE_AGE)
		if (!strcmp(series_text(series, "source"), source->name))
			pen_item(&pen, "last event", STYLE_PLAIN, "%s ago",
				 chart_span(series->value).text);
	draw_paragraph(area, STYLE_PLAIN, "why", source->why);
	draw_paragraph(area, STYLE_KEY, "fix", source->remedy);
}

static void draw_absent(struct area *area, const struct snapshot *snapshot)
{
	char text[768] = "Not present:";
	size_t start = strlen(text), used = start;

	for (size_t i = 0; i < snapshot->source_count && used + 64 < sizeof(text); i++) {
		const char *name = snapshot->sources[i].name;
		size_t length = strcspn(name, ".");
		bool skip = false;

		/* Each driver once, and only if all of it is absent. */
		for (size_t other = 0; other < snapshot->source_count; other++)
			skip |= !strncmp(snapshot->sources[other].name, name, length + 1) &&
				(other < i || !snapshot->sources[other].absent);
		if (!skip)
			used += snprintf(text + used, sizeof(text) - used, "%s %.*s.*",
					 used > start ? "," : "", (int)length, name);
	}
	if (used > start)
		area_wrap(area, area_line(area), STYLE_DIM, text);
}

/* Always since the start: one odd event must not vanish after a second. */
static void draw_anomalies(struct area *area, const struct page *page)
{
	bool any = false;
	struct pen pen;

	chart_heading(area_line(area), "Odd, skipped or lost events", "since the start");
	snapshot_for_metric(series, &page->scene->anomalies, METRIC_ANOMALIES) {
		if (!series->value)
			continue;
		any = true;
		pen = area_line(area);
		pen_format(&pen, STYLE_WARNING, "%7llu  ", series->value);
		pen_format(&pen, STYLE_PLAIN, "%s: %s", series_text(series, "source"),
			   series_text(series, "anomaly"));
	}
	if (!any) {
		pen = area_line(area);
		pen_text(&pen, STYLE_GOOD, "none");
	}
}

int sources_draw(struct area area, const struct page *page)
{
	const struct snapshot *snapshot = page->snapshot;
	const char *kernel = snapshot_context(snapshot, "kernel");
	struct area text = page_scrolled(area, page);
	int gap = area_room(&area) >= 14;
	char note[128];

	text.y += area_room(&area) >= 28;
	draw_cost(&text, page);
	text.y += gap;
	snprintf(note, sizeof(note), "%s%s", kernel ? "on Linux " : "", kernel ? kernel : "");
	chart_heading(area_line(&text), "Sources", note);
	for (int state = SOURCE_ACTIVE; state >= SOURCE_MISSING; state--)
		for (size_t i = 0; i < snapshot->source_count; i++)
			if ((int)snapshot->sources[i].state == state &&
			    !snapshot->sources[i].absent)
				draw_source(&text, page, &snapshot->sources[i]);
	draw_absent(&text, snapshot);
	text.y += gap;
	draw_anomalies(&text, page);
	return page_scroll_limit(area, text, page);
}
