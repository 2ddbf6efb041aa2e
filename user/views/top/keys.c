// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* What each key does to the view. */
#include <stdio.h>
#include <string.h>

#include "util/text.h"
#include "views/top/screens.h"

#define PAGE_ROWS 10
#define CONTROL(letter) ((letter)&0x1f)
#define ESCAPE 0x1b
#define DELETE 0x7f

static bool is_number(const char *text)
{
	return *text && !text[strspn(text, "0123456789")];
}

struct table_options view_table_options(const struct view *view)
{
	struct table_options options = {
		.filter = { *view->pid ? view->pid : NULL, *view->name ? view->name : NULL,
			    *view->gpu ? view->gpu : NULL },
		.reverse = view->reverse,
		.limit = view->limit,
	};

	text_copy(options.sort, sizeof(options.sort), view->sort);
	return options;
}

int view_selected(const struct view *view, const struct process_table *table)
{
	int at = table_find(table, view->selected_id);

	return at < 0 && table->count ? 0 : at;
}

/* A number is a pid, and anything else a name. */
static void type_filter(struct view *view, int key)
{
	char text[VIEW_TEXT_SIZE];
	size_t length;

	text_copy(text, sizeof(text), *view->name ? view->name : view->pid);
	length = strlen(text);
	if (key == ESCAPE || key == CONTROL('u')) {
		length = 0;
	} else if (key == DELETE || key == '\b') {
		while (length && (text[--length] & 0xc0) == 0x80)
			;
	} else if (key >= ' ' && key < PRESS_UP && length + 1 < sizeof(text)) {
		text[length++] = (char)key;
	}
	text[length] = '\0';
	view->typing = key != ESCAPE && key != '\n' && key != '\r';
	*view->name = *view->pid = '\0';
	if (is_number(text) && length < sizeof(view->pid))
		text_copy(view->pid, sizeof(view->pid), text);
	else
		text_copy(view->name, sizeof(view->name), text);
}

static int wrap(int value, int count)
{
	return count ? (value % count + count) % count : 0;
}

static void show(struct view *view, const struct process_table *table, int screen)
{
	int at = view_selected(view, table);

	view->screen = wrap(screen, SCREEN_COUNT);
	view->help = view->findings = false;
	view->scroll = 0;
	/* From here on the screen is about one process, however the rows move. */
	if (view->screen == SCREEN_LATENCY && at >= 0)
		view->selected_id = table->rows[at]->id;
}

static void move_down(struct view *view, const struct process_table *table, int step)
{
	int at = view_selected(view, table);

	if (view->help || view->findings || view->screen >= SCREEN_FRAMES) {
		view->scroll = clamp(clamp(view->scroll, 0, view->scroll_limit) + step, 0,
				     view->scroll_limit);
		return;
	}
	if (at < 0)
		return;
	at = clamp(at + step, 0, table->count - 1);
	/* Hidden rows come between a shown one and a total, and have no history of their own. */
	while (table->rows[at]->kind == ROW_HIDDEN)
		at += step < 0 && table->rows[0]->kind != ROW_HIDDEN ? -1 : 1;
	view->selected_id = table->rows[at]->id;
}

static void move_sort(struct view *view, const struct process_table *table, int step)
{
	struct table_options options = view_table_options(view);
	struct columns columns;
	int at;

	columns_list(&columns, table, &options);
	at = columns.sorted;
	do
		at = wrap(at + step, columns.count);
	while (!columns.items[at].known);
	text_copy(view->sort, sizeof(view->sort), columns.items[at].key);
	view->reverse = false;
}

static void move_right(struct view *view, const struct process_table *table, int step)
{
	enum measure measures[MEASURE_COUNT];
	int at = view_selected(view, table), chosen, count;

	if (view->screen == SCREEN_OVERVIEW) {
		move_sort(view, table, step);
	} else if (view->screen == SCREEN_COUNTERS) {
		view->facet = wrap(view->facet + step, COUNTER_FACETS);
	} else if (view->screen == SCREEN_FRAMES) {
		view->display = wrap(view->display + step, table->inventory->display_count);
	} else if (view->screen == SCREEN_LATENCY && at >= 0) {
		count = latency_measures(table->rows[at]->gpu, view, measures, &chosen);
		if (count)
			view->measure = measures[wrap(chosen + step, count)];
	}
}

static void next_gpu(struct view *view, const struct inventory *inventory)
{
	const struct inventory_gpu *gpu = *view->gpu ? inventory_gpu(inventory, view->gpu) : NULL;
	int next = gpu ? (int)(gpu - inventory->gpus) + 1 : *view->gpu ? inventory->gpu_count : 0;

	text_copy(view->gpu, sizeof(view->gpu),
		  next < inventory->gpu_count ? inventory->gpus[next].name : "");
}

static void next_engine(struct view *view, const struct process_table *table)
{
	int at = view_selected(view, table), next;
	const struct inventory_gpu *gpu;

	if (at < 0 || view->screen != SCREEN_LATENCY)
		return;
	gpu = table->rows[at]->gpu;
	next = inventory_engine(gpu, view->engine) + 1;
	text_copy(view->engine, sizeof(view->engine),
		  next < gpu->engine_count ? gpu->engines[next] : "");
}

static void change_interval(struct view *view, bool longer)
{
	static const u64 steps_ms[] = { 100, 200, 500, 1000, 2000, 5000, 10000, 30000, 60000 };

	for (size_t i = 0; i < ARRAY_SIZE(steps_ms); i++) {
		u64 step_ns = steps_ms[longer ? i : ARRAY_SIZE(steps_ms) - 1 - i] * NS_PER_MS;

		if (longer ? step_ns > view->interval_ns : step_ns < view->interval_ns) {
			view->interval_ns = step_ns;
			break;
		}
	}
	snprintf(view->message, sizeof(view->message), "The interval is %s.",
		 units_time(view->interval_ns).text);
}

static void go_back(struct view *view, const struct process_table *table)
{
	if (view->screen == SCREEN_OVERVIEW)
		*view->name = *view->pid = '\0';
	show(view, table, SCREEN_OVERVIEW);
}

static int step_of(int key)
{
	switch (key) {
	case PRESS_UP:
	case 'k':
		return -1;
	case PRESS_DOWN:
	case 'j':
		return 1;
	case PRESS_PAGE_UP:
		return -PAGE_ROWS;
	case PRESS_PAGE_DOWN:
		return PAGE_ROWS;
	case PRESS_HOME:
		return -(1 << 24);
	case PRESS_END:
		return 1 << 24;
	default:
		return 0;
	}
}

static enum request press(struct view *view, const struct process_table *table, int key)
{
	switch (key) {
	case '1' ... '0' + SCREEN_COUNT:
		show(view, table, key - '1');
		break;
	case '\t':
	case PRESS_BACK_TAB:
		show(view, table, (int)view->screen + (key == '\t' ? 1 : -1));
		break;
	case '\n':
	case '\r':
		show(view, table,
		     view->screen == SCREEN_OVERVIEW ? SCREEN_LATENCY : SCREEN_OVERVIEW);
		break;
	case ESCAPE:
		go_back(view, table);
		break;
	case PRESS_LEFT:
	case '<':
		move_right(view, table, -1);
		break;
	case PRESS_RIGHT:
	case '>':
		move_right(view, table, 1);
		break;
	case 'i':
	case 'I':
		view->reverse = !view->reverse;
		break;
	case '/':
		show(view, table, SCREEN_OVERVIEW);
		view->typing = true;
		break;
	case 'g':
		next_gpu(view, table->inventory);
		break;
	case 'e':
		next_engine(view, table);
		break;
	case ' ':
	case 'p':
		view->paused = !view->paused;
		break;
	case 't':
		view->since_start = !view->since_start;
		break;
	case '+':
	case '=':
	case '-':
		change_interval(view, key != '-');
		break;
	case '?':
	case 'h':
	case PRESS_HELP:
		view->help = true;
		view->scroll = 0;
		break;
	case 'f':
		view->findings = true;
		view->scroll = 0;
		break;
	case 'r':
		return REQUEST_RESET;
	case 's':
		return REQUEST_SAVE;
	default:
		break;
	}
	return REQUEST_NOTHING;
}

int view_press(struct view *view, const struct scene *scene, int key)
{
	struct table_options options = view_table_options(view);
	struct process_table table;
	int result;

	*view->message = '\0';
	if (view->typing && key < PRESS_UP) {
		type_filter(view, key);
		return REQUEST_NOTHING;
	}
	if (key == 'q' || key == 'Q' || key == PRESS_QUIT)
		return REQUEST_QUIT;
	view->typing = false;
	result = table_build(&table, view_snapshot(view, scene), &scene->inventory, &options);
	if (!result && step_of(key))
		move_down(view, &table, step_of(key));
	else if (!result && view->help && (key < '1' || key > '0' + SCREEN_COUNT))
		show(view, &table, view->screen);
	else if (!result && view->findings &&
		 (key == 'f' || key == ESCAPE || key == '\n' || key == '\r'))
		show(view, &table, view->screen);
	else if (!result)
		result = press(view, &table, key);
	table_free(&table);
	return result;
}
