// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Moves the scene on by one interval. */
#include "views/top/scene.h"

#include <errno.h>
#include <string.h>

#include "snapshots/group.h"
#include "snapshots/hardware.h"

/* Long enough for a rare stutter to be read, and short enough for a mended one to go. */
#define RECENT_STEP_NS (15 * NS_PER_S)

static int add_recent(struct scene *scene, const struct snapshot *interval)
{
	if (scene->next_recent.duration_ns >= RECENT_STEP_NS)
		snapshot_move(&scene->recent, &scene->next_recent);
	return snapshot_merge(&scene->recent, interval) ?:
		       snapshot_merge(&scene->next_recent, interval);
}

static int add_anomalies(struct scene *scene, const struct snapshot *interval)
{
	snapshot_for_metric(series, interval, METRIC_ANOMALIES)
		if (snapshot_copy_series(&scene->anomalies, series))
			return -ENOMEM;
	return 0;
}

int scene_group(const struct scene *scene, struct snapshot *snapshot)
{
	int error;

	if (!scene->by)
		return 0;
	error = group_by(snapshot, scene->by | GROUP_ENGINE | GROUP_GPU);
	/* A group outlives its members. */
	snapshot_for_each(series, snapshot)
		series->exited = false;
	return error;
}

int scene_add(struct scene *scene, struct snapshot *interval, u64 selected_id)
{
	int error;

	snapshot_move(&scene->interval, interval);
	scene->inventory.intervals++;
	inventory_note(&scene->inventory, &scene->interval);
	inventory_note_processes(&scene->inventory, &scene->interval, selected_id);
	error = add_anomalies(scene, &scene->interval) ?: add_recent(scene, &scene->interval);
	error = error ? error : hardware_derive(&scene->interval);
	return error ? error : history_add(&scene->history, &scene->interval, selected_id);
}

int scene_extend(struct scene *scene, const struct snapshot *rest, u64 selected_id)
{
	int error = snapshot_merge(&scene->interval, rest) ?: add_anomalies(scene, rest);

	error = error ? error : add_recent(scene, rest);
	error = error ? error : hardware_derive(&scene->interval);
	inventory_note(&scene->inventory, rest);
	history_drop_last(&scene->history);
	return error ? error : history_add(&scene->history, &scene->interval, selected_id);
}

static int empty_snapshot(struct snapshot *snapshot, const struct snapshot *like)
{
	struct snapshot empty = { 0 };
	int error = snapshot_copy_header(&empty, like);

	empty.offset_ns += empty.duration_ns;
	empty.duration_ns = 0;
	for (size_t i = 0; i < empty.source_count; i++)
		empty.sources[i].observed_ns = 0;
	snapshot_move(snapshot, &empty);
	return error;
}

int scene_reset(struct scene *scene)
{
	int error = empty_snapshot(&scene->interval, &scene->interval);

	history_clear(&scene->history);
	snapshot_clear(&scene->anomalies);
	snapshot_clear(&scene->recent);
	snapshot_clear(&scene->next_recent);
	memset(scene->inventory.processes, 0, sizeof(scene->inventory.processes));
	return error ? error : empty_snapshot(&scene->total, &scene->interval);
}

void scene_free(struct scene *scene)
{
	snapshot_clear(&scene->interval);
	snapshot_clear(&scene->total);
	snapshot_clear(&scene->anomalies);
	snapshot_clear(&scene->recent);
	snapshot_clear(&scene->next_recent);
	history_clear(&scene->history);
}
