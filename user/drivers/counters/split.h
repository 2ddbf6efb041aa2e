/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Gives each sample's counts to the processes whose jobs ran during it. */
#pragma once

#include "drivers/counters/reader.h"
#include "drivers/driver.h"

/* A longer sample that held several processes is given to none. */
#define SPLIT_LONGEST_NS (2500 * NS_PER_US)
#define SPLIT_OWNERS 32
#define SPLIT_RUNS 1024

struct split_owner {
	u32 owner;		 /* as model/process.h has it; 0 for a free entry */
	u32 estimated;		 /* a bit for each set of slots in which it has shared a sample */
	bool has_run;		 /* since its counts were last taken */
	u64 last_ns;		 /* when it last ran */
	u64 counts[HW_COUNTERS]; /* not scaled */
	/* Its recent counts and the time that they took, which give its rates. */
	float recent[HW_COUNTERS];
	float recent_ns[SLOT_SETS];
	u32 sample_ns[SLOT_SETS]; /* in the sample at hand */
};

struct split {
	struct split_owner owners[SPLIT_OWNERS]; /* the first two: unknown, and other */
	u64 exact[HW_COUNTERS];

	struct model *model;
	u32 gpu;
	u8 set_sizes[SLOT_SETS];
	u8 sets[SLOT_SETS][HW_COUNTERS]; /* the family's counters */
	u8 engine_sets[MAX_ENGINES];	 /* a bit for each that holds the engine; 0 until known */
	bool overflowed;
	unsigned int run_count;
	struct split_run {
		u64 start_ns, end_ns;
		u8 owner, sets;
	} runs[SPLIT_RUNS];
};

extern const u8 split_counter_sets[HW_COUNTERS];

/* NULL when memory runs out. Free it with free(). */
struct split *split_create(struct model *m, u32 gpu, const struct family *family);

/* The samples are in order, on the events' clock, and none ends later than the events reach. */
void split_samples(struct split *split, struct ledger *ledger, const struct sample *samples,
		   size_t count);

/* Once the counts have been taken: clears them, and lets the rates forget some of the past. */
void split_turn_over(struct split *split);
