/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* A frame on its way to a display, and the record that a driver sends of one that came late. */
#pragma once

#include "model/types.h"

#define FRAME_MODESET 1
#define FRAME_OFF 2	 /* it turns its CRTC off */
#define FRAME_UNFENCED 4 /* the DRM core had no fence to wait for */
#define FRAME_INFERRED 8 /* no commit was seen: the times are those of some thread's fence wait */
#define FRAME_WAKES 16	 /* it ends a panel's self-refresh */

/* One commit on one CRTC. What is not known is 0. */
struct frame {
	u64 request_ns;
	u64 fence_ns;
	u64 applied_ns;
	u32 owner;
	u32 framebuffer;
	u32 flags;
	u32 fenced; /* it was seen to carry a fence */
};

struct late_flip {
	u64 tag;
	u64 previous_ns; /* the flip before */
	u64 screen_ns;
	u64 cadence_ns;
	u64 period_ns;
	u64 usual_commit_ns;
	u64 usual_fence_ns;
	u64 display;
	struct frame frame;
};
