/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* drm.frames: accounts for a framebuffer's stages, whichever events told them. */
#pragma once

#include "drm/flips.h"

MODEL_FN u64 stage_key(const struct drm_state *drm, const struct head *head, u32 estimate,
		       enum flip_stage stage)
{
	return head_key(head, METRIC_FLIP_STAGE | estimate) |
	       (u64)drm->stage_names[stage % FLIP_STAGES] << 32;
}

/* Nothing unless both ends are known. `estimate` is 0 or METRIC_ESTIMATE. */
MODEL_FN void stage_record(struct model *m, struct drm_state *drm, struct head *head, u32 estimate,
			   enum flip_stage stage, u32 framebuffer, u64 start_ns, u64 end_ns)
{
	u16 *kept = &head->stage_histograms[!!estimate][stage % FLIP_STAGES];

	if (!head->display || !start_ns || end_ns < start_ns)
		return;
	ONCE(m, histogram_count_shared,
	     histogram_kept(m, kept, stage_key(drm, head, estimate, stage)), end_ns - start_ns);
	span_stream(m, stage_key(drm, head, estimate, stage), start_ns, end_ns, framebuffer);
}

MODEL_FN void frame_record_waits(struct model *m, struct drm_state *drm, struct head *head,
				 const struct frame *frame, u32 framebuffer, u64 now_ns)
{
	stage_record(m, drm, head, 0, STAGE_WAIT_FENCE, framebuffer, frame->request_ns,
		     frame->fence_ns);
	/*
	 * With no vblank, a frame is on screen as it is applied. i915 and msm say "applied" only
	 * after the vblank, so there the wait for it is in that stage.
	 */
	if (!frame->applied_ns && head->sequence)
		stage_record(m, drm, head, METRIC_ESTIMATE, STAGE_WAIT_APPLY, framebuffer,
			     frame->fence_ns, now_ns);
	else
		stage_record(m, drm, head, 0, STAGE_WAIT_APPLY, framebuffer, frame->fence_ns,
			     frame->applied_ns ?: now_ns);
	stage_record(m, drm, head, 0, STAGE_WAIT_FLIP, framebuffer, frame->applied_ns, now_ns);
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
