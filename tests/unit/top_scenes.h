/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Scenes in the shapes that the drivers give, and a screen as text, for the live view's tests. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "util/text.h"
#include "views/top/view.h"

#define MS NS_PER_MS

/* `pairs` reads "gpu=mali0,pid=7". */
static inline struct series *series_of(struct snapshot *snapshot, enum metric_id metric,
				       const char *pairs)
{
	struct labels labels = { 0 };
	char text[512], *rest = text;
	struct series *series;

	text_copy(text, sizeof(text), pairs);
	while (rest) {
		char *value = strsep(&rest, ","), *key = strsep(&value, "=");

		labels_set(&labels, key, value);
	}
	series = snapshot_series(snapshot, metric, &labels);
	assert_non_null(series);
	return series;
}

static inline void add_times(struct snapshot *snapshot, enum metric_id metric, const char *pairs,
			     int count, u64 ns)
{
	while (count--)
		histogram_add_value(&series_of(snapshot, metric, pairs)->histogram, ns);
}

static inline void add_source(struct snapshot *snapshot, const char *name, enum source_state state,
			      const char *why)
{
	struct source *source = snapshot_source(snapshot, name);

	source->state = state;
	source->observed_ns = state == SOURCE_MISSING ? 0 : snapshot->duration_ns;
	if (why)
		source_explain(source, "test", "turn the option on", "%s", why);
}

/* `jobs` jobs of `ns` each, which wait half as long. `who` labels the GPU and the process. */
static inline void add_work(struct snapshot *snapshot, const char *who, const char *engine,
			    int jobs, u64 ns)
{
	char pairs[512];

	snprintf(pairs, sizeof(pairs), "%s,engine=%s", who, engine);
	add_times(snapshot, METRIC_JOB_RUN, pairs, jobs, ns);
	add_times(snapshot, METRIC_JOB_WAIT, pairs, jobs, ns / 2);
	series_of(snapshot, METRIC_ENGINE_BUSY, pairs)->value += jobs * ns;
	series_of(snapshot, METRIC_PROCESS_BUSY, who)->value += jobs * ns;
}

/* One second: game 40% on fragment, blur 20% on vertex-compute, shell 10% on fragment. */
static inline void fill_job_manager(struct snapshot *snapshot)
{
	snapshot->duration_ns = NS_PER_S;
	add_source(snapshot, "kbase.jobs", SOURCE_ACTIVE, NULL);
	add_source(snapshot, "kbase.faults", SOURCE_SILENT, NULL);
	add_source(snapshot, "drm.flips", SOURCE_ACTIVE, NULL);
	add_source(snapshot, "drm.frames", SOURCE_MISSING, "this kernel has no BTF");
	add_source(snapshot, "kgsl.jobs", SOURCE_MISSING, "no kgsl driver");
	snapshot_source(snapshot, "kgsl.jobs")->absent = true;
	snapshot_set_context(snapshot, "simulated", json_true());
	add_work(snapshot, "gpu=mali0,pid=100,comm=game", "fragment", 100, 4 * MS);
	add_work(snapshot, "gpu=mali0,pid=30,comm=blur", "vertex-compute", 10, 20 * MS);
	add_work(snapshot, "gpu=mali0,pid=2000,comm=shell", "fragment", 50, 2 * MS);
	series_of(snapshot, METRIC_GPU_BUSY, "gpu=mali0")->value = 600 * MS;
	series_of(snapshot, METRIC_FREQUENCY, "gpu=mali0")->value = 800000000;
	series_of(snapshot, METRIC_POWER_STATE, "gpu=mali0,domain=shader,state=on")->value =
		750 * MS;
	series_of(snapshot, METRIC_POWER_STATE, "gpu=mali0,domain=shader,state=off")->value =
		250 * MS;
	series_of(snapshot, METRIC_FLIPS, "crtc=0")->value = 50;
	add_times(snapshot, METRIC_FLIP_INTERVAL, "crtc=0", 50, 20 * MS);
	series_of(snapshot, METRIC_LATE_FRAMES, "crtc=0,cause=app")->value = 1;
	snapshot_add_late_frame(snapshot, &(struct late_frame){ .at_ns = 500 * MS,
								.late_ns = 40 * MS,
								.crtc = "0",
								.cause = "app" });
}

static inline void fill_csf(struct snapshot *snapshot)
{
	const char *who = "gpu=mali0,pid=100,comm=game,uid=1000";

	snapshot->duration_ns = NS_PER_S;
	add_source(snapshot, "kbase.jobs", SOURCE_MISSING, "firmware schedules this GPU");
	series_of(snapshot, METRIC_GROUP_RESIDENT, who)->value = 900 * MS;
	add_times(snapshot, METRIC_GROUP_WAIT, who, 5, MS);
	series_of(snapshot, METRIC_UID_BUSY, "gpu=mali0,uid=1000")->value = 350 * MS;
}

static inline void fill_latency_only(struct snapshot *snapshot)
{
	snapshot->duration_ns = NS_PER_S;
	add_times(snapshot, METRIC_JOB_LATENCY, "gpu=panthor,engine=ring,pid=100,comm=game", 30,
		  8 * MS);
}

static inline void fill_nothing(struct snapshot *snapshot)
{
}

/* More of everything than there is room for, under names that are too long, wide or hostile. */
static inline void fill_crowd(struct snapshot *snapshot)
{
	static const char *const names[] = { "游戏游戏游戏游戏游戏游戏游戏游戏游戏", "\x1b[2J\n\a",
					     "e\xcc\x81\xcc\x81\xcc\x81\xcc\x81x", "", "\xcc\x81" };
	char who[256], engine[96];

	fill_job_manager(snapshot);
	for (int i = 0; i < 90; i++) {
		snprintf(who, sizeof(who), "gpu=gpu%d,pid=%d,comm=%s", i % 3 ? 0 : i, 4194000 + i,
			 names[i % ARRAY_SIZE(names)]);
		snprintf(engine, sizeof(engine), "%s%d", names[i % 2], i % 29);
		add_work(snapshot, who, engine, 1, 1ULL << (i % 60));
		snprintf(who, sizeof(who), "card=%s,crtc=%d", names[0], i % 20);
		series_of(snapshot, METRIC_FLIPS, who)->value = 1ULL << 60;
	}
}

static inline void scene_feed(struct scene *scene, void (*fill)(struct snapshot *), u64 selected_id)
{
	struct snapshot interval = { .offset_ns = scene->inventory.intervals * NS_PER_S };

	fill(&interval);
	assert_int_equal(snapshot_merge(&scene->total, &interval), 0);
	assert_int_equal(scene_add(scene, &interval, selected_id), 0);
}

/* The text holds until the next call. Runs of spaces become one, so that tests can quote rows. */
static inline const char *screen_of(const struct scene *scene, struct view *view, int width,
				    int height)
{
	static char text[1 << 16];
	FILE *file = fmemopen(text, sizeof(text), "w");
	struct grid grid = { 0 };
	char *out = text;

	assert_int_equal(grid_reset(&grid, width, height, false), 0);
	view->scroll_limit = view_draw(&grid, scene, view);
	assert_true(view->scroll_limit >= 0);
	grid_write(file, &grid);
	fclose(file);
	grid_free(&grid);
	for (const char *in = text; *in; in++)
		if (*in != ' ' || in[1] != ' ')
			*out++ = *in;
	*out = '\0';
	return text;
}

static inline void check_text(const char *screen, const char *text, bool wanted)
{
	if (!screen || !!strstr(screen, text) != wanted) {
		fputs(screen ? screen : "", stderr);
		fail_msg("'%s' is %s the screen above", text, wanted ? "not on" : "on");
	}
}

#define assert_shows(screen, text) check_text(screen, text, true)
#define assert_hides(screen, text) check_text(screen, text, false)

static inline int scene_setup(void **state)
{
	*state = calloc(1, sizeof(struct scene));
	return !*state;
}

static inline int scene_teardown(void **state)
{
	scene_free(*state);
	free(*state);
	return 0;
}

#define SCENE_TEST(test) cmocka_unit_test_setup_teardown(test, scene_setup, scene_teardown)
