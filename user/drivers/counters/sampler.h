/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Takes one GPU's samples from its reader to the ledger. */
#pragma once

#include "drivers/counters/split.h"
#include "snapshots/hardware.h"

#define SAMPLER_QUEUE 96

struct sampler {
	struct reader reader;
	struct source *source;
	u32 gpu;
	u32 period_ns;	     /* 0: a sample is taken on request */
	struct split *split; /* or NULL */
	u16 counter_names[HW_COUNTERS];

	u64 sampled_ns;	  /* when the ring was last emptied */
	u64 last_end_ns;  /* of the latest sample */
	u64 published_ns; /* when the counts last went to the ledger */
	u64 covered_ns;	  /* by the samples so far; the caller clears it */
	u64 sample_count;
	u64 counts[HW_COUNTERS]; /* while there is no split */
	bool saturated;

	/* For a timeline: the step that is being gathered, and what each track shows. */
	bool has_timeline;
	u16 figure_names[HARDWARE_FIGURES];
	struct sample step;
	u64 shown[HARDWARE_FIGURES];

	/* Samples wait here until the jobs' events have caught up with them. */
	size_t queued;
	struct sample queue[SAMPLER_QUEUE];
};

/* Fills one of zeros. After an error, which `why` explains, it needs no closing. */
int sampler_open(struct sampler *sampler, struct driver_run *run, const struct kernel_gpu *gpu,
		 struct source *why);

/* Publishes what is left. */
void sampler_close(struct sampler *sampler, struct driver_run *run);

/* `now`: what has been counted so far is wanted in the ledger. An error ends the reader. */
int sampler_poll(struct sampler *sampler, struct driver_run *run, u64 events_ns, bool now);

/* How often it must be polled, or 0 for once a second. */
u64 sampler_poll_period_ns(const struct sampler *sampler);
