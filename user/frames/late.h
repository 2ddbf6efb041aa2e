/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The one place where a late flip, an app's late frame or a pause is counted and announced. */
#pragma once

#include "frames/activity.h"
#include "model/frame.h"

struct late_frames;

/* `target_ns` is every frame's budget, or 0. NULL when memory runs out. The caller frees it. */
struct late_frames *late_frames_create(struct ledger *ledger, struct model *m, u64 target_ns);

/* Each takes the model's record. */
void late_frames_add_flip(struct late_frames *frames, const struct late_flip *late);
void late_frames_add_present(struct late_frames *frames, const struct late_present *late);

/* Completes the frames whose GPU must have reported by now. */
void late_frames_settle(struct late_frames *frames, u64 now_ns);

/* What began before now is no part of the result. */
void late_frames_reset(struct late_frames *frames, u64 now_ns);

/* Whether any is left for a later late_frames_settle(). */
bool late_frames_wait(const struct late_frames *frames);
