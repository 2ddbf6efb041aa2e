// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Frames on Android, from what its traces hold: FrameTimeline, markers and fences. */
#include <string.h>

#include "drivers/android/state.h"
#include "drivers/common/common.h"

// clang-format off
#define TIMELINE(name, handler, of_display) \
	{ "perfetto", name, (of_display) ? ANDROID_DISPLAY : ANDROID_TIMELINE, true, .tag = (of_display), .handle = (handler), \
	  .wanted = driver_only_in_traces, \
	  .fields = { { "age_ns" }, { "cookie" }, { "token" }, { "pid" }, { "present_type" }, \
		      { "jank_type" }, { "display_token" }, { "layer" }, { "is_buffer" } } }

#define MARKER(name) \
	{ "ftrace", name, ANDROID_MARKERS, true, .handle = markers_on_marker, \
	  .parse_text = markers_parse, .wanted = driver_only_in_traces }

#define FENCE(system, name, handler) \
	{ system, name, ANDROID_FENCES, true, .handle = (handler), .parse_text = fences_parse, \
	  .wanted = driver_only_in_traces, \
	  .fields = { { "driver", "driver=", FIELD_STRING }, { "context", " context=" }, \
		      { "seqno", " seqno=" } } }
// clang-format on

static const struct event_def events[] = {
	TIMELINE("expected_surface_frame", timeline_on_plan, false),
	TIMELINE("actual_surface_frame", timeline_on_start, false),
	TIMELINE("actual_display_frame", timeline_on_start, true),
	TIMELINE("frame_end", timeline_on_end, false),
	MARKER("tracing_mark_write"),
	MARKER("print"),
	MARKER("0"), /* where the kernel hides its symbols */
	FENCE("dma_fence", "dma_fence_init", fences_on_init),
	FENCE("dma_fence", "dma_fence_signaled", fences_on_signal),
	FENCE("fence", "fence_init", fences_on_init),
	FENCE("fence", "fence_signaled", fences_on_signal),
};

static void setup(struct driver_run *run)
{
	((struct android_state *)run->state)->run = run;
}

static void poll_held(struct driver_run *run, u64 now_ns)
{
	u64 before_ns = run->stopped ? FOREVER_NS : excess_of(now_ns, ANDROID_HOLD_NS);

	markers_release(run->state, before_ns);
	display_release(run->state, before_ns);
	timeline_expire(run->state,
			run->stopped ? FOREVER_NS : excess_of(now_ns, TIMELINE_PATIENCE_NS));
}

/* FrameTimeline does not pass through the kernel's buffer, so its open frames stay. */
static void forget(struct driver_run *run, u64 now_ns)
{
	struct android_state *state = run->state;

	markers_release(state, FOREVER_NS);
	display_release(state, FOREVER_NS);
	state->slice_count = 0;
	state->updated_ns = 0;
}

/* Any trace may have markers and fences, so their silence is worth a word only in Perfetto's. */
static void explain(const struct driver_run *run, unsigned int number, struct source *source)
{
	static const char *const silences[] = {
		[ANDROID_TIMELINE] = "no app has drawn, or this is older than Android 12",
		[ANDROID_MARKERS] = "no app has queued a buffer, or the category gfx was off",
		[ANDROID_FENCES] = "no fence of Mali's or kgsl's has come",
		[ANDROID_DISPLAY] = "SurfaceFlinger has shown no frame",
	};
	const struct android_state *state = run->state;
	bool has_frames = state && (state->health[ANDROID_TIMELINE].last_ns ||
				    state->health[ANDROID_MARKERS].last_ns);

	if (number == ANDROID_DISPLAY && state && state->health[number].last_ns) {
		source_explain(source, "flips-only", "",
			       "these are SurfaceFlinger's frames: the kernel told of no flip");
	}
	if (source->state != SOURCE_SILENT)
		return;
	if (has_frames || strcmp(run->feed, "perfetto") != 0)
		driver_withdraw(source, "not-in-trace", "the trace holds none of its events");
	else
		source_explain(source, "silent", "", "%s", silences[number]);
}

static void close_state(struct driver_run *run)
{
	map_clear(&((struct android_state *)run->state)->processes);
}

static const struct source_def sources[] = {
	[ANDROID_TIMELINE] = { "frametimeline.apps" },
	[ANDROID_MARKERS] = { "markers.apps", .incidental = true },
	[ANDROID_FENCES] = { "fences.apps", .incidental = true },
	[ANDROID_DISPLAY] = { "android.flips", .incidental = true },
};

const struct driver android_driver = {
	"Android",
	LIST(sources),
	LIST(events),
	.state_size = sizeof(struct android_state),
	.present = driver_only_in_traces,
	.setup = setup,
	.forget = forget,
	.poll = poll_held,
	.explain = explain,
	.close = close_state,
};
