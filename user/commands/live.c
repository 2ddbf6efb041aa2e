// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Keeps the pace of the live view, and does what keys ask for. */
#include "commands/live.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "snapshots/dump.h"
#include "snapshots/hardware.h"
#include "util/clock.h"
#include "util/output.h"
#include "util/signals.h"
#include "util/text.h"
#include "views/top/batch.h"
#include "views/top/terminal.h"

/* A live view's first interval is short, so that figures are there at once. */
#define FIRST_INTERVAL_NS (250 * NS_PER_MS)
#define KEPT_MESSAGES 8

struct live {
	struct watch *watch;
	struct scene *scene;
	struct view *view;
	struct grid grid;
	unsigned int count;
	bool quit;
	bool total_is_current;
	u64 taken_ns;	   /* the watch's time at which the last interval was due */
	u64 replay_due_ns; /* by the wall clock */
	u64 cpu_ns;	   /* our own CPU time, and when it was read */
	u64 cpu_read_ns;
	unsigned int message_count;
	char messages[KEPT_MESSAGES][2 * VIEW_TEXT_SIZE];
};

/* Shown now, and printed once the terminal is restored. */
static void keep_message(void *context, const char *message)
{
	struct live *live = context;

	text_copy(live->view->message, sizeof(live->view->message), message);
	text_copy(live->messages[live->message_count++ % KEPT_MESSAGES], sizeof(*live->messages),
		  message);
}

static void print_messages(const struct live *live)
{
	unsigned int count = live->message_count;

	for (unsigned int i = count > KEPT_MESSAGES ? count - KEPT_MESSAGES : 0; i < count; i++)
		log_note("%s", live->messages[i % KEPT_MESSAGES]);
}

static void measure_cost(struct live *live)
{
	u64 cpu_ns = clock_read_ns(CLOCK_PROCESS_CPUTIME_ID), now_ns = clock_monotonic_ns();
	struct cost *cost = &live->scene->cost;

	cost->known = live->cpu_read_ns && now_ns > live->cpu_read_ns;
	if (cost->known)
		cost->cpu_share =
			(double)(cpu_ns - live->cpu_ns) / (double)(now_ns - live->cpu_read_ns);
	live->cpu_ns = cpu_ns;
	live->cpu_read_ns = now_ns;
}

/* Our own /proc, whatever machine $GPU_TOP_ROOT stands for. */
static u64 resident_bytes(void)
{
	FILE *file = fopen("/proc/self/statm", "re");
	char line[128], *second = NULL;

	if (!file)
		return 0;
	if (fgets(line, sizeof(line), file))
		second = strchr(line, ' ');
	fclose(file);
	return second ? strtoull(second, NULL, 10) * (u64)sysconf(_SC_PAGESIZE) : 0;
}

static int update_total(struct live *live)
{
	int error;

	if (live->total_is_current)
		return 0;
	live->total_is_current = true;
	error = watch_total(live->watch, &live->scene->total);
	error = error ? error : scene_group(live->scene, &live->scene->total);
	error = error ? error : hardware_derive(&live->scene->total);
	/* Of this kernel, the intervals show all that there is. */
	if (live->scene->from)
		inventory_note(&live->scene->inventory, &live->scene->total);
	return error;
}

/* A total costs more than an interval, so it is fetched only where it can be seen. */
static int draw(struct live *live)
{
	struct view *view = live->view;
	int result = 0;

	if (view->since_start || view->paused)
		result = update_total(live);
	if (view->screen == SCREEN_SOURCES)
		live->scene->cost.resident_bytes = resident_bytes();
	result = result ? result : terminal_prepare(&live->grid);
	result = result ? result : view_draw(&live->grid, live->scene, view);
	if (result < 0)
		return result;
	view->scroll_limit = result;
	terminal_paint(&live->grid);
	return 0;
}

/* Its message tells how it went: a full disk does not end the view. */
static void save(struct live *live)
{
	struct snapshot *snapshot =
		live->view->since_start ? &live->scene->total : &live->scene->interval;
	time_t now = time(NULL);
	char stamp[32], path[64];
	struct output output;
	struct tm local;

	strftime(stamp, sizeof(stamp), "%Y%m%d-%H%M%S", localtime_r(&now, &local));
	snprintf(path, sizeof(path), "gpu-top-%s.json", stamp);
	for (int copy = 2; !access(path, F_OK); copy++)
		snprintf(path, sizeof(path), "gpu-top-%s-%d.json", stamp, copy);
	if ((live->view->since_start && update_total(live)) || output_open(&output, path))
		return;
	snapshot_sort(snapshot);
	if (!dump_write(output.file, snapshot) && !output_finish(&output))
		log_note("saved %s to %s",
			 live->view->since_start ? "all since the start" : "the last interval",
			 path);
	output_abandon(&output);
}

static int reset(struct live *live)
{
	int error;

	if (live->scene->ended) {
		text_copy(live->view->message, sizeof(live->view->message),
			  "The input has ended, so a reset would leave nothing.");
		return 0;
	}
	error = watch_reset(live->watch);
	live->taken_ns = watch_elapsed_ns(live->watch);
	live->total_is_current = true;
	return error ? error : scene_reset(live->scene);
}

static int read_keys(struct live *live)
{
	int key, result = 0;

	signals_drain();
	while (result >= 0 && !live->quit && (key = terminal_key()) != TERMINAL_NO_KEY) {
		result = view_press(live->view, live->scene, key);
		if (result == REQUEST_SAVE)
			save(live);
		live->quit = result == REQUEST_QUIT;
		if (result == REQUEST_RESET)
			result = reset(live);
		if (result >= 0 && live->view->since_start)
			result = update_total(live);
	}
	watch_use_counters(live->watch,
			   live->view->keeps_counters || live->view->screen == SCREEN_COUNTERS ?
				   COUNTERS_BY_PROCESS :
				   COUNTERS_OFF);
	live->quit |= signals_stop_requested();
	return result < 0 ? result : 0;
}

/* An input's last scrap of time would give wild rates, so it joins the interval before. */
static int add_interval(struct live *live, struct snapshot *interval)
{
	struct scene *scene = live->scene;

	if (!scene->ended || !scene->interval.duration_ns ||
	    interval->duration_ns >= live->view->interval_ns / 2)
		return scene_add(scene, interval, live->view->selected_id);
	return scene_extend(scene, interval, live->view->selected_id);
}

static int take(struct live *live, u64 due_ns)
{
	struct snapshot interval = { 0 };
	u64 elapsed_ns = watch_elapsed_ns(live->watch);
	int error;

	if (live->scene->ended)
		watch_stop(live->watch);
	error = watch_take(live->watch, &interval);
	error = error ? error : scene_group(live->scene, &interval);
	error = error ? error : add_interval(live, &interval);
	snapshot_clear(&interval);
	/* After a pause or a stall, do not catch up with empty intervals. */
	live->taken_ns = elapsed_ns > due_ns + live->view->interval_ns / 2 ? elapsed_ns : due_ns;
	live->total_is_current = false;
	measure_cost(live);
	if (live->count && (!--live->count || live->scene->ended))
		live->quit = true;
	return error;
}

/* Returns false if something woke it first. */
static bool sleep_until(u64 wall_ns)
{
	u64 now_ns = clock_monotonic_ns();

	return wall_ns <= now_ns || !signals_sleep(terminal_fd(), wall_ns - now_ns);
}

/* A replay shows each interval as it begins, and for as long as it lasted. */
static void keep_pace(struct live *live)
{
	u64 now_ns = clock_monotonic_ns(), lasted_ns = live->scene->interval.duration_ns;

	if (now_ns > live->replay_due_ns + lasted_ns / 2)
		live->replay_due_ns = now_ns;
	live->replay_due_ns += lasted_ns;
}

/* Returns at the end of an interval, or at a key or a signal. */
static int advance(struct live *live)
{
	struct watch *watch = live->watch;
	u64 interval_ns = live->view->interval_ns, due_ns;
	int progress;

	if (live->scene->ended || (watch->recorded && live->view->paused)) {
		signals_sleep(terminal_fd(), FOREVER_NS);
		return 0;
	}
	if (watch->recorded && !sleep_until(live->replay_due_ns))
		return 0;
	if (!live->scene->from && !live->taken_ns && !live->count &&
	    interval_ns > FIRST_INTERVAL_NS)
		interval_ns = FIRST_INTERVAL_NS;
	/* A paused kernel is still watched: the next interval covers the pause. */
	due_ns = live->view->paused ? FOREVER_NS : live->taken_ns + interval_ns;
	progress = watch_run(watch, due_ns, terminal_fd());
	if (progress < 0 || progress == PROGRESS_WOKEN)
		return progress < 0 ? progress : 0;
	live->scene->ended = progress == PROGRESS_ENDED;
	progress = take(live, due_ns);
	keep_pace(live);
	return progress;
}

int live_run(struct watch *watch, struct scene *scene, struct view *view, unsigned int count)
{
	struct live live = { watch, scene, view, .count = count };
	int error = signals_catch();

	error = error ? error : terminal_open();
	if (error)
		return error;
	log_divert(keep_message, &live);
	measure_cost(&live);
	while (!error && !live.quit) {
		error = draw(&live);
		error = error ? error : advance(&live);
		error = error ? error : read_keys(&live);
	}
	terminal_close();
	log_divert(NULL, NULL);
	if (!error && count && scene->inventory.intervals)
		error = batch_write_text(stdout, scene, view, live.grid.width);
	print_messages(&live);
	grid_free(&live.grid);
	return error;
}
