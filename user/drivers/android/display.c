// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Screen updates by SurfaceFlinger's word, for a trace in which the kernel tells of none. */
#include "drivers/android/state.h"
#include "ledger/ledger.h"

/* The kernel's flips are better, and it is asked only now, since they may come a little later. */
static bool kernel_tells(struct model *m, u32 ours)
{
	for (u32 display = 1; display < MAX_DISPLAYS; display++)
		if (display != ours &&
		    side_find(m, series_key(METRIC_LAST_FLIP_AGE, display, PROCESS_NONE, 0)))
			return true;
	return false;
}

static u64 key_of(const struct android_state *state, u32 metric)
{
	return series_key(metric, state->display, PROCESS_NONE, 0);
}

static void count_late(struct android_state *state, const struct screen_update *update)
{
	const char *cause = update->judgement == JUDGED_COMPOSITOR ? "compositor" :
			    update->judgement == JUDGED_DISPLAY	   ? "display" :
								     "unknown";
	struct model *m = state->run->model;
	u64 key =
		series_key(METRIC_LATE_FRAMES, state->display, PROCESS_NONE, driver_name(m, cause));
	struct labels labels;
	struct label_text text;

	ledger_labels(state->run->ledger, key, &labels, &text);
	snapshot_add(ledger_notes(state->run->ledger), METRIC_LATE_FRAMES, &labels, 1);
	span_stream(m, key, update->began_ns, update->at_ns, 0);
}

static void count_update(struct android_state *state, const struct screen_update *update)
{
	u32 estimate = update->judgement ? 0 : METRIC_ESTIMATE;
	struct model *m = state->run->model;
	u64 key;

	state->outdone |= kernel_tells(m, state->display);
	if (!state->outdone && !state->display)
		state->display = display_number(m, driver_name(m, "surfaceflinger"), 0);
	if (state->outdone || !state->display)
		return;
	key = key_of(state, METRIC_FLIPS | estimate);
	state->health[ANDROID_DISPLAY].last_ns = side_now(m);
	counter_add(m, key, 1);
	span_stream(m, key, update->at_ns, update->at_ns, 0);
	if (state->updated_ns && update->at_ns >= state->updated_ns)
		histogram_observe(m, key_of(state, METRIC_FLIP_INTERVAL | estimate),
				  update->at_ns - state->updated_ns);
	state->updated_ns = later_of(state->updated_ns, update->at_ns);
	cell_at(m, cell_number(m, key_of(state, METRIC_LAST_FLIP_AGE)))->value = state->updated_ns;
	if (update->judgement > JUDGED_ON_TIME)
		count_late(state, update);
}

void display_release(struct android_state *state, u64 before_ns)
{
	const struct screen_update *first = state->updates, *end = first + state->update_count;

	/* Of one from before the start, the kernel could not have told. */
	while (first < end && first->at_ns < ledger_start_ns(state->run->ledger))
		first++;
	if (before_ns != FOREVER_NS && (first == end || first->at_ns >= before_ns))
		return;
	for (unsigned int i = 0; i < state->update_count; i++)
		count_update(state, &state->updates[i]);
	state->update_count = 0;
}

void display_on_update(struct android_state *state, struct screen_update update)
{
	if (!update.judgement && state->health[ANDROID_TIMELINE].last_ns)
		return;
	display_release(state, state->update_count == MAX_HELD_UPDATES ?
				       FOREVER_NS :
				       excess_of(update.at_ns, ANDROID_HOLD_NS));
	if (state->display || state->outdone)
		count_update(state, &update);
	else
		state->updates[state->update_count++] = update;
}
