// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "views/timeline/steps.h"

#include "views/timeline/details.h"

/* A viewer holds a value until the next, so a series that `next` lacks must be taken to 0. */
static void end_steps(struct steps *steps, const struct snapshot *next)
{
	snapshot_for_each(series, &steps->last) {
		struct labels labels = series_labels(series);
		struct mark mark;

		if (snapshot_find(next, series->metric->id, &labels) ||
		    !mark_from_series(series, &steps->last, steps->end_ns, &mark))
			continue;
		mark.value = 0;
		timeline_write(steps->writer, &mark);
	}
	snapshot_clear(&steps->last);
}

int steps_add(struct steps *steps, const struct snapshot *part)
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

void steps_finish(struct steps *steps)
{
	end_steps(steps, &(struct snapshot){ 0 });
}
