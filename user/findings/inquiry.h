/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* A snapshot sorted by whom it is about, for the tests of findings/table.c. Unknown is NAN. */
#pragma once

#include "findings/findings.h"
#include "snapshots/derived.h"

/* Frames are judged from this many on: fewer have no tenth to speak of. */
#define FEWEST_FRAMES 20
/* One bucket of a histogram, and a little. */
#define SAME_WITHIN 1.05
/* The goal where no display and no --target-fps gives one. */
#define USUAL_PERIOD_NS (NS_PER_S / 60.0)
/* Frames further apart are updates of a screen that is mostly idle. */
#define IDLING_NS (100.0 * NS_PER_MS)
/* Of the time. From here on a low clock is put down to the cap, and not to the governor. */
#define THROTTLED_MUCH 0.1

/* The processes of one name. Their pids differ from run to run, and so would the findings. */
struct actor {
	const struct series *named; /* any of its series */
	bool several, wanted, estimate;
	u64 busy_ns, fragment_ns, vertex_ns, jobs, frames, commits;
	u64 failures, fatal_faults, grow_faults, grow_ns;
	u64 pauses[CPU_STATES + 1]; /* the last for an unknown state */
	const struct series *fence_time, *longest_runs, *longest_waits;
	struct histogram intervals, cpu[CPU_BLOCKED];
	struct stream *stream;
};

/* Late frames that one finding answers for. */
struct blame {
	enum finding_code code;
	const char *blocker, *state; /* or NULL */
	const char *held;	     /* what little is known of unexplained ones, or NULL */
	u64 count, worst_ns, hertz;
	double lost_ns;
	bool estimate;
};

#define STREAM_BLAMES 16

/* Frames that a user watches: an app's, or a display's. */
struct stream {
	struct actor *actor;	      /* who draws them, or NULL */
	const struct series *display; /* its flips; NULL for an app's frames */
	bool is_echo;		      /* a display that shows frames which are judged as an app's */
	u64 frames, late;
	const struct histogram *intervals; /* NULL if there are too few */
	double interval_ns, fps;
	double period_ns, goal_ns;
	double gpu_ns, running_ns, runnable_ns; /* for each frame */
	bool gpu_is_estimate;
	struct blame blames[STREAM_BLAMES];
	size_t blame_count;
	enum finding_code limit;
};

struct inquiry {
	const struct snapshot *snapshot;
	struct filter filter;
	struct actor *actors;
	struct stream *streams;
	size_t actor_count, stream_count;
	struct snapshot names; /* a series for each actor, whose value is its place */
	u64 app_frames;
	const struct series *main_display; /* its flips, or NULL */
	double throttled_share;
	double stall_share, bytes_per_second; /* of the GPU that waits most for memory */
	struct derived_clock clock;
	struct findings *findings;
	int error;
};

#define for_items(type, item, items, count) \
	for (struct type *item = (items); item < (items) + (count); item++)
#define inquiry_for_actors(item, of) for_items(actor, item, (of)->actors, (of)->actor_count)
#define inquiry_for_streams(item, of) for_items(stream, item, (of)->streams, (of)->stream_count)
#define stream_for_blames(item, of) for_items(blame, item, (of)->blames, (of)->blame_count)

/* The steps that prepare it, in this order. */
int actors_gather(struct inquiry *inquiry);
int streams_gather(struct inquiry *inquiry);
void blames_gather(struct inquiry *inquiry);
void limits_gather(struct inquiry *inquiry);
void actors_free(struct inquiry *inquiry);

/* NULL for a series that is about no process, or on another GPU than the filter's. */
struct actor *actor_of(const struct inquiry *inquiry, const struct series *series);
/* NULL if there is none of this `comm`. */
struct actor *actor_named(const struct inquiry *inquiry, const char *comm);
const char *actor_label(const struct actor *actor, const char *key);
/* Its `comm`, or else its `app`, or else NULL. */
const char *actor_name(const struct actor *actor);
bool actor_is_compositor(const struct inquiry *inquiry, const struct actor *actor);

/* A display's stream, or that of the app of one of its series. May be NULL. */
struct stream *stream_of(const struct inquiry *inquiry, const struct series *series);
/* The stream with most frames that is judged in its own right, or NULL. */
struct stream *stream_foremost(const struct inquiry *inquiry);
double stream_per_frame(const struct inquiry *inquiry, const struct stream *stream,
			enum metric_id metric, u64 amount);
/* The greatest under this code, or NULL. */
const struct blame *stream_blame(struct stream *stream, enum finding_code code);
bool stream_is_slow(const struct stream *stream);

bool inquiry_is_on_gpu(const struct inquiry *inquiry, const struct series *series);
/* The values and counts of a metric, on the filter's GPU. */
u64 inquiry_total(const struct inquiry *inquiry, enum metric_id metric);
/* Whether any source told of work on the GPU. */
bool inquiry_saw_work(const struct inquiry *inquiry);
/* The greatest share of the time for which a GPU's clock was capped. */
double inquiry_throttled_share(const struct inquiry *inquiry);

/* Drafting a finding. A NULL or empty text, and a figure that is not finite, are left out. */
void finding_label(struct finding *finding, const char *key, const char *text);
void finding_say(struct finding *finding, const char *key, const char *text);
void finding_figure(struct finding *finding, const char *name, double value);
void finding_time(struct finding *finding, const char *name, double ns);
/* Raises its severity to at least this, and its stake too. */
void finding_weigh(struct finding *finding, enum severity severity, double stake_ns);
/* These start one, and return false if the filter leaves it out. */
bool finding_about_actor(struct finding *finding, enum finding_code code,
			 const struct actor *actor);
bool finding_about_stream(struct finding *finding, enum finding_code code,
			  const struct stream *stream);
/* Adds late frames, or what a steady limit costs. */
void finding_add_blame(struct finding *finding, const struct stream *stream,
		       const struct blame *blame);
void finding_add_slowness(struct finding *finding, const struct stream *stream);
/* What a thread was doing, as a late frame's state. */
void finding_add_state(struct finding *finding, const char *state);
/* Fills in its sentences. False if the summary lacks a word or a figure. */
bool finding_phrase(struct finding *finding);
void inquiry_report(struct inquiry *inquiry, struct finding *finding);

typedef void finding_test(struct inquiry *inquiry, enum finding_code code);
finding_test test_late_frames, test_limits, test_pauses, test_pacing, test_queues, test_compositor,
	test_throttling, test_power_ups, test_heaps, test_memory, test_failures, test_resets,
	test_losses, test_sources;
