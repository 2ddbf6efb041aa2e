// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "views/timeline/steps.h"

#include "snapshots/hardware.h"
#include "views/timeline/details.h"

/* A viewer holds a value until the next, so a series that `next` lacks must be taken to 0. */
static void end_steps(struct steps *steps, const struct snapshot *next)
{
	snapshot_for_each(series, &steps->last) {
		struct mark mark;

		if (snapshot_find_like(next, series->metric->id, series) ||
		    !mark_from_series(series, &steps->last, steps->end_ns, &mark))
			continue;
		mark.value = 0;
		timeline_write(steps->writer, &mark);
	}
	snapshot_clear(&steps->last);
}

static int add_part(struct steps *steps, const struct snapshot *part)
{
	struct mark mark;

	if (!part->duration_ns)
		return 0;
	end_steps(steps, part);
	snapshot_for_each(series, part)
		if (mark_from_series(series, part, steps->end_ns, &mark))
			timeline_write(steps->writer, &mark);
	late_list_for_each(frame, &part->late_frames) {
		if (!mark_from_late_frame(frame, part, steps->end_ns, &mark))
			continue;
		mark_attach_late_frame(&mark, frame);
		timeline_write(steps->writer, &mark);
	}
	steps->end_ns += part->duration_ns;
	return snapshot_merge(&steps->last, part);
}

static bool is_no_count(const struct series *series, const void *unused)
{
	return !hardware_is_raw(series);
}

int steps_add(struct steps *steps, const struct snapshot *part)
{
	struct snapshot copy = { 0 };
	int error = snapshot_merge(&copy, part) ?: hardware_derive(&copy);

	snapshot_retain(&copy, is_no_count, NULL);
	error = error ?: add_part(steps, &copy);
	snapshot_clear(&copy);
	return error;
}

/* The GPU's own rates come as spans, in far finer steps. */
static bool is_slow_figure(const struct series *series, const void *unused)
{
	return hardware_is_derived(series->metric->id) &&
	       series->metric->id != METRIC_HARDWARE_PER_SECOND;
}

int steps_add_figures(struct steps *steps, struct snapshot *interval)
{
	int error = hardware_derive(interval);

	snapshot_retain(interval, is_slow_figure, NULL);
	late_list_clear(&interval->late_frames);
	steps->end_ns = interval->offset_ns;
	return error ?: add_part(steps, interval);
}

void steps_finish(struct steps *steps)
{
	end_steps(steps, &(struct snapshot){ 0 });
}
