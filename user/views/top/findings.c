// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* What is wrong: at the top of the overview, and in full on a page of its own. */
#include "views/text/findings.h"
#include "views/top/charts.h"
#include "views/top/screens.h"

#define MARK_WIDTH 7

const struct snapshot *findings_snapshot(const struct page *page)
{
	return page->view->since_start ? &page->scene->total : &page->scene->recent;
}

static struct words span_of(const struct page *page)
{
	struct words span = { "" };

	if (page->view->since_start)
		words_add(&span, "", "since the start");
	else
		words_add(&span, "", "of the last %s",
			  chart_span(findings_snapshot(page)->duration_ns).text);
	return span;
}

static void draw_marked(struct area *area, enum style mark_style, const char *mark,
			enum style style, const char *text)
{
	struct pen pen = area_line(area);

	pen_left(&pen, mark_style, MARK_WIDTH, mark);
	area_wrap(area, pen, style, text);
}

static void draw_sentence(struct area *area, const struct finding *finding)
{
	static const enum style styles[] = { STYLE_BAD, STYLE_WARNING, STYLE_PLAIN, STYLE_DIM };

	draw_marked(area, styles[finding->severity], severity_name(finding->severity),
		    finding->severity == SEVERITY_HIGH ? STYLE_BOLD : STYLE_PLAIN,
		    findings_text_sentence(finding).text);
}

static void draw_advice(struct area *area, const struct finding *finding)
{
	draw_marked(area, STYLE_DIM, "   try", STYLE_PLAIN, finding->advice);
}

/* The lines that something takes, by drawing it below the screen. */
static int measure(const struct area *area, const struct finding *finding,
		   void (*draw)(struct area *, const struct finding *))
{
	struct area below = { area->grid, area->grid->height, 1 << 24 };

	draw(&below, finding);
	return below.y - area->grid->height;
}

static bool draw_all_clear(struct area *area, const struct page *page)
{
	const struct findings *findings = page->findings;

	if (!findings_snapshot(page)->duration_ns)
		area_wrap(area, area_line(area), STYLE_DIM, "Gathering the first figures.");
	else if (*findings->all_clear)
		area_wrap(area, area_line(area), STYLE_GOOD, findings->all_clear);
	else
		return false;
	return true;
}

/* Sentences come before advice, and none but the first is cut. */
void findings_draw_lead(struct area *area, const struct page *page, int lines)
{
	const struct finding *items = page->findings->items;
	struct area lead = { area->grid, area->y, area->y + clamp(lines, 0, area_room(area)) };
	size_t count = 0, shown = 1;
	int spare, hints = lines >= 4;
	struct pen pen;

	if (!area_room(&lead) || draw_all_clear(&lead, page)) {
		area->y = lead.y;
		return;
	}
	findings_for_each(finding, page->findings)
		count += finding->severity != SEVERITY_INFO;
	spare = area_room(&lead) - hints - measure(area, items, draw_sentence);
	for (; shown < count && measure(area, &items[shown], draw_sentence) <= spare; shown++)
		spare -= measure(area, &items[shown], draw_sentence);
	for (size_t i = 0; i < shown; i++) {
		draw_sentence(&lead, &items[i]);
		spare -= measure(area, &items[i], draw_advice);
		if (spare >= 0)
			draw_advice(&lead, &items[i]);
	}
	if (hints && area_room(&lead)) {
		pen = area_line(&lead);
		pen.x += MARK_WIDTH;
		pen_format(&pen, STYLE_DIM, "%zu finding%s %s; ", count, count == 1 ? "" : "s",
			   span_of(page).text);
		pen_text(&pen, STYLE_KEY, "f");
		pen_text(&pen, STYLE_DIM, " shows all, and what to try");
	}
	area->y = lead.y;
}

void findings_draw_tally(struct area *area, const struct page *page)
{
	struct pen pen = { 0 };

	findings_for_each(finding, page->findings) {
		double late = finding_value(finding, "late_frames_total");

		if (!(late > 0))
			continue;
		if (!pen.grid) {
			pen = area_line(area);
			pen_text(&pen, STYLE_BOLD, "made late by  ");
		}
		pen_item(&pen,
			 finding_word(finding, "blocker") ?: finding_kinds[finding->code].code,
			 STYLE_BAD, "%.0f", late);
	}
	if (pen.grid)
		pen_item(&pen, "", STYLE_DIM, "%s", span_of(page).text);
}

int findings_draw(struct area area, const struct page *page)
{
	struct area text = page_scrolled(area, page);

	chart_heading(area_line(&text), "Findings", span_of(page).text);
	if (draw_all_clear(&text, page))
		return 0;
	findings_for_each(finding, page->findings) {
		draw_sentence(&text, finding);
		if (finding->severity != SEVERITY_INFO)
			draw_advice(&text, finding);
		text.y++;
	}
	return page_scroll_limit(area, text, page);
}
