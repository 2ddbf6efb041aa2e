/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/*
 * What becomes of an app's frame. A source that knows says so with the first three functions.
 * Otherwise a frame is taken to be shown by the next screen update that its compositor commits.
 */
#pragma once

#include "model/app.h"
#include "model/frame.h"

/* `estimate` is 0 or METRIC_ESTIMATE, here and below. */
MODEL_FN void app_shown(struct model *m, struct presenter *presenter, u64 present_ns, u64 screen_ns,
			u32 estimate)
{
	u32 metric = METRIC_APP_FRAME_LATENCY | estimate;

	if (screen_ns < present_ns)
		return;
	histogram_count(m,
			histogram_kept(m, &presenter->latency_histogram,
				       presenter_key(presenter, metric, 0)),
			screen_ns - present_ns, false);
	span_stream(m, presenter_key(presenter, metric, 0), present_ns, screen_ns, 0);
}

/* A count of 0 says that drops would be seen. */
MODEL_FN void app_dropped(struct model *m, struct presenter *presenter, u32 count, u32 estimate)
{
	if (unlikely(!presenter->dropped_cell))
		presenter->dropped_cell = cell_number(
			m, presenter_key(presenter, METRIC_APP_FRAMES_DROPPED | estimate, 0));
	atomic_add(&cell_at(m, presenter->dropped_cell)->value, in_register((u64)count));
}

/* A frame's GPU work, from its hand-over to its fence. It counts in the next frame's verdict. */
MODEL_FN void app_gpu_done(struct model *m, struct presenter *presenter, u64 handed_ns, u64 done_ns)
{
	struct passage *passage = &surface_at(presenter, presenter->current)->last.passage;
	u64 key = presenter_key(presenter, METRIC_APP_FRAME_GPU, 0);

	if (done_ns < handed_ns)
		return;
	histogram_observe(m, key, done_ns - handed_ns);
	span_stream(m, key, handed_ns, done_ns, 0);
	passage->commit_ns = handed_ns;
	passage->fence_ns = done_ns;
	passage->committer = presenter->owner;
}

MODEL_FN u32 passage_estimate(const struct presenter *presenter, u32 committer)
{
	return presenter->owner == committer ? 0 : METRIC_ESTIMATE;
}

/* A commit takes the last frame that a surface handed over, and those before it are dropped. */
MODEL_FN void surface_take(struct model *m, struct presenter *presenter, struct surface *surface,
			   u32 committer, u64 commit_ns)
{
	u32 handed = surface->handed;

	if (handed == surface->taken || surface->waiting_ns > commit_ns ||
	    presenter_is_gone(m, presenter))
		return;
	app_dropped(m, presenter, handed - surface->taken - 1,
		    passage_estimate(presenter, committer));
	surface->taken = handed;
	surface->last.passage = (struct passage){ surface->waiting_present_ns, surface->waiting_ns,
						  commit_ns, .committer = committer };
}

/* The commit that was requested at `commit_ns` has reached the screen. */
MODEL_FN void surface_show(struct model *m, struct presenter *presenter, struct surface *surface,
			   u64 commit_ns, u64 fence_ns, u64 screen_ns)
{
	struct passage *passage = &surface->last.passage;

	if (passage->commit_ns != commit_ns || passage->screen_ns ||
	    presenter_is_gone(m, presenter))
		return;
	passage->fence_ns = fence_ns;
	passage->screen_ns = screen_ns;
	app_shown(m, presenter, passage->present_ns, screen_ns,
		  passage_estimate(presenter, passage->committer));
}
