/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* What user space keeps to pair a text that leaves out what a live kernel tells. */
#pragma once

#include "model/pending.h"

#define SCHED_UNNAMED_JOBS 64
#define SCHED_ENTITIES 64

struct sched_guesses {
	/* Jobs on the hardware whose fence or slot is not named, oldest first. */
	struct unnamed_job {
		struct pending_key key;
		u32 engine;
		u32 slot;
	} hidden[SCHED_UNNAMED_JOBS], slotless[SCHED_UNNAMED_JOBS];
	struct guessed_entity {
		u64 address;
		u32 owner;
		u32 slot;
	} entities[SCHED_ENTITIES];
	u64 last_ids[2];
	u32 hidden_count;
	u32 slotless_count;
	u32 entity_count;
	u32 surplus; /* hand-overs in a row that found too many jobs in `hidden` */
	u32 guessing_slots;
	u32 guessed_ends;
};
