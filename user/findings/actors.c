// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Adds up, in one pass, what the processes of each name did. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "findings/inquiry.h"
#include "snapshots/compositors.h"

bool inquiry_is_on_gpu(const struct inquiry *inquiry, const struct series *series)
{
	return filter_accepts(&(struct filter){ .gpu = inquiry->filter.gpu }, series);
}

u64 inquiry_total(const struct inquiry *inquiry, enum metric_id metric)
{
	u64 total = 0;

	snapshot_for_metric(series, inquiry->snapshot, metric)
		if (inquiry_is_on_gpu(inquiry, series))
			total += series_amount(series);
	return total;
}

static struct labels name_of(const struct series *series)
{
	struct labels name = { 0 };

	labels_set(&name, "comm", series_label(series, "comm"));
	labels_set(&name, "app", series_label(series, "app"));
	if (!name.count)
		labels_set(&name, "pid", series_label(series, "pid"));
	return name;
}

static bool counts(const struct inquiry *inquiry, const struct series *series)
{
	return series->metric->per_process && inquiry_is_on_gpu(inquiry, series);
}

struct actor *actor_of(const struct inquiry *inquiry, const struct series *series)
{
	struct labels name = name_of(series);

	if (!counts(inquiry, series))
		return NULL;
	return &inquiry->actors[snapshot_find(&inquiry->names, METRIC_PROCESS_BUSY, &name)->value];
}

const char *actor_label(const struct actor *actor, const char *key)
{
	return actor ? series_label(actor->named, key) : NULL;
}

const char *actor_name(const struct actor *actor)
{
	return actor_label(actor, "comm") ?: actor_label(actor, "app");
}

struct actor *actor_named(const struct inquiry *inquiry, const char *comm)
{
	struct actor *busiest = NULL;

	inquiry_for_actors(actor, inquiry)
		if (comm && !strcmp(actor_label(actor, "comm") ?: "", comm) &&
		    (!busiest || actor->busy_ns > busiest->busy_ns))
			busiest = actor;
	return busiest;
}

/* Where apps' frames are seen, one that flips and has none shows those of others. */
bool actor_is_compositor(const struct inquiry *inquiry, const struct actor *actor)
{
	return compositor_is_known(actor_name(actor) ?: "") ||
	       (actor->commits >= FEWEST_FRAMES && !actor->frames && inquiry->app_frames);
}

static bool has(const struct series *series, const char *key, const char *part)
{
	return strstr(series_text(series, key), part);
}

static void keep_larger(const struct series **kept, const struct series *series)
{
	if (!*kept || series_amount(series) > series_amount(*kept))
		*kept = series;
}

static void keep_longer(const struct series **kept, const struct series *series)
{
	if (series->histogram.count &&
	    (!*kept || histogram_quantile_ns(&series->histogram, 0.99) >
			       histogram_quantile_ns(&(*kept)->histogram, 0.99)))
		*kept = series;
}

static void add_work(struct actor *actor, const struct series *series)
{
	switch (series->metric->id) {
	case METRIC_PROCESS_BUSY:
		actor->busy_ns += series->value;
		actor->estimate |= series->estimate;
		break;
	case METRIC_ENGINE_BUSY:
		if (has(series, "engine", "fragment"))
			actor->fragment_ns += series->value;
		if (has(series, "engine", "vertex") || has(series, "engine", "compute"))
			actor->vertex_ns += series->value;
		break;
	case METRIC_JOB_RUN:
		actor->jobs += series->histogram.count;
		keep_longer(&actor->longest_runs, series);
		break;
	case METRIC_JOB_WAIT:
		keep_longer(&actor->longest_waits, series);
		break;
	case METRIC_JOB_FAILURES:
		actor->failures += series->value;
		break;
	case METRIC_PAGE_FAULTS:
		*(has(series, "fault", "fatal") ? &actor->fatal_faults : &actor->grow_faults) +=
			series->value;
		break;
	case METRIC_PAGE_FAULT_TIME:
		actor->grow_ns += has(series, "fault", "fatal") ? 0 : series->histogram.sum_ns;
		break;
	default:
		break;
	}
}

static enum cpu_state state_of(const struct series *series)
{
	return late_state_find(series_text(series, "state"));
}

static int add_frames(struct actor *actor, const struct series *series)
{
	switch (series->metric->id) {
	case METRIC_APP_FRAMES:
		actor->frames += series->value;
		return 0;
	case METRIC_APP_FRAME_INTERVAL:
		return histogram_merge(&actor->intervals, &series->histogram);
	case METRIC_APP_FRAME_GPU:
		keep_larger(&actor->fence_time, series);
		return 0;
	case METRIC_APP_FRAME_CPU:
		if (state_of(series) >= CPU_BLOCKED)
			return 0;
		return histogram_merge(&actor->cpu[state_of(series)], &series->histogram);
	case METRIC_APP_PAUSES:
		actor->pauses[state_of(series)] += series->value;
		return 0;
	case METRIC_FRAME_LATENCY:
		actor->commits += series->histogram.count;
		return 0;
	default:
		return 0;
	}
}

/* Gives each series that counts the number of its name. */
static int number_names(struct inquiry *inquiry, size_t *numbers)
{
	snapshot_for_each(series, inquiry->snapshot) {
		struct labels name;
		struct series *entry;

		if (!counts(inquiry, series))
			continue;
		name = name_of(series);
		entry = snapshot_series(&inquiry->names, METRIC_PROCESS_BUSY, &name);
		if (!entry)
			return -ENOMEM;
		if (inquiry->names.series_count > inquiry->actor_count)
			entry->value = inquiry->actor_count++;
		*numbers++ = entry->value;
	}
	return 0;
}

int actors_gather(struct inquiry *inquiry)
{
	size_t *numbers = calloc(inquiry->snapshot->series_count + 1, sizeof(*numbers)), at = 0;
	int error = numbers ? number_names(inquiry, numbers) : -ENOMEM;

	inquiry->actors = error ? NULL : calloc(inquiry->actor_count + 1, sizeof(struct actor));
	error = inquiry->actors ? 0 : -ENOMEM;
	inquiry->app_frames = inquiry_total(inquiry, METRIC_APP_FRAMES);
	snapshot_for_each(series, inquiry->snapshot) {
		struct actor *actor;

		if (error || !counts(inquiry, series))
			continue;
		actor = &inquiry->actors[numbers[at++]];
		actor->named = actor->named ?: series;
		actor->several |= !series_agree(series, actor->named, "pid");
		actor->wanted |= filter_accepts(&inquiry->filter, series);
		add_work(actor, series);
		error = add_frames(actor, series);
	}
	free(numbers);
	return error;
}

void actors_free(struct inquiry *inquiry)
{
	for (size_t i = 0; inquiry->actors && i < inquiry->actor_count; i++) {
		histogram_free(&inquiry->actors[i].intervals);
		histogram_free(&inquiry->actors[i].cpu[CPU_RUNNING]);
		histogram_free(&inquiry->actors[i].cpu[CPU_RUNNABLE]);
	}
	free(inquiry->actors);
	snapshot_clear(&inquiry->names);
}
