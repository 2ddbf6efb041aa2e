// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* CSF from r44 on: firmware records when a group is active, and the driver drains that later. */
#include <linux/moduleparam.h>

#include "sim.h"

#define MAX_RECORDS 4096

static unsigned long gpu_metrics_tp_emit_interval_ns = 500 * NSEC_PER_MSEC;
module_param(gpu_metrics_tp_emit_interval_ns, ulong, 0444);

/* Of the first GPU alone, whose lock covers them. */
static struct record {
	struct kbase_context *kctx;
	u64 raw_ns;
	bool active;
} records[MAX_RECORDS];
static unsigned int record_count;
static struct kbase_device *device;
static struct hrtimer timer;

void kbase_gpu_metrics_ctx_start_activity(struct kbase_context *kctx, u64 timestamp_ns);
void kbase_gpu_metrics_ctx_end_activity(struct kbase_context *kctx, u64 timestamp_ns);

__probed void kbase_gpu_metrics_ctx_start_activity(struct kbase_context *kctx, u64 timestamp_ns)
{
	barrier();
}

__probed void kbase_gpu_metrics_ctx_end_activity(struct kbase_context *kctx, u64 timestamp_ns)
{
	barrier();
}

static void drain(void)
{
	struct record *record;

	for (record = records; record < records + record_count; record++)
		if (record->active)
			kbase_gpu_metrics_ctx_start_activity(record->kctx, record->raw_ns);
		else
			kbase_gpu_metrics_ctx_end_activity(record->kctx, record->raw_ns);
	record_count = 0;
}

static enum hrtimer_restart timer_expired(struct hrtimer *unused)
{
	spin_lock(&device->hwaccess_lock);
	drain();
	spin_unlock(&device->hwaccess_lock);
	return HRTIMER_NORESTART;
}

static void activity_note(const struct note *note)
{
	if (note->kbdev != device)
		return;
	if (note->kind == NOTE_CONTEXT_CLOSED || record_count == MAX_RECORDS)
		drain();
	if (note->kind != NOTE_RUN_BEGAN && note->kind != NOTE_RUN_ENDED)
		return;
	if (!record_count)
		sim_timer_start(&timer, ktime_get_ns() + gpu_metrics_tp_emit_interval_ns);
	records[record_count++] =
		(struct record){ note->kctx, ktime_get_raw_ns(), note->kind == NOTE_RUN_BEGAN };
}

static int activity_load(struct kbase_device *first)
{
	sim_timer_init(&timer, timer_expired);
	device = first;
	return 0;
}

static void activity_unload(void)
{
	if (device)
		hrtimer_cancel(&timer);
}

const struct family activity_family = {
	.note = activity_note,
	.load = activity_load,
	.unload = activity_unload,
};
