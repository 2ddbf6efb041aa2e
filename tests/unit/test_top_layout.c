// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The live view's layout, at many sizes and for each shape of driver. */
#include "top_scenes.h"

static const int widths[] = {
	1, 2, 9, 25, 39, 40, 41, 57, 60, 79, 80, 81, 100, 132, 160, 250, 400
};
static const int heights[] = { 1, 2, 3, 6, 10, 11, 15, 16, 21, 24, 31, 50, 70, 120 };

/* Every line takes exactly the screen's width, and holds nothing that a terminal would obey. */
static void check_cells(const struct grid *grid)
{
	for (int y = 0; y < grid->height; y++) {
		for (int x = 0; x < grid->width; x++) {
			const struct grid_cell *cell = grid_cell(grid, x, y);
			u8 first = (u8)cell->text[0];

			if (first < ' ' || first == 0x7f || (grid->ascii && first > 0x7f) ||
			    cell->style >= STYLE_COUNT)
				fail_msg("%dx%d: byte %#x at %d,%d", grid->width, grid->height,
					 first, x, y);
			if (first > 0x7f && text_width(cell->text) == 2) {
				assert_true(++x < grid->width);
				assert_string_equal(grid_cell(grid, x, y)->text, "");
			}
		}
	}
}

static void check_every_size(const struct scene *scene, struct view view)
{
	struct grid grid = { 0 };

	for (size_t w = 0; w < ARRAY_SIZE(widths); w++) {
		for (size_t h = 0; h < ARRAY_SIZE(heights); h++) {
			view.since_start = h % 3 == 0;
			view.scroll = view.scroll_limit = (int)(w + h) % 5;
			assert_int_equal(grid_reset(&grid, widths[w], heights[h], (w + h) % 2), 0);
			assert_true(view_draw(&grid, scene, &view) >= 0);
			check_cells(&grid);
		}
	}
	grid_free(&grid);
}

static void every_screen_of_every_shape_fits_every_size(void **state)
{
	void (*const shapes[])(struct snapshot *) = { fill_nothing, fill_job_manager, fill_csf,
						      fill_latency_only, fill_crowd };
	struct scene *scene = *state;

	for (size_t i = 0; i < ARRAY_SIZE(shapes); i++) {
		for (int round = 0; round < (i == 1 ? HISTORY_SAMPLES + 5 : 2); round++)
			scene_feed(scene, shapes[i], 0);
		for (int screen = 0; screen <= SCREEN_COUNT; screen++)
			check_every_size(scene, (struct view){ .screen = screen % SCREEN_COUNT,
							       .help = screen == SCREEN_COUNT });
		check_every_size(scene, (struct view){ .plain = true });
		scene_free(scene);
		*scene = (struct scene){ 0 };
	}
}

static void what_matters_most_is_there_from_40x10_to_250x70(void **state)
{
	struct view view = { 0 };

	scene_feed(*state, fill_job_manager, 0);
	for (int width = 40; width <= 250; width += width < 90 ? 1 : 16) {
		for (int height = 10; height <= 70; height += height < 36 ? 1 : 17) {
			const char *screen = screen_of(*state, &view, width, height);

			assert_shows(screen, "SIMULATED GPU");
			assert_shows(screen, "60.0%");
			assert_shows(screen, "100 game 40.0");
			assert_shows(screen, "30 blur 20.0");
			assert_shows(screen, "q quit");
		}
	}
}

static void a_row_reads_as_the_arithmetic_says(void **state)
{
	struct view view = { .plain = true };
	const char *screen;

	scene_feed(*state, fill_job_manager, 0);
	screen = screen_of(*state, &view, 200, 40);
	/* Busy, two engines, jobs/s, run and wait (a bucket's middle), 400 ms over 50 flips. */
	assert_shows(screen, "100 game 40.0 40.0 0.0 100 3.99 3.99 2.00 2.00 8.00 - 0\n");
	assert_shows(screen, "whole GPU 60.0 50.0 20.0 160");
	assert_shows(screen, "clock 800 MHz memory - shader on 75% faults 0/s");
	assert_shows(screen, "50.0 flips/s 1 late (app 1)");
}

static void fill_strays(struct snapshot *snapshot)
{
	fill_job_manager(snapshot);
	add_work(snapshot, "gpu=mali0,pid=unknown", "fragment", 5, 10 * MS);
	add_work(snapshot, "gpu=mali0,pid=other", "fragment", 3, 10 * MS);
	add_work(snapshot, "gpu=mali0,pid=7,comm=brief", "fragment", 1, 10 * MS);
	snapshot_for_each(series, snapshot)
		series->exited = !strcmp(series_text(series, "pid"), "7");
	series_of(snapshot, METRIC_PAGE_FAULTS, "gpu=mali0,pid=unknown,fault=fatal")->value = 2;
	series_of(snapshot, METRIC_JOB_OLDEST_RUNNING, "gpu=mali0,engine=fragment")->value =
		3 * NS_PER_S;
}

static void an_engine_adds_up_with_unknown_exited_and_hidden_work(void **state)
{
	struct view view = { .plain = true };
	const char *screen;

	scene_feed(*state, fill_strays, 0);
	screen = screen_of(*state, &view, 200, 40);
	assert_shows(screen, "7 brief (exited) 1.0 1.0 0.0");
	assert_shows(screen, "(no owner) 5.0 5.0 0.0");
	assert_shows(screen, "(exited, other) 3.0 3.0 0.0");
	assert_shows(screen, "whole GPU 60.0 59.0 20.0");
	/* Faults with no owner say nothing of a process's. */
	assert_shows(screen, "8.00 - -\n");
	assert_shows(screen, "! a fragment job has run 3.00 s ! fatal faults 2");
	view.limit = 1;
	screen = screen_of(*state, &view, 200, 40);
	assert_shows(screen, "(5 hidden) - 19.0 20.0");
	assert_shows(screen, "whole GPU 60.0 59.0 20.0");
}

static void fill_idle(struct snapshot *snapshot)
{
	snapshot->duration_ns = NS_PER_S;
}

static void a_pattern_keeps_the_row_of_a_process_that_fell_idle(void **state)
{
	const char *screen;

	scene_feed(*state, fill_job_manager, 0);
	scene_feed(*state, fill_idle, 0);
	screen = screen_of(*state, &(struct view){ .plain = true, .name = "g*e" }, 200, 40);
	assert_shows(screen, "100 game");
	assert_hides(screen, "blur");
}

static void fill_every_cause(struct snapshot *snapshot)
{
	char pairs[64];

	fill_job_manager(snapshot);
	for (const struct late_word *word = late_words; !strcmp(word->key, "cause"); word++) {
		snprintf(pairs, sizeof(pairs), "crtc=0,cause=%s", word->name);
		series_of(snapshot, METRIC_LATE_FRAMES, pairs)->value = ~0ULL;
	}
}

static void the_largest_counts_of_every_cause_stay_whole(void **state)
{
	scene_feed(*state, fill_every_cause, 0);
	assert_shows(screen_of(*state, &(struct view){ .plain = true }, 400, 40),
		     "unknown 18446744073709551615)");
}

static void fill_dozing(struct snapshot *snapshot)
{
	fill_job_manager(snapshot);
	series_of(snapshot, METRIC_FREQUENCY, "gpu=mali0")->value = 0;
	series_of(snapshot, METRIC_FREQUENCY_TIME, "gpu=mali0,hertz=0")->value = 600 * MS;
	series_of(snapshot, METRIC_FREQUENCY_TIME, "gpu=mali0,hertz=400000000")->value = 100 * MS;
	series_of(snapshot, METRIC_FREQUENCY_TIME, "gpu=mali0,hertz=800000000")->value = 300 * MS;
	add_source(snapshot, "kbase.memory", SOURCE_ACTIVE, NULL);
	add_source(snapshot, "gpu.memory", SOURCE_MISSING, "no such tracepoint");
}

static void the_clock_is_its_mean_while_powered(void **state)
{
	scene_feed(*state, fill_dozing, 0);
	assert_shows(screen_of(*state, &(struct view){ 0 }, 80, 24), "clock 700 MHz");
}

static void a_source_that_another_stands_in_for_is_not_noted(void **state)
{
	const char *screen;

	scene_feed(*state, fill_dozing, 0);
	screen = screen_of(*state, &(struct view){ 0 }, 80, 24);
	assert_shows(screen, "drm.frames: this kernel has no BTF");
	assert_hides(screen, "no such tracepoint");
}

static void fill_rings(struct snapshot *snapshot)
{
	snapshot->duration_ns = NS_PER_S;
	add_work(snapshot, "gpu=g,pid=1,comm=a", "comp_1.0.0", 1, MS);
	add_work(snapshot, "gpu=g,pid=1,comm=a", "comp_1.1.0", 1, MS);
	add_work(snapshot, "gpu=g,pid=1,comm=a", "gfx_0.0.0", 1, MS);
}

static void no_two_engines_have_the_same_heading(void **state)
{
	scene_feed(*state, fill_rings, 0);
	assert_shows(screen_of(*state, &(struct view){ .plain = true }, 200, 40),
		     "comp_1.0.0 comp_1.1.0 gfx0");
}

static void fill_overrun(struct snapshot *snapshot)
{
	snapshot->duration_ns = NS_PER_S;
	add_work(snapshot, "gpu=g,pid=1,comm=hog", "ring", 1, 1004 * MS);
	series_of(snapshot, METRIC_PROCESS_BUSY, "gpu=g,pid=1,comm=hog")->estimate = true;
}

static void an_estimate_is_marked_and_no_share_passes_100(void **state)
{
	scene_feed(*state, fill_overrun, 0);
	assert_shows(screen_of(*state, &(struct view){ .plain = true }, 200, 40),
		     "1 hog ~100 100 ");
}

static void residency_is_never_called_busy(void **state)
{
	const char *screen;

	scene_feed(*state, fill_csf, 0);
	screen = screen_of(*state, &(struct view){ 0 }, 80, 24);
	assert_shows(screen, "busy resident uid busy");
	assert_shows(screen, "100 game - 90.0 35.0 ");
	assert_shows(screen, "uid 1000 35.0%");
	assert_shows(screen, "kbase.jobs: firmware schedules this GPU");
}

static void a_long_reason_is_wrapped_not_cut(void **state)
{
	struct scene *scene = *state;

	scene_feed(scene, fill_csf, 0);
	add_source(&scene->interval, "csf.groups", SOURCE_ACTIVE,
		   "firmware runs the jobs of this GPU, so holding a slot is not busy time");
	assert_shows(screen_of(scene, &(struct view){ 0 }, 60, 30), "is not busy time\n");
}

static void latency_alone_still_gives_a_useful_row(void **state)
{
	const char *screen;

	scene_feed(*state, fill_latency_only, 0);
	screen = screen_of(*state, &(struct view){ 0 }, 40, 24);
	assert_shows(screen, "no busy time");
	assert_shows(screen, "100 game 30.0 7.98 7.98");
	assert_hides(screen, " 0.0");
}

static void a_missing_source_gives_its_reason_in_place_of_a_chart(void **state)
{
	struct view view = { .screen = SCREEN_FRAMES };
	const char *screen;

	scene_feed(*state, fill_job_manager, 0);
	screen = screen_of(*state, &view, 80, 24);
	assert_shows(screen, "stages drm.frames: this kernel has no BTF");
	assert_shows(screen, "40.0 ms late");
	view.screen = SCREEN_SOURCES;
	screen = screen_of(*state, &view, 80, 24);
	assert_shows(screen, "x drm.frames missing\n why this kernel has no BTF\n"
			     " fix turn the option on");
	assert_shows(screen, "Not present: kgsl.*");
	assert_hides(screen, "no kgsl driver");
}

static void fill_slower(struct snapshot *snapshot)
{
	snapshot->duration_ns = NS_PER_S;
	add_work(snapshot, "gpu=mali0,pid=100,comm=game", "fragment", 10, 60 * MS);
}

static void the_heat_map_shows_when_jobs_became_slower(void **state)
{
	struct view view = { .screen = SCREEN_LATENCY };
	const char *screen;

	for (int i = 0; i < 5; i++)
		scene_feed(*state, i < 3 ? fill_job_manager : fill_slower, 0);
	screen = screen_of(*state, &view, 80, 24);
	assert_shows(screen, ">run 10 ");
	assert_shows(strstr(screen, " 10 p99 │ ██\n"), "│ │ ███\n");
}

static void fill_thousands(struct snapshot *snapshot)
{
	snapshot->duration_ns = NS_PER_S;
	add_work(snapshot, "gpu=g,pid=1,comm=a", "ring", 3000, 100 * NS_PER_US);
	add_work(snapshot, "gpu=g,pid=1,comm=a", "ring", 7, MS);
	add_work(snapshot, "gpu=g,pid=2,comm=b", "ring", 500, MS);
	series_of(snapshot, METRIC_ANOMALIES, "source=s,anomaly=unpaired")->value = 2;
}

static void the_history_keeps_counts_within_a_sixteenth(void **state)
{
	const struct scene *scene = *state;
	int fast = bin_of_bucket(histogram_index_of(100 * NS_PER_US));
	int slow = bin_of_bucket(histogram_index_of(MS));
	struct heat_column heat;

	scene_feed(*state, fill_thousands, 0);
	history_heat(&scene->history, 0, inventory_id("g", "1", ""), MEASURE_RUN, NULL, &heat);
	assert_in_range(heat.counts[fast], 3000 - 3000 / 16, 3000 + 3000 / 16);
	assert_int_equal(heat.counts[slow], 7);
	history_heat(&scene->history, 0, inventory_total_id("g"), MEASURE_RUN, "ring", &heat);
	assert_in_range(heat.counts[slow], 507 - 507 / 16, 507 + 507 / 16);
}

static void odd_events_are_counted_since_the_start(void **state)
{
	scene_feed(*state, fill_thousands, 0);
	scene_feed(*state, fill_thousands, 0);
	scene_feed(*state, fill_slower, 0);
	assert_shows(screen_of(*state, &(struct view){ .screen = SCREEN_SOURCES }, 80, 24),
		     "4 s: unpaired");
}

static void fill_names(struct snapshot *snapshot)
{
	snapshot->duration_ns = NS_PER_S;
	add_work(snapshot, "gpu=g,pid=1,comm=游戏", "ring", 1, 300 * MS);
	add_work(snapshot, "gpu=g,pid=2,comm=\x1b[2J", "ring", 1, 200 * MS);
	add_work(snapshot, "gpu=g,pid=3,comm=e\xcc\x81", "ring", 1, 100 * MS);
}

static void names_stay_text_and_columns_stay_straight(void **state)
{
	struct view view = { .plain = true };
	struct grid grid = { 0 };
	int rows = 0;

	scene_feed(*state, fill_names, 0);
	assert_shows(screen_of(*state, &view, 80, 24), "2 \\x1b[2J 20.0");
	assert_int_equal(grid_reset(&grid, 80, 24, false), 0);
	assert_int_equal(view_draw(&grid, *state, &view), 0);
	/* The pid ends in column 5; behind a name of 15 come six columns that end in ".0". */
	for (int y = 0; y < grid.height; y++) {
		if (strchr("123", grid_cell(&grid, 5, y)->text[0])) {
			assert_string_equal(grid_cell(&grid, 26, y)->text, ".");
			rows++;
		}
	}
	assert_int_equal(rows, 3);
	grid_free(&grid);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCENE_TEST(every_screen_of_every_shape_fits_every_size),
		SCENE_TEST(what_matters_most_is_there_from_40x10_to_250x70),
		SCENE_TEST(a_row_reads_as_the_arithmetic_says),
		SCENE_TEST(an_engine_adds_up_with_unknown_exited_and_hidden_work),
		SCENE_TEST(a_pattern_keeps_the_row_of_a_process_that_fell_idle),
		SCENE_TEST(the_largest_counts_of_every_cause_stay_whole),
		SCENE_TEST(the_clock_is_its_mean_while_powered),
		SCENE_TEST(a_source_that_another_stands_in_for_is_not_noted),
		SCENE_TEST(no_two_engines_have_the_same_heading),
		SCENE_TEST(an_estimate_is_marked_and_no_share_passes_100),
		SCENE_TEST(residency_is_never_called_busy),
		SCENE_TEST(a_long_reason_is_wrapped_not_cut),
		SCENE_TEST(latency_alone_still_gives_a_useful_row),
		SCENE_TEST(a_missing_source_gives_its_reason_in_place_of_a_chart),
		SCENE_TEST(the_heat_map_shows_when_jobs_became_slower),
		SCENE_TEST(the_history_keeps_counts_within_a_sixteenth),
		SCENE_TEST(odd_events_are_counted_since_the_start),
		SCENE_TEST(names_stay_text_and_columns_stay_straight),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
