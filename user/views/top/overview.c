// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The first screen: GPUs, displays and processes, and with what room is left, the rest. */
#include <string.h>

#include "views/top/screens.h"

static void draw_displays(struct area *area, const struct page *page, int lines)
{
	const struct inventory *inventory = &page->scene->inventory;
	struct pen pen;

	for (int i = 0; i < inventory->display_count && i < lines; i++) {
		pen = area_line(area);
		frames_draw_display(&pen, page, &inventory->displays[i]);
		if (inventory->display_count > 1 && inventory->gpu_count && page->table->display &&
		    inventory_display_has(&inventory->displays[i], page->table->display))
			pen_item(&pen, "", STYLE_DIM, "(sets /frame)");
	}
	if (!inventory->display_count && lines) {
		pen = area_line(area);
		pen_text(&pen, STYLE_BOLD, "display  ");
		pen_text(&pen, STYLE_DIM, sources_reason(page, METRIC_FLIPS, "no flips seen").text);
	}
}

/* Whether another source gives the same kind of figures, so that no dash needs explaining. */
static bool has_stand_in(const struct snapshot *snapshot, const struct source *source)
{
	const char *topic = strrchr(source->name, '.');

	for (size_t i = 0; topic && i < snapshot->source_count; i++) {
		const struct source *other = &snapshot->sources[i];

		if (other->state == SOURCE_ACTIVE &&
		    !strcmp(strrchr(other->name, '.') ?: "", topic))
			return source->state != SOURCE_ACTIVE;
	}
	return false;
}

/* The displays' line has told of flips already. */
static bool is_noted(const struct page *page, const struct source *source)
{
	if ((source->auxiliary && source->state == SOURCE_SILENT) ||
	    !strcmp(source->code, "not-traced"))
		return false;
	return !source->absent && *source->why && !has_stand_in(page->snapshot, source) &&
	       (page->scene->inventory.display_count ||
		source != snapshot_source_of(page->snapshot, METRIC_FLIPS));
}

/* Words break early, so this errs on the long side. */
static int note_lines(const struct source *source, int width)
{
	int length = (int)(strlen(source->name) + strlen(source->why)) + 2;

	return length < width ? 1 : 1 + length / clamp(width - 12, 1, width);
}

/* What lies behind the dashes, at the bottom of the area, which it shortens. */
static void draw_notes(struct area *area, const struct page *page)
{
	const struct snapshot *snapshot = page->snapshot;
	struct area notes = *area;
	bool untraced = false;
	int count = 0;

	for (size_t i = 0; i < snapshot->source_count; i++) {
		untraced |= !strcmp(snapshot->sources[i].code, "not-traced");
		if (is_noted(page, &snapshot->sources[i]))
			count += note_lines(&snapshot->sources[i], area->grid->width);
	}
	count += untraced;
	if (!page->view->plain)
		notes.y = area->bottom = clamp(area->bottom - count, area->y, area->bottom);
	if (untraced) {
		struct pen pen = area_line(&notes);

		pen_text(&pen, STYLE_DIM,
			 "Nothing is traced. Root would add jobs, frames, power-ups and faults.");
	}
	for (size_t i = 0; i < snapshot->source_count; i++) {
		const struct source *source = &snapshot->sources[i];

		if (is_noted(page, source)) {
			char text[sizeof(struct reason)];

			snprintf(text, sizeof(text), "%s: %s", source->name, source->why);
			area_wrap(&notes, area_line(&notes), STYLE_DIM, text);
		}
	}
}

int overview_draw(struct area area, const struct page *page)
{
	const struct inventory *inventory = &page->scene->inventory;
	bool plain = page->view->plain;
	int room = area_room(&area), gap = room >= 18, displays;

	area.y += room >= 28 && !plain;
	if (!plain) {
		findings_draw_lead(&area, page, room >= 18 ? room / 4 : room / 6);
		area.y += room >= 28;
		room = area_room(&area);
	}
	displays = clamp(inventory->display_count, room >= 12, plain ? room : 1 + room / 12);
	devices_draw(&area, page, plain ? room : (room + 1) / 2 - displays - gap);
	if (plain || room >= 12)
		counters_draw_brief(&area, page);
	draw_displays(&area, page, displays);
	area.y += gap && !plain;
	if (inventory->gpu_count || inventory->app_metrics)
		processes_draw(&area, page);
	area.y += !plain;
	if (!plain || page->scene->inventory.intervals == 1)
		draw_notes(&area, page);
	area.bottom--;
	if (!plain && (inventory->display_count || inventory->app_metrics) && area_room(&area) >= 2)
		frames_draw_worst(&area, page, -1);
	return 0;
}
