// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Fires an Adreno's events: slot 0 is its one ring, and a job is a command batch. */
#include <linux/device.h>
#include <linux/math64.h>
#include <linux/module.h>

#include "sim.h"

#define DEVICE "kgsl-3d0"
#define BATCH_EOF 0x100
#define BATCH_SYNC 0x400
#define STATE_ACTIVE 2
#define STATE_SLUMBER 0x80
#define HARD_FAULT 2
#define LONGEST_BURST 4

struct batch {
	unsigned int context;
	unsigned int timestamp;
	unsigned int flags;
	u64 start_ticks;
	u64 retire_ticks;
};

#define CREATE_TRACE_POINTS
#include "kgsl_events.h"

/* A 3xx gives no ticks, and tells of finished batches late, several at once. */
static bool adreno_3xx;
module_param(adreno_3xx, bool, 0444);

static struct batch finished[LONGEST_BURST];
static unsigned int finished_count, clock_hertz;
static int inflight;

/* 19.2 MHz, on a counter that has nothing to do with the kernel's clock. */
static u64 ticks_at(u64 time_ns)
{
	return adreno_3xx ? 0 : div_u64(time_ns * 12, 625) + (1ULL << 40);
}

static struct batch batch_of(const struct job *job)
{
	return (struct batch){ job->kctx->id + 1, job->serial, job->serial % 3 ? 0 : BATCH_EOF };
}

static void retire(const struct job *job, bool more_to_come)
{
	struct batch *batch = &finished[finished_count++];
	unsigned int i;

	*batch = batch_of(job);
	batch->start_ticks = ticks_at(job->start_ns);
	batch->retire_ticks = ticks_at(ktime_get_ns());
	if (job->ending != END_DONE)
		trace_adreno_cmdbatch_fault(batch, HARD_FAULT);
	if (adreno_3xx && more_to_come && finished_count < LONGEST_BURST)
		return;
	for (i = 0; i < finished_count; i++)
		trace_adreno_cmdbatch_retired(&finished[i], --inflight);
	finished_count = 0;
}

static void job_note(const struct note *note)
{
	struct batch batch = batch_of(note->job);

	switch (note->kind) {
	case NOTE_ARRIVED:
		if (batch.timestamp % 4 == 1)
			trace_adreno_cmdbatch_queued(
				&(struct batch){ batch.context, 0, BATCH_SYNC }, 1);
		trace_adreno_cmdbatch_queued(&batch, 1);
		break;
	case NOTE_SUBMITTED:
		trace_adreno_cmdbatch_submitted(&batch, ++inflight, ticks_at(ktime_get_ns()));
		break;
	case NOTE_EVICTED:
		inflight--;
		break;
	case NOTE_RUN_ENDED:
		retire(note->job, note->kbdev->slots[0].next);
		break;
	case NOTE_FAULT_RAISED:
		trace_kgsl_mmu_pagefault(DEVICE, 0x7000, note->kctx->tgid, "read");
		break;
	default:
		break;
	}
}

static void kgsl_note(const struct note *note)
{
	unsigned int hertz = note->kbdev->clock_mhz * 1000000;

	if (note->job)
		job_note(note);
	else if (note->kind == NOTE_POWER_UP_ASKED)
		trace_kgsl_pwr_request_state(DEVICE, STATE_ACTIVE);
	else if (note->kind == NOTE_POWER_UP)
		trace_kgsl_pwr_set_state(DEVICE, STATE_ACTIVE);
	else if (note->kind == NOTE_POWER_DOWN_ASKED)
		trace_kgsl_pwr_request_state(DEVICE, STATE_SLUMBER);
	else if (note->kind == NOTE_POWER_DOWN)
		trace_kgsl_pwr_set_state(DEVICE, STATE_SLUMBER);
	if (note->kind == NOTE_POWER_UP || note->kind == NOTE_CLOCK_CHANGED) {
		trace_kgsl_pwrlevel(DEVICE, hertz, clock_hertz);
		clock_hertz = hertz;
	}
}

/* /sys/class/kgsl/kgsl-3d0 is there to be found; work goes through /dev/gpusim. */
static struct class kgsl_class = { .name = "kgsl" };
static struct device *node;

static int kgsl_load(struct kbase_device *first)
{
	int error = class_register(&kgsl_class);

	if (error)
		return error;
	node = device_create(&kgsl_class, first->mdev.parent, 0, NULL, DEVICE);
	if (IS_ERR(node))
		class_unregister(&kgsl_class);
	return PTR_ERR_OR_ZERO(node);
}

static void kgsl_unload(void)
{
	if (IS_ERR_OR_NULL(node))
		return;
	device_unregister(node);
	class_unregister(&kgsl_class);
}

const struct family kgsl_family = {
	.note = kgsl_note,
	.load = kgsl_load,
	.unload = kgsl_unload,
	.traits = TRAIT_NOT_KBASE | TRAIT_NO_SOFT_STOP | TRAIT_ONE_SLOT,
};
