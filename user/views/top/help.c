// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The help screen: the keys, and what the figures mean. */
#include "views/top/charts.h"
#include "views/top/screens.h"

/* An entry with no meaning is a heading. */
static const struct {
	const char *term;
	const char *meaning;
} entries[] = {
	{ "Keys" },
	{ "1-5 Tab", "choose a screen. The counters are read while theirs is open" },
	{ "f", "all findings, with what to try" },
	{ "Up Down j k", "select a process or a late frame, or scroll" },
	{ "Left Right < >", "sort by another column; choose a measure or a display" },
	{ "i", "invert the order" },
	{ "Enter", "the selected process's latency" },
	{ "/", "filter by name or pid; Esc clears it" },
	{ "g  e", "choose a GPU; on the latency screen, an engine" },
	{ "t", "the last interval, or all since the start" },
	{ "p Space", "pause, and go on" },
	{ "r", "reset: forget what has been gathered" },
	{ "+ -", "a longer or a shorter interval" },
	{ "s", "save a dump of the time shown, for hist --from and diff" },
	{ "?  q", "this help; quit" },
	{ "Figures" },
	{ "busy %", "time with a job running on any engine. Engines work side by side, so these "
		    "rows do not add up" },
	{ "engine %", "time with a job on that engine; each column adds up to the whole GPU" },
	{ "run", "one uninterrupted stay of a job on an engine" },
	{ "wait", "from a job's submission to its first run" },
	{ "latency", "from a job's submission to its completion" },
	{ "p50 p99", "half of the jobs, and 99 in 100, took no longer than this" },
	{ "GPU ms /frame", "busy time per frame of its own, or else per flip" },
	{ "fps 1%low", "an app's own frames; the rate of its slowest in a hundred" },
	{ "run ready block",
	  "its mean frame: on a CPU, waiting for one, waiting for anything else" },
	{ "shown", "from an app's present to the screen" },
	{ "preempt", "runs that were stopped for another job's sake" },
	{ "faults", "GPU page faults; most only grow a heap, and are harmless" },
	{ "resident %", "time holding a slot of the GPU's firmware. This is not busy time" },
	{ "uid busy %", "busy time of all the processes of that user, as the driver reports it" },
	{ "clock", "the GPU's mean clock while it was powered" },
	{ "flip", "one update of the screen" },
	{ "late", "a frame that missed the pace of its app or display, or the target" },
	{ "pause", "no frame for over 500 ms, after a steady pace" },
	{ "exact", "the part of a hardware counter that is surely of the process it was given to" },
	{ "heat map", "one column per interval; the denser a cell, the more jobs took that long" },
	{ "-", "not known, which is not zero. The Sources screen says why" },
	{ "~", "an estimate" },
};

int help_draw(struct area area, const struct page *page)
{
	struct area text = page_scrolled(area, page);

	for (size_t i = 0; i < ARRAY_SIZE(entries); i++) {
		struct pen pen;

		text.y += i && !entries[i].meaning;
		pen = area_line(&text);
		if (!entries[i].meaning) {
			chart_heading(pen, entries[i].term, "");
			continue;
		}
		pen_left(&pen, STYLE_KEY, 16, entries[i].term);
		area_wrap(&text, pen, STYLE_PLAIN, entries[i].meaning);
	}
	return page_scroll_limit(area, text, page);
}
