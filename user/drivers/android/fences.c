// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* A GPU driver's fences, from creation to signal: a frame's wait for the GPU, and never busy time. */
#include <ctype.h>
#include <string.h>

#include "drivers/android/state.h"
#include "model/pending.h"

struct open_fence {
	u64 created_ns;
	u32 pid;
};

/* kgsl's timeline ends in "NAME(PID)-THREAD(TID)", for a trace that has no column of processes. */
bool fences_parse(const char *text, size_t length, struct event *event)
{
	const char *close = memmem(text, length, ")-", 2), *at = close;

	while (at && at > text && isdigit((u8)at[-1]))
		at--;
	if (close && at > text && at[-1] == '(')
		for (; at < close; at++)
			event->value[FENCE_OWNER] = event->value[FENCE_OWNER] * 10 + (*at - '0');
	return event_has(event, FENCE_SEQUENCE);
}

static bool is_of_gpu(const struct event *event)
{
	const char *driver = event->string[0];

	return !strncmp(driver, "mali", 4) || !strcmp(driver, "kgsl-timeline");
}

/* Perfetto keeps 32 bits of a context. */
static u64 context_key(const struct event *event)
{
	return PENDING_FENCE + (u64)(u32)event->value[FENCE_CONTEXT];
}

void fences_on_init(struct model *m, void *context, const struct event *event)
{
	struct android_state *state = context;
	struct open_fence *fence;

	if (!is_of_gpu(event))
		return;
	state->health[ANDROID_FENCES].last_ns = side_now(m);
	fence = pending_put(m, context_key(event), event->value[FENCE_SEQUENCE]);
	if (fence)
		*fence = (struct open_fence){ side_now(m),
					      (u32)event->value[FENCE_OWNER] ?: event_pid(event) };
}

/* The signal comes from a kernel thread, which says nothing of the owner. */
void fences_on_signal(struct model *m, void *state, const struct event *event)
{
	const struct open_fence *fence =
		is_of_gpu(event) ?
			pending_find(m, context_key(event), event->value[FENCE_SEQUENCE]) :
			NULL;
	struct presenter *presenter = fence ? presenter_of(m, fence->pid, side_now(m)) : NULL;

	if (presenter)
		app_gpu_done(m, presenter, fence->created_ns, side_now(m));
	pending_delete(fence);
}
