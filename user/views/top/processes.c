// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Draws the table of processes, with as many columns as the screen has room for. */
#include <string.h>

#include "util/text.h"
#include "views/top/charts.h"
#include "views/top/screens.h"

#define NUMBER_WIDTH 5
#define NAME_LEAST 10
#define NAME_USUAL 15
#define NAME_MOST 28
#define ENGINE_MOST 16
#define BAR_LEAST 8
#define BAR_MOST 24

struct plan {
	struct columns columns;
	bool tried[MAX_COLUMNS];
	bool shown[MAX_COLUMNS];
	int widths[MAX_COLUMNS]; /* with the space before */
	bool whole_engine_names;
	int bar_column; /* the share that a bar follows, or -1 */
	int bar_width;
	int left_out; /* columns with figures in them */
};

/* The next shown column, or the count. */
static int next_shown(const struct plan *plan, int at)
{
	while (++at < plan->columns.count && !plan->shown[at])
		;
	return at;
}

/* The first shown column past the group that starts at `first`. */
static int group_end(const struct plan *plan, int first)
{
	int end = first;

	do
		end = next_shown(plan, end);
	while (end < plan->columns.count &&
	       !strcmp(plan->columns.items[end].group, plan->columns.items[first].group));
	return end;
}

static int group_width(const struct plan *plan, int first)
{
	int width = 0;

	for (int i = first, end = group_end(plan, first); i < end; i = next_shown(plan, i))
		width += plan->widths[i];
	return width;
}

/* "fragment" becomes "frag", and "v3d_ring0" "v3d0": rings differ in their last digits. */
static const char *shorten(char out[INVENTORY_NAME_SIZE], const char *name)
{
	size_t length = strlen(name), digits = 0;

	if (length <= NUMBER_WIDTH)
		return name;
	while (digits < 2 && strchr("0123456789", name[length - 1 - digits]))
		digits++;
	text_fit(out, INVENTORY_NAME_SIZE - 2, name, 4 - (int)digits);
	text_copy(out + strlen(out), 3, name + length - digits);
	return out;
}

/* An engine keeps its whole name if another's would be shortened alike. */
static const char *label_of(char out[INVENTORY_NAME_SIZE], const struct plan *plan, int at)
{
	const struct column *items = plan->columns.items;
	char other[INVENTORY_NAME_SIZE];
	const char *label;

	if (items[at].kind != COLUMN_ENGINE || plan->whole_engine_names)
		return items[at].label;
	label = shorten(out, items[at].label);
	for (int i = 0; i < plan->columns.count; i++)
		if (i != at && items[i].kind == COLUMN_ENGINE &&
		    !strcmp(shorten(other, items[i].label), label))
			return items[at].label;
	return label;
}

/* Returns the width of the whole table. `text_widths` are by enum column_kind. */
static int set_widths(struct plan *plan, const struct grid *grid, const int *text_widths)
{
	const struct columns *columns = &plan->columns;
	char label[INVENTORY_NAME_SIZE];
	int total = 0;

	for (int i = next_shown(plan, -1); i < columns->count; i = next_shown(plan, i)) {
		const struct column *column = &columns->items[i];
		int width =
			grid_text_width(grid, label_of(label, plan, i)) + (i == columns->sorted);

		plan->widths[i] =
			1 + (column_is_text(column) ? text_widths[column->kind] :
						      clamp(width, NUMBER_WIDTH, ENGINE_MOST));
	}
	for (int i = next_shown(plan, -1); i < columns->count; i = group_end(plan, i)) {
		int lack = (int)strlen(columns->items[i].group) + 1 - group_width(plan, i);

		plan->widths[i] += lack > 0 ? lack : 0;
		total += group_width(plan, i);
	}
	return total;
}

static void measure_text(int *widths, const struct grid *grid, const struct process_table *table)
{
	char name[128];

	widths[COLUMN_PID] = widths[COLUMN_GPU] = 4;
	widths[COLUMN_NAME] = NAME_LEAST;
	for (int i = 0; i < table->count; i++) {
		const struct row *row = table->rows[i];

		if (row->kind == ROW_PROCESS)
			widths[COLUMN_PID] = clamp((int)strlen(row->pid), widths[COLUMN_PID], 10);
		widths[COLUMN_GPU] =
			clamp(grid_text_width(grid, row->gpu->name), widths[COLUMN_GPU], 14);
		widths[COLUMN_NAME] =
			clamp(grid_text_width(grid, row_name(name, sizeof(name), row)),
			      widths[COLUMN_NAME], NAME_MOST);
	}
}

/* Columns below `rank_limit` come in, by rank, while they fit. */
static void add_columns(struct plan *plan, const struct grid *grid, const int *text_widths,
			int rank_limit)
{
	const struct columns *columns = &plan->columns;

	for (;;) {
		int best = -1;

		for (int i = 0; i < columns->count; i++)
			if (!plan->tried[i] && columns->items[i].rank < rank_limit &&
			    (best < 0 || columns->items[i].rank < columns->items[best].rank))
				best = i;
		if (best < 0)
			return;
		plan->tried[best] = plan->shown[best] = true;
		if (set_widths(plan, grid, text_widths) >= grid->width) {
			plan->shown[best] = false;
			plan->left_out += columns->items[best].known;
		}
	}
}

static void widen_names(struct plan *plan, const struct grid *grid, int *text_widths, int most)
{
	int width = text_widths[COLUMN_NAME];

	text_widths[COLUMN_NAME] =
		clamp(width + grid->width - 1 - set_widths(plan, grid, text_widths), width, most);
}

/*
 * The name and the sorted column are always there. Then come the main figures, a name's 15 bytes,
 * the other figures, longer names, columns of dashes, the engines' whole names, and a bar.
 */
static void make_plan(struct plan *plan, const struct grid *grid, const struct page *page)
{
	struct table_options options = view_table_options(page->view);
	int text_widths[COLUMN_GPU + 1], name_width, spare;

	*plan = (struct plan){ .bar_column = -1 };
	columns_list(&plan->columns, page->table, &options);
	for (int i = 0; i < plan->columns.count; i++)
		plan->tried[i] = plan->shown[i] =
			i == plan->columns.sorted || !plan->columns.items[i].rank;
	measure_text(text_widths, grid, page->table);
	name_width = text_widths[COLUMN_NAME];
	text_widths[COLUMN_NAME] = NAME_LEAST;
	add_columns(plan, grid, text_widths, RANK_MINOR);
	widen_names(plan, grid, text_widths, clamp(name_width, NAME_LEAST, NAME_USUAL));
	add_columns(plan, grid, text_widths, RANK_UNKNOWN);
	widen_names(plan, grid, text_widths, clamp(name_width, NAME_USUAL, NAME_MOST));
	if (!plan->left_out)
		add_columns(plan, grid, text_widths, 2 * RANK_UNKNOWN);
	plan->whole_engine_names = !page->view->plain;
	if (set_widths(plan, grid, text_widths) >= grid->width)
		plan->whole_engine_names = false;
	spare = grid->width - 2 - set_widths(plan, grid, text_widths);
	for (int i = plan->columns.count - 1; i >= 0 && spare >= BAR_LEAST; i--)
		if (plan->shown[i] && plan->columns.items[i].known &&
		    plan->columns.items[i].kind == COLUMN_SHARE && !page->view->plain)
			plan->bar_column = i;
	plan->bar_width = clamp(spare, 0, BAR_MOST);
}

static void put_cell(struct pen *pen, enum style style, const struct plan *plan, int at,
		     const char *text)
{
	enum column_kind kind = plan->columns.items[at].kind;
	/* A number may take the space before it, rather than lose a digit. */
	bool left = kind == COLUMN_NAME || kind == COLUMN_GPU;

	pen->x += left;
	(left ? pen_left : pen_right)(pen, style, plan->widths[at] - left, text);
}

static void draw_groups(struct pen pen, const struct plan *plan)
{
	const struct columns *columns = &plan->columns;

	pen_restyle(&pen, STYLE_HEADER);
	for (int i = next_shown(plan, -1); i < columns->count; i = group_end(plan, i)) {
		const char *group = columns->items[i].group;
		int width = group_width(plan, i), spare = width - (int)strlen(group);
		bool alone = next_shown(plan, i) == group_end(plan, i);
		struct pen field = pen_take(&pen, width);

		field.x += alone ? spare : clamp(spare / 2 + 2, 0, spare);
		pen_text(&field, STYLE_HEADER, group);
		pen.x += i == plan->bar_column ? plan->bar_width : 0;
	}
}

static void draw_labels(struct pen pen, const struct plan *plan, const struct view *view)
{
	const struct columns *columns = &plan->columns;

	pen_restyle(&pen, STYLE_HEADER);
	for (int i = next_shown(plan, -1); i < columns->count; i = next_shown(plan, i)) {
		bool sorted = i == columns->sorted && !view->plain;
		bool rising = column_is_text(&columns->items[i]) != view->reverse;
		char label[INVENTORY_NAME_SIZE], text[INVENTORY_NAME_SIZE + 4];

		snprintf(text, sizeof(text), "%s%s",
			 !sorted ? "" :
			 rising	 ? grid_glyph(pen.grid, "▲", "^") :
				   grid_glyph(pen.grid, "▼", "v"),
			 label_of(label, plan, i));
		put_cell(&pen, sorted ? STYLE_TAB : STYLE_HEADER, plan, i, text);
		pen.x += i == plan->bar_column ? plan->bar_width : 0;
	}
}

static void draw_row(struct pen pen, const struct plan *plan, const struct process_table *table,
		     const struct row *row, bool selected)
{
	enum style style = selected				    ? STYLE_SELECTED :
			   row->kind == ROW_TOTAL		    ? STYLE_BOLD :
			   row->kind == ROW_PROCESS && !row->exited ? STYLE_PLAIN :
								      STYLE_DIM;
	char name[128];

	if (selected) {
		pen_restyle(&pen, style);
		pen.x = 0;
		pen_text(&pen, style, ">");
	}
	for (int i = next_shown(plan, -1); i < plan->columns.count; i = next_shown(plan, i)) {
		const struct column *column = &plan->columns.items[i];
		struct reading reading;

		if (column_is_text(column)) {
			put_cell(&pen, style, plan, i,
				 column->kind == COLUMN_NAME ? row_name(name, sizeof(name), row) :
				 column->kind == COLUMN_GPU || row->kind == ROW_PROCESS ?
							       column_text(column, row) :
							       "");
			continue;
		}
		reading = column_read(column, table, row);
		put_cell(&pen, selected || (reading.known && reading.value > 0) ? style : STYLE_DIM,
			 plan, i, column_format(column->kind, reading).text);
		if (i == plan->bar_column) {
			struct pen bar = pen_take(&pen, plan->bar_width);

			bar.x++;
			if (!selected || reading.value > 0)
				chart_bar(bar, STYLE_SERIES, reading.value, " ");
		}
	}
}

/* In the heading's empty corner: that there is more than the screen shows. */
static void draw_hints(struct pen pen, const struct plan *plan, int first, int shown, int count)
{
	pen = pen_take(&pen, group_width(plan, next_shown(plan, -1)));
	if (shown < count)
		pen_format(&pen, STYLE_HEADER, "%d-%d of %d", first + 1, first + shown, count);
	else if (plan->left_out)
		pen_format(&pen, STYLE_HEADER, "+%d column%s %s", plan->left_out,
			   plan->left_out > 1 ? "s" : "", grid_glyph(pen.grid, "→", ">"));
}

void processes_draw(struct area *area, const struct page *page)
{
	const struct process_table *table = page->table;
	int selected = page->view->plain ? -1 : view_selected(page->view, table);
	/* The totals stay in sight while the rest scrolls, if there is room for both. */
	int pinned = area_room(area) - 2 > 2 * table->total_count ? table->total_count : 0;
	int count = table->count - pinned, shown = clamp(area_room(area) - 2 - pinned, 0, count);
	int first = clamp(selected - shown / 2, 0, count - shown);
	struct pen corner = area_line(area);
	struct plan plan;

	make_plan(&plan, area->grid, page);
	draw_groups(corner, &plan);
	if (!page->view->plain)
		draw_hints(corner, &plan, first, shown, count);
	draw_labels(area_line(area), &plan, page->view);
	for (int i = first; i < table->count; i++)
		if (i < first + shown || i >= count)
			draw_row(area_line(area), &plan, table, table->rows[i], i == selected);
}
