// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* atrace's markers: an outermost queueBuffer slice is a frame, also of a game or on an old phone. */
#include <ctype.h>
#include <string.h>

#include "drivers/android/state.h"

#define MAX_PROCESSES_KNOWN 4096
/* A slice that lasts longer has lost its end. */
#define LONGEST_SLICE_NS (2 * NS_PER_S)

enum marker_field {
	MARKER_KIND,
	MARKER_PID,
};

enum marker_kind {
	MARKER_NONE,
	MARKER_END,
	MARKER_OTHER, /* this and the rest begin a slice */
	MARKER_QUEUE,
	MARKER_GPU_WAIT,
	MARKER_COMPOSITOR, /* only SurfaceFlinger has these */
	MARKER_COMPOSED,
};

static enum marker_kind kind_of(const char *name, size_t length)
{
#define NAMED(text, kind, has_number)                    \
	{                                                \
		text, sizeof(text) - 1, kind, has_number \
	}
	static const struct {
		const char *text;
		size_t length;
		enum marker_kind kind;
		bool has_number;
	} names[] = {
		NAMED("queueBuffer", MARKER_QUEUE, false),
		NAMED("waiting for GPU completion", MARKER_GPU_WAIT, true),
		NAMED("postFramebuffer", MARKER_COMPOSED, false),
		NAMED("presentFrameAndReleaseLayers", MARKER_COMPOSED, true),
		NAMED("postComposition", MARKER_COMPOSITOR, false),
		NAMED("handleMessageRefresh", MARKER_COMPOSITOR, false),
	};
#undef NAMED

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (length >= names[i].length && *name == *names[i].text &&
		    !memcmp(name, names[i].text, names[i].length) &&
		    (length == names[i].length ||
		     (names[i].has_number && name[names[i].length] == ' ')))
			return names[i].kind;
	return MARKER_OTHER;
}

/* "B|PID|NAME", "E|PID" or "E". Anyone may write a marker, so no text is unreadable. */
bool markers_parse(const char *text, size_t length, struct event *event)
{
	static const char by_trace_cmd[] = "tracing_mark_write: ";
	const char *end = text + length;
	u64 pid = 0;

	if (length >= strlen(by_trace_cmd) && !memcmp(text, by_trace_cmd, strlen(by_trace_cmd)))
		text += strlen(by_trace_cmd);
	while (end > text && isspace((u8)end[-1]))
		end--;
	if (text == end || (end - text > 1 && text[1] != '|'))
		return true;
	if (*text == 'E')
		event->value[MARKER_KIND] = MARKER_END;
	if (*text != 'B' || end - text < 2)
		return true;
	for (text += 2; text < end && isdigit((u8)*text); text++)
		pid = pid * 10 + (*text - '0');
	event->value[MARKER_KIND] =
		text < end && *text == '|' ? kind_of(text + 1, end - text - 1) : MARKER_OTHER;
	if (event->value[MARKER_KIND] != MARKER_OTHER)
		event->value[MARKER_PID] = (u32)pid;
	return true;
}

static struct android_process *process_of_pid(struct android_state *state, u32 pid)
{
	state->processes.value_size = sizeof(struct android_process);
	if (state->processes.count == MAX_PROCESSES_KNOWN && !map_find(&state->processes, pid))
		map_clear(&state->processes);
	return pid ? map_put(&state->processes, pid) : NULL;
}

/*
 * Before Android 12, SurfaceFlinger's binder threads have a slice for every app's buffer, and it
 * counts as having no frames. Since then its few are its own, and keep no pace.
 */
static void count_buffer(struct android_state *state, const struct queued_buffer *buffer)
{
	const struct android_process *process = map_find(&state->processes, buffer->pid);
	bool composes = process && process->composes;

	if (!composes || !process->queues_off_main)
		app_present(
			state->run->model,
			&(struct present){ buffer->at_ns, buffer->pid, buffer->tid, buffer->tid,
					   .rank = RANK_TIMELINE_FRAMES,
					   .judgement = composes ? JUDGED_ON_TIME : JUDGED_NOT });
}

static void release_oldest(struct android_state *state)
{
	count_buffer(state, state->held);
	memmove(state->held, state->held + 1, --state->held_count * sizeof(*state->held));
}

void markers_release(struct android_state *state, u64 before_ns)
{
	while (state->held_count && state->held->at_ns < before_ns)
		release_oldest(state);
}

/* A process's first buffers wait, since it may turn out to be SurfaceFlinger. The order stays. */
static void queue_buffer(struct android_state *state, struct queued_buffer buffer)
{
	struct android_process *process = process_of_pid(state, buffer.pid);
	bool waits;

	state->health[ANDROID_MARKERS].last_ns = buffer.at_ns;
	if (!process || timeline_claims_buffer(state, buffer.pid))
		return;
	process->first_ns = process->first_ns ?: buffer.at_ns;
	process->last_ns = buffer.at_ns;
	process->queues_off_main |= buffer.tid != buffer.pid;
	waits = buffer.at_ns < process->first_ns + ANDROID_HOLD_NS;
	if (!waits)
		markers_release(state, FOREVER_NS);
	if (state->held_count == MAX_HELD_BUFFERS)
		release_oldest(state);
	if (waits)
		state->held[state->held_count++] = buffer;
	else
		count_buffer(state, &buffer);
}

static void end_slice(struct model *m, struct android_state *state, const struct open_slice *slice)
{
	struct presenter *presenter;

	/* Fences see every frame, and these waits only those that the GPU had not yet finished. */
	if (slice->kind != MARKER_GPU_WAIT || state->health[ANDROID_FENCES].last_ns)
		return;
	presenter = presenter_of(m, slice->pid, side_now(m));
	if (presenter)
		app_gpu_done(m, presenter, slice->start_ns, side_now(m));
	state->health[ANDROID_MARKERS].last_ns = side_now(m);
}

/* Returns whether the marker lies in a slice that is being followed. */
static bool follow(struct model *m, struct android_state *state, u32 tid, enum marker_kind kind)
{
	for (unsigned int i = 0; i < state->slice_count; i++) {
		struct open_slice *slice = &state->slices[i];

		if (slice->start_ns + LONGEST_SLICE_NS < side_now(m)) {
			note_anomaly(&state->health[ANDROID_MARKERS], ANOMALY_EXPIRED);
			state->slices[i--] = state->slices[--state->slice_count];
		} else if (slice->tid == tid) {
			slice->depth += kind == MARKER_END ? -1 : 1;
			if (!slice->depth) {
				end_slice(m, state, slice);
				*slice = state->slices[--state->slice_count];
			}
			return true;
		}
	}
	return false;
}

void markers_on_marker(struct model *m, void *context, const struct event *event)
{
	enum marker_kind kind = event->value[MARKER_KIND];
	u32 pid = event->value[MARKER_PID];
	struct android_state *state = context;
	struct android_process *process;

	if (!kind || follow(m, state, event->tid, kind) || kind <= MARKER_OTHER)
		return;
	if (kind == MARKER_COMPOSED)
		display_on_update(state, (struct screen_update){ side_now(m), side_now(m) });
	if (kind >= MARKER_COMPOSITOR) {
		process = process_of_pid(state, pid);
		if (process)
			process->composes = true;
		return;
	}
	if (state->slice_count < MAX_OPEN_SLICES)
		state->slices[state->slice_count++] =
			(struct open_slice){ side_now(m), event->tid, pid, 1, kind };
	if (kind == MARKER_QUEUE)
		queue_buffer(state, (struct queued_buffer){ side_now(m), pid, event->tid });
}
