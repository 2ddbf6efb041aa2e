// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "snapshots/apps.h"

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "snapshots/derived.h"
#include "util/map.h"

static struct labels process_labels(const struct series *series)
{
	struct labels labels = { 0 };

	for (unsigned int i = 0; i < series->label_count; i++)
		if (labels_key_is_process(series->labels[i].key))
			labels.items[labels.count++] = series->labels[i];
	return labels;
}

/* The app_frames_total series of a series' process, or NULL. */
static const struct series *frames_of(const struct snapshot *snapshot, const struct series *series)
{
	struct labels labels;

	if (!series->metric->per_process)
		return NULL;
	labels = process_labels(series);
	return snapshot_find(snapshot, METRIC_APP_FRAMES, &labels);
}

const struct series *app_frames_or_flips(const struct snapshot *snapshot,
					 const struct series *series)
{
	const struct series *own = frames_of(snapshot, series);

	return own && own->value ? own : snapshot_main_display(snapshot);
}

static void add_series(struct app_figures *app, const struct snapshot *snapshot,
		       const struct series *series)
{
	enum cpu_state state;

	switch (series->metric->id) {
	case METRIC_APP_FRAME_INTERVAL:
		app->intervals = series;
		app->fps = derived_fps(&series->histogram, app->frames->value);
		app->low_fps = derived_low_fps(&series->histogram);
		break;
	case METRIC_APP_FRAME_CPU:
		state = late_state_find(series_text(series, "state"));
		if (state < CPU_STATES)
			app->cpu_ns[state] = derived_mean_ns(&series->histogram);
		break;
	case METRIC_APP_FRAME_LATENCY:
		app->latency = series;
		break;
	case METRIC_APP_FRAMES_DROPPED:
		app->dropped = series;
		break;
	case METRIC_APP_LATE_FRAMES:
		app->late += series->value;
		break;
	case METRIC_APP_PAUSES:
		app->pauses += series->value;
		break;
	case METRIC_PROCESS_BUSY:
		app->gpu_ns_per_frame =
			fmax(app->gpu_ns_per_frame, 0) +
			derived_cost(snapshot, METRIC_PROCESS_BUSY, series->value, app->frames);
		break;
	default:
		break;
	}
}

static int by_frames_falling(const void *left, const void *right)
{
	const struct series *a = ((const struct app_figures *)left)->frames;
	const struct series *b = ((const struct app_figures *)right)->frames;

	if (a->value != b->value)
		return a->value > b->value ? -1 : 1;
	return (a->hash > b->hash) - (a->hash < b->hash);
}

static int add_app(struct app_list *list, struct map *places, const struct series *frames)
{
	struct app_figures *app = &list->items[list->count];
	size_t *place = map_put(places, (uintptr_t)frames);

	if (!place)
		return -ENOMEM;
	*place = list->count++;
	*app = (struct app_figures){ frames, .fps = NAN, .low_fps = NAN, .gpu_ns_per_frame = NAN };
	for (enum cpu_state state = CPU_RUNNING; state < CPU_STATES; state++)
		app->cpu_ns[state] = NAN;
	return 0;
}

int app_list_make(struct app_list *list, const struct snapshot *snapshot)
{
	struct map places = { .value_size = sizeof(size_t) };
	size_t count = 0;
	int error = 0;

	*list = (struct app_list){ 0 };
	snapshot_for_metric(series, snapshot, METRIC_APP_FRAMES)
		count += series->value > 0;
	if (!count)
		return 0;
	list->items = calloc(count, sizeof(*list->items));
	if (!list->items)
		return -ENOMEM;
	snapshot_for_metric(series, snapshot, METRIC_APP_FRAMES)
		if (series->value && !error)
			error = add_app(list, &places, series);
	snapshot_for_each(series, snapshot) {
		const struct series *frames =
			series->metric->kind == KIND_GAUGE ? NULL : frames_of(snapshot, series);
		const size_t *place = frames ? map_find(&places, (uintptr_t)frames) : NULL;

		if (place)
			add_series(&list->items[*place], snapshot, series);
	}
	map_clear(&places);
	qsort(list->items, list->count, sizeof(*list->items), by_frames_falling);
	return error;
}

const struct app_figures *app_list_find(const struct app_list *list, const struct series *series)
{
	struct labels labels = process_labels(series);

	app_list_for_each(app, list)
		if (series_has_labels(app->frames, &labels))
			return app;
	return NULL;
}

static json_t *count_json(u64 count)
{
	return json_integer((json_int_t)earlier_of(count, INT64_MAX));
}

/* json_real() gives NULL for what is not a number, and "o*" leaves that out. */
static json_t *app_json(const struct app_figures *app)
{
	return json_pack("{so so so* so* so* so* so so}", "labels", series_labels_json(app->frames),
			 "frames", count_json(app->frames->value), "fps", json_real(app->fps),
			 "low_fps", json_real(app->low_fps), "longest_seconds",
			 json_real(app->intervals ?
					   (double)app->intervals->histogram.max_ns / NS_PER_S :
					   NAN),
			 "gpu_seconds_per_frame", json_real(app->gpu_ns_per_frame / NS_PER_S),
			 "late", count_json(app->late), "pauses", count_json(app->pauses));
}

json_t *app_list_json(const struct snapshot *snapshot)
{
	struct app_list list;
	json_t *all = app_list_make(&list, snapshot) ? NULL : json_array();

	app_list_for_each(app, &list)
		json_array_append_new(all, app_json(app));
	free(list.items);
	return all;
}

/* A flip's record has the stages, so it says more only where the GPU or the display was late. */
static bool flip_says_more(const struct late_frame *flip)
{
	return !*flip->client.pid &&
	       (!strcmp(flip->cause, "gpu") || !strcmp(flip->cause, "display"));
}

bool app_late_frame_is_echo(const struct late_list *list, const struct late_frame *frame)
{
	late_list_for_each(other, list) {
		const struct late_frame *flip = frame->kind == LATE_FLIP ? frame : other;
		const struct late_frame *present = frame->kind == LATE_FLIP ? other : frame;

		if (flip->kind == LATE_FLIP && present->kind == LATE_APP_FRAME &&
		    !strcmp(present->process.pid,
			    *flip->client.pid ? flip->client.pid : flip->process.pid) &&
		    distance(flip->at_ns, present->at_ns) < flip->interval_ns &&
		    flip_says_more(flip) == (frame == present))
			return true;
	}
	return false;
}
