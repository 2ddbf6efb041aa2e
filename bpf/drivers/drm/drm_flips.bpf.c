// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* drm.flips: the DRM core's tracepoints, which need no BTF. */
#include "kernel/kprobe.h"

#include "drm/flips.h"
#include "kernel/pending.h"

/* (crtc, seq, time, high_prec) */
SEC("raw_tp")
int on_vblank(struct bpf_raw_tracepoint_args *event)
{
	u32 index = event->args[0];

	if (crtc_in_range(&drm_state, index))
		flips_vblank(MODEL, &drm_state, index, event->args[1], event->args[2],
			     side_now(MODEL));
	return 0;
}

/* (file, crtc, seq) */
SEC("raw_tp")
int on_queued(struct bpf_raw_tracepoint_args *event)
{
	u32 index = event->args[1];

	if (crtc_in_range(&drm_state, index))
		flips_queued(&drm_state, index, event->args[2]);
	return 0;
}

SEC("raw_tp")
int on_delivered(struct bpf_raw_tracepoint_args *event)
{
	u32 index = event->args[1];

	if (crtc_in_range(&drm_state, index))
		flips_delivered(MODEL, &drm_state, index, event->args[2], side_now(MODEL));
	return 0;
}

SEC("raw_tp")
int on_wait_start(void *event)
{
	fence_wait_started(MODEL, &drm_state, bpf_get_current_pid_tgid());
	return 0;
}

SEC("raw_tp")
int on_wait_end(void *event)
{
	fence_wait_ended(MODEL, &drm_state, bpf_get_current_pid_tgid());
	return 0;
}

/* Where struct drm_pending_vblank_event has had these since Linux 4.9, in words. */
#define MESSAGE_WORD 2
#define PIPE_WORD 9

/* As on_send_event(), where there are no types. Drivers' private events pass here too. */
SEC("kprobe")
int on_send(void *registers)
{
	const char *event = (void *)kprobe_argument(registers, 1);
	const void *message = pointer_at(event + (u64)MESSAGE_WORD * config.word_size);
	u32 type = message ? u32_at(message) : DRM_EVENT_FLIP_COMPLETE;
	u32 index = u32_at(event + (u64)PIPE_WORD * config.word_size);

	if (drm_state.follows_sends && type <= DRM_EVENT_CRTC_SEQUENCE && index < MAX_CRTCS)
		flips_sent(MODEL, &drm_state, index,
			   type == DRM_EVENT_FLIP_COMPLETE && !store.stopped, side_now(MODEL));
	return 0;
}
