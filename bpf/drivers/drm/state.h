/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* What the display driver remembers. */
#pragma once

/* A few commits and fence waits are under way at a time. */
#ifdef __bpf__
#define PENDING_SETS 128
#define PENDING_WAYS 4
#define PENDING_IN_STATE drm_state.pending
#endif

#include "drm/pace.h"
#include "model/account.h"
#include "model/frame.h"
#include "model/pending.h"

#define DRM_RECORD_TAG 'd'

/* Types of the messages that the DRM core sends. */
#define DRM_EVENT_FLIP_COMPLETE 2
#define DRM_EVENT_CRTC_SEQUENCE 3

#define MAX_CRTCS 8
#define MAX_HEADS 4 /* cards that share a CRTC index */
#define MAX_PLANES 64
#define MAX_VBLANK_WAITS 8
#define RECENT_FENCE_WAITS 8

enum drm_source {
	DRM_FLIPS,
	DRM_FRAMES,
	DRM_SOURCES
};

enum flip_stage {
	STAGE_WAIT_FENCE,
	STAGE_WAIT_APPLY,
	STAGE_WAIT_FLIP,
	STAGE_ON_SCREEN,
	FLIP_STAGES
};

/* The second half of a pending key. One address can be a commit, and a moment later an event. */
enum drm_pending {
	PENDING_COMMIT = 0x64726d00,
	PENDING_EVENT,
	PENDING_FENCE_WAIT,
	PENDING_LEGACY_FLIP,
};

/* A plane's framebuffer. */
struct shown {
	u64 since_ns;
	u64 framebuffer;
};

/* One CRTC of one card. The card's event_lock serialises it. */
struct head {
	u64 seen_ns; /* 0 while it is free */
	u64 flip_ns;
	u64 flips;
	u64 vblanks;
	u32 card; /* its name's number; 0 where it is not known */
	u16 crtc;
	u16 number;   /* among the heads of its CRTC index */
	u32 sequence; /* the last one seen; always 0 on a display with no vblank */
	u32 flip_sequence;
	u32 vblanks_seen; /* since the last flip */
	u32 has_vblanks;  /* drm_vblank_event has fired for it */
	u32 display;	  /* 0 until its series, below, are opened */
	u32 flips_cell;
	u32 age_cell;
	u32 interval_histogram;
	u16 period_cell;
	u16 unused;
	u32 estimate; /* METRIC_ESTIMATE if its flips are inferred, else 0 */
	u16 stage_histograms[2][FLIP_STAGES]; /* exact ones, and estimates */
	u64 usual_commit_ns; /* in frames that were on time: from the flip before to the request */
	u64 usual_fence_ns;  /* and from there to the fence */
	struct frame frame; /* of the flip that is being counted; zeros if no commit was followed */
	struct refresh refresh;
	struct cadence cadence;
};

/* A commit that no event will answer. It is taken to be on screen at the next vblank. */
struct eventless {
	u64 swap_ns; /* 0 while there is none */
	struct frame frame;
	u32 card;
	u32 unused;
};

/* All cards' CRTCs of one index: the tracepoints name no card. */
struct crtc {
	struct head heads[MAX_HEADS];
	u32 wait_targets[MAX_VBLANK_WAITS]; /* sequence numbers that someone waits for */
	u32 waits;			    /* a bit for each that is in use */
	u32 next_wait;
	u32 fresh_wait; /* the bit of one that was queued by the very last event */
	u32 owed_sequence;
	u64 owed_ns;	     /* a delivery that the kprobe behind it has not taken up yet */
	u32 teller;	     /* the best kind of event that tells its flips: see legacy.c */
	u32 delivered;	     /* the event that is being sent came by the tracepoint */
	u32 vblank_sequence; /* the last */
	u32 unused;
	u64 last_card; /* a device's address, and below it the number of its name */
	struct eventless eventless;
	struct shown shown[MAX_HEADS][MAX_PLANES];
};

struct fence_wait {
	u64 start_ns;
	u64 end_ns;
};

struct drm_state {
	struct source_health health[DRM_SOURCES];
	u32 asked_cards;     /* user space's, as the next is */
	u32 displays_on;     /* at the start, under a compositor */
	u32 follows_commits; /* the kprobes are attached, and count the flips by card */
	u32 follows_sends;   /* for want of types, only the kprobe on the sending of events is */
	u32 lone_card;	     /* its name's number, where only one card has a display */
	u32 next_fence_wait;
	/* What the kprobes have seen, to explain what they have not. */
	u64 swaps;
	u64 unrequested_swaps;
	u64 eventless_swaps;
	u64 sends;
	u64 surveyed;	   /* the kernel's fingerprint when `lone_card` was found; user space's */
	u64 drawing_plane; /* the address of the last that was no cursor; it goes with `last_card` */
	u64 last_shape;	   /* a device's address, and below it how many CRTCs and planes it has */
	u32 last_commit;   /* places in `pending`, which spare most searches */
	u32 last_flip;
	u32 stage_names[FLIP_STAGES];
	struct fence_wait fence_waits[RECENT_FENCE_WAITS];
	struct crtc crtcs[MAX_CRTCS];
	u64 pending[128 * 61]; /* PENDING_IN_STATE: the loader has a table of its own */
};

#ifdef __bpf__
DRIVER_STATE(struct drm_state, drm_state);
#endif
