/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* drm.frames: accounts for a framebuffer's stages, whichever events told them. */
#pragma once

#include "drm/flips.h"

/* Nothing unless both ends are known. `estimate` is 0 or METRIC_ESTIMATE. */
MODEL_FN void stage_record(struct model *m, struct drm_state *drm, struct head *head, u32 estimate,
			   enum flip_stage stage, u32 framebuffer, u64 start_ns, u64 end_ns)
{
	u64 at = bounded(stage, FLIP_STAGES);
	u64 key = head_key(head, METRIC_FLIP_STAGE | estimate) | (u64)drm->stage_names[at] << 32;
	u16 *kept =
		in_register(&head->stage_histograms[bounded(estimate / METRIC_ESTIMATE, 2)][at]);

	if (!head->display || !start_ns || end_ns < start_ns)
		return;
	histogram_count(m, histogram_kept(m, kept, key), end_ns - start_ns, false);
	span_stream(m, key, start_ns, end_ns, framebuffer);
}

MODEL_FN struct shown *shown_at(struct drm_state *drm, u32 index, u32 head, u32 plane)
{
	return &crtc_at(drm, index)->shown[bounded(head, MAX_HEADS)][bounded(plane, MAX_PLANES)];
}

/* A plane shows this framebuffer, or 0 for none, which ends the stay of any other. */
MODEL_FN void plane_show(struct model *m, struct drm_state *drm, u32 index, u32 head, u32 plane,
			 u32 framebuffer, u64 now_ns)
{
	struct shown *shown = shown_at(drm, index, head, plane);

	if (shown->framebuffer == framebuffer)
		return;
	stage_record(m, drm, head_at(drm, index, head), 0, STAGE_ON_SCREEN, shown->framebuffer,
		     shown->since_ns, now_ns);
	*shown = (struct shown){ framebuffer ? now_ns : 0, framebuffer };
}

MODEL_FN void frame_record_latency(struct model *m, const struct head *head,
				   const struct frame *frame, u64 now_ns)
{
	if (head->display && frame->request_ns && frame->request_ns <= now_ns)
		histogram_observe(m,
				  series_key(METRIC_FRAME_LATENCY, head->display,
					     owner_process(m, frame->owner), 0),
				  now_ns - frame->request_ns);
}
