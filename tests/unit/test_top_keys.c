// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* What the live view's keys do, as seen on the screen. */
#include "top_scenes.h"

static const char *after(struct scene *scene, struct view *view, const char *keys)
{
	for (; *keys; keys++) {
		screen_of(scene, view, 120, 24);
		assert_int_equal(view_press(view, scene, (u8)*keys), REQUEST_NOTHING);
	}
	return screen_of(scene, view, 120, 24);
}

static void assert_order(const char *screen, const char *first, const char *second,
			 const char *third)
{
	assert_shows(screen, first);
	assert_shows(strstr(screen, first), second);
	assert_shows(strstr(screen, second), third);
}

static void fill_blur_on_top(struct snapshot *snapshot)
{
	fill_job_manager(snapshot);
	add_work(snapshot, "gpu=mali0,pid=30,comm=blur", "vertex-compute", 25, 20 * MS);
}

static void fill_game_alone(struct snapshot *snapshot)
{
	snapshot->duration_ns = NS_PER_S;
	add_source(snapshot, "kbase.jobs", SOURCE_ACTIVE, NULL);
	add_work(snapshot, "gpu=mali0,pid=100,comm=game", "fragment", 50, 4 * MS);
}

static void the_selection_follows_its_process(void **state)
{
	struct view view = { 0 };

	scene_feed(*state, fill_job_manager, 0);
	assert_order(after(*state, &view, "j"), " 100 game", "> 30 blur", "shell");
	scene_feed(*state, fill_blur_on_top, view.selected_id);
	assert_order(after(*state, &view, ""), "> 30 blur 70.0", " 100 game", "shell");
	for (int i = 0; i < 20; i++)
		scene_feed(*state, fill_game_alone, view.selected_id);
	assert_shows(after(*state, &view, ""), "> 30 blur 0.0");
	assert_hides(after(*state, &view, ""), "shell");
	assert_shows(after(*state, &view, "\n"), "blur pid 30");
}

static void every_column_sorts_both_ways(void **state)
{
	struct view view = { 0 };

	scene_feed(*state, fill_job_manager, 0);
	assert_order(after(*state, &view, "i"), "shell", "blur", "game");
	assert_order(after(*state, &view, "<"), "blur", "game", "shell");
	assert_order(after(*state, &view, "<i"), "2000 shell", "100 game", "30 blur");
	assert_order(after(*state, &view, ">>>"), "game", "shell", "blur");
	assert_string_equal(view.sort, "engine:fragment");
	assert_order(after(*state, &view, ">>>"), "blur", "game", "shell");
	assert_string_equal(view.sort, "run-p50");
	/* A narrow screen makes room for the sorted column. */
	assert_shows(screen_of(*state, &view, 40, 10), "▼p50");
}

static void the_filter_takes_a_name_or_a_pid(void **state)
{
	struct view view = { 0 };

	scene_feed(*state, fill_job_manager, 0);
	assert_hides(after(*state, &view, "/GAq\x7f"), "blur");
	assert_order(after(*state, &view, "\n"), "only GA", "100 game", "(2 hidden)");
	assert_shows(after(*state, &view, "j"), "> whole GPU");
	assert_shows(after(*state, &view, "k"), "> 100 game");
	assert_shows(after(*state, &view, "\x1b"), "blur");
	assert_order(after(*state, &view, "/30\n"), "only pid 30", "blur", "(2 hidden)");
	assert_shows(after(*state, &view, "/x\nkk"), "(3 hidden)");
}

static void fill_two_gpus(struct snapshot *snapshot)
{
	fill_job_manager(snapshot);
	add_work(snapshot, "gpu=mali1,pid=9,comm=miner", "fragment", 1, 900 * MS);
}

static void g_goes_through_the_gpus(void **state)
{
	struct view view = { 0 };

	scene_feed(*state, fill_two_gpus, 0);
	assert_shows(after(*state, &view, ""), "miner mali1 90.0");
	assert_hides(after(*state, &view, "g"), "miner");
	assert_hides(after(*state, &view, "g"), "game");
	assert_shows(after(*state, &view, "g"), "game mali0 40.0");
}

static void t_shows_all_since_the_start_until_a_reset(void **state)
{
	struct view view = { 0 };

	scene_feed(*state, fill_job_manager, 0);
	scene_feed(*state, fill_game_alone, 0);
	assert_shows(after(*state, &view, ""), "game 20.0");
	assert_order(after(*state, &view, "t"), "since start 2.00 s", "game 30.0", "blur 10.0");
	assert_int_equal(view_press(&view, *state, 'r'), REQUEST_RESET);
	assert_int_equal(scene_reset(*state), 0);
	assert_hides(after(*state, &view, ""), "game");
}

static void the_latency_screen_narrows_to_a_measure_and_an_engine(void **state)
{
	struct view view = { 0 };

	scene_feed(*state, fill_job_manager, 0);
	assert_order(after(*state, &view, "jjj2"), "whole GPU", "engine all", ">run 160");
	assert_order(after(*state, &view, "e>"), "engine fragment", " run 150", ">wait 150");
	assert_shows(after(*state, &view, "e"), ">wait 10 ");
}

static void the_interval_moves_in_steps_and_has_ends(void **state)
{
	struct view view = { .interval_ns = 1500 * MS };

	assert_shows(after(*state, &view, "+"), "The interval is 2.00 s");
	after(*state, &view, "---------");
	assert_int_equal(view.interval_ns, 100 * MS);
}

static void help_scrolls_to_its_end_and_any_key_leaves_it(void **state)
{
	struct view view = { 0 };

	assert_hides(after(*state, &view, "3?"), "an estimate");
	view_press(&view, *state, PRESS_END);
	assert_shows(after(*state, &view, ""), "an estimate");
	assert_hides(after(*state, &view, "k"), "an estimate");
	assert_shows(after(*state, &view, "x"), "[3 Frames]");
	assert_int_equal(view_press(&view, *state, 'q'), REQUEST_QUIT);
}

static void a_long_table_scrolls_to_the_selection(void **state)
{
	struct view view = { .gpu = "gpu0" };

	scene_feed(*state, fill_crowd, 0);
	for (int i = 0; i < 70; i++)
		assert_shows(after(*state, &view, "j"), "\n>");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCENE_TEST(the_selection_follows_its_process),
		SCENE_TEST(every_column_sorts_both_ways),
		SCENE_TEST(the_filter_takes_a_name_or_a_pid),
		SCENE_TEST(g_goes_through_the_gpus),
		SCENE_TEST(t_shows_all_since_the_start_until_a_reset),
		SCENE_TEST(the_latency_screen_narrows_to_a_measure_and_an_engine),
		SCENE_TEST(the_interval_moves_in_steps_and_has_ends),
		SCENE_TEST(help_scrolls_to_its_end_and_any_key_leaves_it),
		SCENE_TEST(a_long_table_scrolls_to_the_selection),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
