/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* What the three accounts of frames on Android share. They come only in traces, so none has BPF. */
#pragma once

#include "drivers/driver.h"
#include "model/passage.h"
#include "util/map.h"
#include "util/progress.h"

#define MAX_OPEN_FRAMES 128
#define MAX_OPEN_SLICES 64
#define MAX_HELD_BUFFERS 64
#define MAX_HELD_UPDATES 32

/* How long a first buffer or screen update waits, for the trace to show what else it has. */
#define ANDROID_HOLD_NS (100 * NS_PER_MS)

enum {
	ANDROID_TIMELINE,
	ANDROID_MARKERS,
	ANDROID_FENCES,
	ANDROID_DISPLAY,
	ANDROID_SOURCES
};

/* The first word of a pending entry's key. */
enum {
	PENDING_PLAN,	  /* by cookie */
	PENDING_DEADLINE, /* by token and pid */
	PENDING_FENCE,	  /* its context is added to this, and then by sequence number */
};

/* A frame of FrameTimeline's that has begun, or has been drawn and waits for the display. */
struct open_frame {
	u64 cookie, token, display_token;
	u64 start_ns, end_ns, heard_ns;
	u32 pid, layer;
	u32 present_type, jank;
	bool of_display;
	bool has_marker;
	bool is_belated; /* it came after the events of its time */
};

/* An outermost slice of markers, on one thread. */
struct open_slice {
	u64 start_ns;
	u32 tid, pid;
	u32 depth;
	u32 kind;
};

struct queued_buffer {
	u64 at_ns;
	u32 pid, tid;
};

struct screen_update {
	u64 began_ns, at_ns;
	enum judgement judgement; /* JUDGED_NOT for a composition, which is only near a flip */
};

struct android_process {
	u64 first_ns, last_ns; /* of the buffers that markers alone told */
	bool composes;
	bool queues_off_main; /* on a thread other than its first */
};

struct android_state {
	struct source_health health[ANDROID_SOURCES];
	struct driver_run *run;
	struct map processes;
	struct open_frame frames[MAX_OPEN_FRAMES]; /* the oldest first */
	struct open_slice slices[MAX_OPEN_SLICES];
	struct queued_buffer held[MAX_HELD_BUFFERS];
	struct screen_update updates[MAX_HELD_UPDATES];
	unsigned int frame_count, slice_count, held_count, update_count;
	u32 display;
	bool outdone; /* the kernel tells of flips */
	u64 updated_ns;
};

/* A handler of the driver's events. */
typedef void android_event_fn(struct model *m, void *state, const struct event *event);

/* timeline.c */
enum timeline_field {
	TIMELINE_AGE,
	TIMELINE_COOKIE,
	TIMELINE_TOKEN,
	TIMELINE_PID,
	TIMELINE_PRESENT_TYPE,
	TIMELINE_JANK,
	TIMELINE_DISPLAY_TOKEN,
	TIMELINE_LAYER,
	TIMELINE_IS_BUFFER,
};

android_event_fn timeline_on_plan, timeline_on_start, timeline_on_end;

/* Whether a buffer that was just queued is a frame that FrameTimeline will count. */
bool timeline_claims_buffer(struct android_state *state, u32 pid);

/* Counts the frames that were heard of before this, and have had no end. */
#define TIMELINE_PATIENCE_NS (5 * NS_PER_S)
void timeline_expire(struct android_state *state, u64 before_ns);

/* markers.c */
bool markers_parse(const char *text, size_t length, struct event *event);
android_event_fn markers_on_marker;

/* Counts the held buffers that were queued before this. */
void markers_release(struct android_state *state, u64 before_ns);

/* display.c */
void display_on_update(struct android_state *state, struct screen_update update);
void display_release(struct android_state *state, u64 before_ns);

/* fences.c */
enum fence_field {
	FENCE_DRIVER,
	FENCE_CONTEXT,
	FENCE_SEQUENCE,
	FENCE_OWNER,
};

bool fences_parse(const char *text, size_t length, struct event *event);
android_event_fn fences_on_init, fences_on_signal;
