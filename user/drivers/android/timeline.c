// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* FrameTimeline: SurfaceFlinger's own record of each frame, and of what was wrong with it. */
#include <stdio.h>
#include <string.h>

#include "drivers/android/state.h"
#include "model/pending.h"

enum present_type {
	PRESENT_LATE = 2,
	PRESENT_DROPPED = 4,
};

struct plan {
	u64 token;
	u32 pid;
};

/* In the order of blame. A frame behind stuffed buffers is later than planned, but keeps the pace. */
static const struct {
	u32 bit;
	enum judgement judgement;
	const char *name;
} janks[] = {
	{ 64, JUDGED_APP, "app-deadline" },	   { 16, JUDGED_COMPOSITOR, "sf-cpu" },
	{ 32, JUDGED_COMPOSITOR, "sf-gpu" },	   { 2, JUDGED_COMPOSITOR, "sf-scheduling" },
	{ 8, JUDGED_DISPLAY, "display-hal" },	   { 128, JUDGED_ON_TIME, "buffer-stuffing" },
	{ 512, JUDGED_ON_TIME, "sf-stuffing" },	   { 1024, JUDGED_ON_TIME, "dropped" },
	{ 2048, JUDGED_ON_TIME, "not-animating" }, { 8192, JUDGED_ON_TIME, "display-off" },
	{ 16384, JUDGED_DISPLAY, "mode-change" },  { 32768, JUDGED_DISPLAY, "power-change" },
	{ 4096, JUDGED_LATE, "resync-jitter" },	   { 4, JUDGED_LATE, "prediction" },
	{ 256, JUDGED_LATE, "unknown" },
};

/* A frame that was shown early or on time is no stutter, whatever else is said of it. */
static enum judgement judge(const struct open_frame *frame)
{
	for (size_t i = 0; i < ARRAY_SIZE(janks); i++)
		if (frame->jank & janks[i].bit)
			return frame->present_type == PRESENT_LATE ||
					       janks[i].judgement == JUDGED_APP ?
				       janks[i].judgement :
				       JUDGED_ON_TIME;
	return frame->present_type == PRESENT_LATE ? JUDGED_LATE : JUDGED_ON_TIME;
}

/* A frame is in one series, named for as many of its kinds as fit. */
static void count_jank(struct model *m, const struct presenter *presenter, u32 jank)
{
	char name[NAME_SIZE] = "";

	for (size_t i = 0; i < ARRAY_SIZE(janks); i++) {
		size_t length = strlen(name);

		if (jank & janks[i].bit && length + 1 + strlen(janks[i].name) < sizeof(name))
			snprintf(name + length, sizeof(name) - length, "%s%s", length ? "+" : "",
				 janks[i].name);
	}
	if (*name)
		counter_add(m,
			    presenter_key(presenter, METRIC_APP_JANKY_FRAMES, name_number(m, name)),
			    1);
}

static u64 deadline_key(u64 token, u32 pid)
{
	return token << 22 ^ pid;
}

/* By how much a frame ended after its plan did. */
static u64 overrun_ns(struct model *m, const struct open_frame *frame)
{
	const u64 *deadline_ns =
		pending_find(m, PENDING_DEADLINE, deadline_key(frame->token, frame->pid));

	return deadline_ns ? excess_of(frame->end_ns, *deadline_ns) : 0;
}

static void count_frame(struct android_state *state, const struct open_frame *frame)
{
	const struct android_process *process = map_find(&state->processes, frame->pid);
	struct model *m = state->run->model;
	struct present present = { frame->end_ns ?: frame->start_ns,
				   frame->pid,
				   .surface = 1ULL << 32 | frame->layer,
				   .rank = RANK_TIMELINE_FRAMES,
				   .judgement = judge(frame),
				   .began_ns = frame->start_ns,
				   .late_ns = overrun_ns(m, frame) };
	/* SurfaceFlinger may tell of a frame seconds later, when a marker has counted it already. */
	bool counted = !frame->has_marker && process && process->last_ns >= frame->start_ns &&
		       frame->is_belated;
	struct presenter *presenter = presenter_of(m, frame->pid, side_now(m));

	if (!presenter)
		return;
	if (!counted) {
		/* A frame ends after its GPU work, so the process's last fence is this frame's. */
		struct passage passage = surface_at(presenter, presenter->current)->last.passage;

		surface_in(m,
			   surface_find(m, *presenter_number(m, presenter->owner), present.surface))
			->last.passage = passage;
		app_present(m, &present);
	}
	count_jank(m, presenter, frame->jank);
	app_dropped(m, presenter, frame->present_type == PRESENT_DROPPED, 0);
	if (frame->end_ns)
		histogram_observe(m, presenter_key(presenter, METRIC_APP_FRAME_WORK, 0),
				  frame->end_ns - frame->start_ns);
}

static void remove_frame(struct android_state *state, struct open_frame *frame)
{
	memmove(frame, frame + 1, (state->frames + --state->frame_count - frame) * sizeof(*frame));
}

static void show_display(struct android_state *state, const struct open_frame *frame)
{
	if (frame->present_type != PRESENT_DROPPED)
		display_on_update(state, (struct screen_update){ frame->start_ns,
								 frame->end_ns ?: frame->start_ns,
								 judge(frame) });
}

static void expire_oldest(struct android_state *state)
{
	if (!state->frames->end_ns && !state->frames->of_display)
		count_frame(state, state->frames);
	else if (state->frames->of_display)
		show_display(state, state->frames);
	remove_frame(state, state->frames);
}

void timeline_expire(struct android_state *state, u64 before_ns)
{
	while (state->frame_count && state->frames->heard_ns < before_ns)
		expire_oldest(state);
}

bool timeline_claims_buffer(struct android_state *state, u32 pid)
{
	for (struct open_frame *frame = state->frames; frame < state->frames + state->frame_count;
	     frame++) {
		if (frame->pid == pid && !frame->of_display && !frame->end_ns &&
		    !frame->has_marker) {
			frame->has_marker = true;
			return true;
		}
	}
	return false;
}

static u64 time_of(struct model *m, const struct event *event)
{
	return later_of(excess_of(side_now(m), event->value[TIMELINE_AGE]), 1);
}

void timeline_on_plan(struct model *m, void *state, const struct event *event)
{
	struct plan *plan = pending_put(m, PENDING_PLAN, event->value[TIMELINE_COOKIE]);

	if (plan)
		*plan = (struct plan){ event->value[TIMELINE_TOKEN], event->value[TIMELINE_PID] };
}

/* The tag says whether it is the display's frame. One with no buffer only moves a window. */
void timeline_on_start(struct model *m, void *context, const struct event *event)
{
	struct android_state *state = context;
	const u64 *value = event->value;

	state->health[ANDROID_TIMELINE].last_ns = side_now(m);
	if (!event->tag && !value[TIMELINE_IS_BUFFER])
		return;
	/* From here on the GPU's history is kept, which the verdict on this frame may need. */
	if (!event->tag)
		presenter_of(m, value[TIMELINE_PID], side_now(m));
	timeline_expire(state, excess_of(side_now(m), TIMELINE_PATIENCE_NS));
	if (state->frame_count == MAX_OPEN_FRAMES)
		expire_oldest(state);
	state->frames[state->frame_count++] = (struct open_frame){
		value[TIMELINE_COOKIE],		  value[TIMELINE_TOKEN],
		value[TIMELINE_DISPLAY_TOKEN],	  time_of(m, event),
		.heard_ns = side_now(m),	  .pid = value[TIMELINE_PID],
		.layer = value[TIMELINE_LAYER],	  .present_type = value[TIMELINE_PRESENT_TYPE],
		.jank = value[TIMELINE_JANK],	  .of_display = event->tag,
		.is_belated = value[TIMELINE_AGE]
	};
}

/* A display's frame ends at the flip, which shows the apps' frames that have its token. */
static void show(struct android_state *state, struct open_frame display)
{
	struct model *m = state->run->model;

	for (unsigned int i = 0; i < state->frame_count; i++) {
		struct open_frame *frame = &state->frames[i];
		struct presenter *presenter;

		if (frame->of_display || !frame->end_ns || frame->display_token != display.token)
			continue;
		presenter = presenter_of(m, frame->pid, display.end_ns);
		if (presenter)
			app_shown(m, presenter, frame->end_ns, display.end_ns, 0);
		remove_frame(state, &state->frames[i--]);
	}
	show_display(state, &display);
}

static void end_plan(struct model *m, u64 cookie, u64 end_ns)
{
	const struct plan *plan = pending_find(m, PENDING_PLAN, cookie);
	u64 key = plan ? deadline_key(plan->token, plan->pid) : 0, *deadline_ns;

	if (!plan)
		return;
	pending_delete(plan);
	deadline_ns = pending_put(m, PENDING_DEADLINE, key);
	if (deadline_ns)
		*deadline_ns = end_ns;
}

void timeline_on_end(struct model *m, void *context, const struct event *event)
{
	struct android_state *state = context;
	struct open_frame *frame = state->frames, ended;

	while (frame < state->frames + state->frame_count &&
	       (frame->cookie != event->value[TIMELINE_COOKIE] || frame->end_ns))
		frame++;
	if (frame == state->frames + state->frame_count) {
		end_plan(m, event->value[TIMELINE_COOKIE], time_of(m, event));
		return;
	}
	frame->end_ns = later_of(time_of(m, event), frame->start_ns);
	ended = *frame;
	if (ended.of_display || ended.present_type == PRESENT_DROPPED)
		remove_frame(state, frame);
	if (ended.of_display)
		show(state, ended);
	else
		count_frame(state, &ended);
}
