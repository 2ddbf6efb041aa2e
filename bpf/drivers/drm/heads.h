/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Which display an event is about, where it names no card, and that display's series. */
#pragma once

#include "drm/state.h"

#define NO_MATCH (~0ULL)

MODEL_FN struct crtc *crtc_at(struct drm_state *drm, u32 index)
{
	return in_register(&drm->crtcs[bounded(index, MAX_CRTCS)]);
}

MODEL_FN struct head *head_at(struct drm_state *drm, u32 index, u32 number)
{
	return in_register(&crtc_at(drm, index)->heads[bounded(number, MAX_HEADS)]);
}

MODEL_FN bool crtc_in_range(struct drm_state *drm, u64 index)
{
	if (unlikely(index >= MAX_CRTCS))
		note_anomaly(&drm->health[DRM_FLIPS], ANOMALY_OUT_OF_RANGE);
	return index < MAX_CRTCS;
}

/* How badly an event fits a head. Cards count their vblanks apart, which tells them apart. */
MODEL_FN u64 head_misfit(struct model *m, struct drm_state *drm, u32 index, u32 number, u32 card,
			 u32 sequence, u64 now_ns)
{
	const struct head *head = head_at(drm, index, number);
	u64 elapsed_ns = distance(now_ns, head->seen_ns);
	/* An owed delivery is of the past. */
	u64 ahead =
		(now_ns < head->seen_ns ? head->sequence - sequence : sequence - head->sequence) +
		2;

	if (card && head->card)
		return card == head->card ? 0 : NO_MATCH;
	if (!sequence != !head->sequence || ahead > elapsed_ns / SHORTEST_PERIOD_NS + 6)
		return NO_MATCH;
	if (sequence && head->refresh.period_ns)
		ahead = distance(ahead, elapsed_ns / head->refresh.period_ns + 2);
	return 2 * ahead + 1 + !head->card;
}
VERIFIED_ONCE_WITH(drm_state, head_misfit,
		   (u32 index, u32 number, u32 card, u32 sequence, u64 now_ns), index, number, card,
		   sequence, now_ns)

/* The number of the head that an event is about. A stranger takes that of the stalest. */
MODEL_FN u32 head_find(struct model *m, struct drm_state *drm, u32 index, u32 card, u32 sequence,
		       u64 now_ns)
{
	u64 best_misfit = NO_MATCH;
	u32 best = 0, stalest = 0;
	struct head *head;

	if (!card && drm->follows_commits)
		card = drm->lone_card;
	head = head_at(drm, index, 0);
	if (likely(card && head->card == card)) {
		head->sequence = sequence;
		head->seen_ns = now_ns;
		return 0;
	}
	for (u32 i = 0; i < MAX_HEADS; i++) {
		u64 misfit;

		head = head_at(drm, index, i);
		if (head->seen_ns < head_at(drm, index, stalest)->seen_ns)
			stalest = i;
		if (!head->seen_ns)
			break;
		misfit = ONCE_WITH(m, drm, head_misfit, index, i, card, sequence, now_ns);
		if (misfit < best_misfit) {
			best_misfit = misfit;
			best = i;
		}
	}
	best = blurred(best_misfit == NO_MATCH ? stalest : best, now_ns);
	head = head_at(drm, index, best);
	if (best_misfit == NO_MATCH)
		__builtin_memset(head, 0, sizeof(*head));
	if (card && !head->card) {
		head->card = card;
		head->display = head->flips_cell = head->period_cell = 0;
		__builtin_memset(head->stage_histograms, 0, sizeof(head->stage_histograms));
	}
	head->crtc = index;
	head->number = best;
	head->sequence = sequence;
	head->seen_ns = now_ns;
	return best;
}
VERIFIED_ONCE_WITH(drm_state, head_find, (u32 index, u32 card, u32 sequence, u64 now_ns), index,
		   card, sequence, now_ns)

/* The same as a head, for an event that names no card. */
MODEL_FN struct head *head_of_event(struct model *m, struct drm_state *drm, u32 index, u32 sequence,
				    u64 now_ns)
{
	return head_at(drm, index, ONCE_WITH(m, drm, head_find, index, 0, sequence, now_ns));
}

MODEL_FN u64 head_key(const struct head *head, u32 metric)
{
	return series_key(metric, head->display, PROCESS_NONE, 0);
}

MODEL_FN void head_set_estimate(struct head *head, bool estimate)
{
	if (unlikely(!head->estimate == estimate)) {
		head->estimate = estimate ? METRIC_ESTIMATE : 0;
		head->flips_cell = 0;
	}
}

/* False when the table of displays is full. */
MODEL_FN bool head_open(struct model *m, struct head *head)
{
	if (unlikely(!head->display))
		head->display = display_number(m, head->card, head->crtc);
	return head->display;
}

MODEL_FN void head_show_period(struct model *m, struct head *head)
{
	if (head->refresh.period_ns)
		cell_at(m,
			cell_recent(m, &head->period_cell, head_key(head, METRIC_REFRESH_PERIOD)))
			->value = head->refresh.period_ns;
}
