// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "views/timeline/flows.h"

#include <string.h>

/* Work that is further than this from any frame is no frame's. */
#define MAX_DISTANCE_NS (250 * NS_PER_MS)

static struct flow_app *find_app(struct flows *flows, const char *pid)
{
	for (struct flow_app *app = flows->apps; *pid && app < flows->apps + FLOW_APPS; app++)
		if (!strcmp(app->pid, pid))
			return app;
	return NULL;
}

/* The app that has been quiet longest makes room. */
static struct flow_app *add_app(struct flows *flows, const struct mark *mark)
{
	struct flow_app *oldest = flows->apps;

	for (struct flow_app *app = flows->apps; app < flows->apps + FLOW_APPS; app++)
		if (app->frames[1].presented_ns < oldest->frames[1].presented_ns)
			oldest = app;
	*oldest = (struct flow_app){ .frames[0].id = ++flows->last_id };
	memcpy(oldest->pid, mark->pid, sizeof(oldest->pid));
	return oldest;
}

static void join(struct mark *mark, enum flow_step step, struct flow_frame *frame)
{
	mark->step = step;
	mark->flows[mark->flow_count++] = frame->id;
	frame->ready_ns = later_of(frame->ready_ns, mark->end_ns);
}

static void link_frame(struct flows *flows, struct mark *mark)
{
	struct flow_app *app = find_app(flows, mark->pid) ?: add_app(flows, mark);
	struct flow_frame *frames = app->frames;

	frames[0].presented_ns = later_of(mark->end_ns, 1);
	join(mark, FLOW_FRAME, &frames[0]);
	memmove(frames + 1, frames, (FLOW_FRAMES - 1) * sizeof(*frames));
	frames[0] = (struct flow_frame){ ++flows->last_id };
}

static void link_job(struct flow_app *app, struct mark *mark)
{
	struct flow_frame *frames = app->frames, *nearest = NULL;
	u64 at_ns = app->started_ns == mark->start_ns ? app->submitted_ns : mark->start_ns;
	u64 least_ns = MAX_DISTANCE_NS;

	for (int i = 0; i < FLOW_FRAMES && frames[i].id; i++) {
		/* The frame under way is expected to take as long as the last. */
		u64 presented_ns = i ? frames[i].presented_ns :
				       2 * frames[1].presented_ns - frames[2].presented_ns;

		if ((i || frames[2].id) && distance(at_ns, presented_ns) < least_ns) {
			least_ns = distance(at_ns, presented_ns);
			nearest = &frames[i];
		}
	}
	if (!nearest || nearest->shown)
		return;
	nearest->jobs++;
	join(mark, nearest == frames ? FLOW_EARLY_JOB : FLOW_JOB, nearest);
}

/* A frame's jobs are done when it has as many as the frame before, or the next frame has one. */
static void link_flip(struct flow_app *app, struct mark *mark)
{
	for (int i = FLOW_FRAMES - 1; i && mark->flow_count < MARK_FLOWS; i--) {
		struct flow_frame *frame = &app->frames[i];

		if (!frame->id || frame->shown || frame->ready_ns >= mark->start_ns ||
		    (i + 1 < FLOW_FRAMES && frame->jobs < frame[1].jobs && !frame[-1].jobs))
			continue;
		frame->shown = true;
		if (mark->start_ns - frame->ready_ns < MAX_DISTANCE_NS)
			join(mark, FLOW_FLIP, frame);
	}
}

static bool is(const struct mark *mark, const char *category)
{
	return mark->category && !strcmp(mark->category, category);
}

void flows_link(struct flows *flows, struct mark *mark)
{
	struct flow_app *app;

	if (is(mark, "app-frame")) {
		link_frame(flows, mark);
	} else if (is(mark, "flip")) {
		for (app = flows->apps; app < flows->apps + FLOW_APPS; app++)
			link_flip(app, mark);
	} else if (!flows->last_id || !(app = find_app(flows, mark->pid))) {
		return;
	} else if (is(mark, "wait")) {
		app->submitted_ns = mark->start_ns;
		app->started_ns = mark->end_ns;
	} else if (is(mark, "run") || is(mark, "latency")) {
		link_job(app, mark);
	}
}
