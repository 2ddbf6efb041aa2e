// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The scheduler of a CSF GPU: a context's jobs run only while its group holds a firmware slot. */
#include <linux/moduleparam.h>

#include "csf.h"

#define MAX_CSG_SLOTS 8

static unsigned int csg_slots = MAX_CSG_SLOTS;
module_param(csg_slots, uint, 0444);

static struct firmware {
	struct kbase_context *residents[MAX_CSG_SLOTS];
	struct list_head waiting;
} firmwares[MAX_GPUS];

__weak void csf_trace(enum group_step step, const struct kbase_context *kctx)
{
}

static bool has_queued_jobs(const struct kbase_context *kctx)
{
	int slot, level;

	for (slot = 0; slot < GPUSIM_SLOTS; slot++)
		for (level = 0; level < PRIORITIES; level++)
			if (!list_empty(&kctx->queues[slot][level].jobs))
				return true;
	return false;
}

static void wait_for_slot(struct firmware *firmware, struct kbase_context *kctx)
{
	kctx->group.since_ns = ktime_get_ns();
	list_add_tail(&kctx->group.link, &firmware->waiting);
}

static void take_off(struct firmware *firmware, struct kbase_context *kctx)
{
	truth_group(kctx, true);
	csf_trace(GROUP_STOPPED, kctx);
	if (has_queued_jobs(kctx)) {
		wait_for_slot(firmware, kctx);
		csf_trace(GROUP_SUSPENDED, kctx);
	}
	firmware->residents[kctx->group.csg_nr] = NULL;
	kctx->group.last_csg_nr = kctx->group.csg_nr;
	kctx->group.csg_nr = -1;
	kctx->barred = true;
	csf_trace(GROUP_CLEANED, kctx);
}

/* An empty slot, or else one whose group is idle or has had its turn. -1 if there is none. */
static int make_room(struct firmware *firmware)
{
	int number;

	for (number = 0; number < csg_slots; number++)
		if (!firmware->residents[number])
			return number;
	for (number = 0; number < csg_slots; number++) {
		struct kbase_context *kctx = firmware->residents[number];

		if (!kctx->on_hardware && (kctx->barred || !has_queued_jobs(kctx))) {
			take_off(firmware, kctx);
			return number;
		}
	}
	return -1;
}

static void hand_out_slots(struct firmware *firmware, struct kbase_device *kbdev)
{
	int number;

	if (kbdev->power != POWER_ON)
		return;
	while (!list_empty(&firmware->waiting) && (number = make_room(firmware)) >= 0) {
		struct kbase_context *kctx =
			list_first_entry(&firmware->waiting, struct kbase_context, group.link);

		list_del_init(&kctx->group.link);
		truth_group(kctx, false);
		firmware->residents[number] = kctx;
		kctx->group.csg_nr = number;
		kctx->group.since_ns = ktime_get_ns();
		kctx->barred = false;
		csf_trace(GROUP_STARTED, kctx);
	}
	/* With nobody left to make way for, a group whose turn was over goes on. */
	for (number = 0; number < csg_slots && list_empty(&firmware->waiting); number++)
		if (firmware->residents[number])
			firmware->residents[number]->barred = false;
	scheduler_fill(kbdev);
}

static void tick(struct firmware *firmware)
{
	struct kbase_context *oldest = NULL;
	int number;

	for (number = 0; number < csg_slots; number++) {
		struct kbase_context *kctx = firmware->residents[number];

		if (!kctx)
			continue;
		csf_trace(GROUP_TICKED, kctx);
		if (!oldest || kctx->group.since_ns < oldest->group.since_ns)
			oldest = kctx;
	}
	if (oldest && !list_empty(&firmware->waiting))
		oldest->barred = true;
}

static void csf_note(const struct note *note)
{
	struct firmware *firmware = &firmwares[note->kbdev->id];
	struct kbase_context *kctx = note->kctx;
	int number;

	switch (note->kind) {
	case NOTE_CONTEXT_OPENED:
		INIT_LIST_HEAD(&kctx->group.link);
		kctx->group.csg_nr = -1;
		kctx->barred = true;
		return;
	case NOTE_QUEUED:
		csf_trace(GROUP_KICKED, kctx);
		if (kctx->group.csg_nr < 0 && list_empty(&kctx->group.link)) {
			wait_for_slot(firmware, kctx);
			csf_trace(GROUP_MADE_RUNNABLE, kctx);
		}
		break;
	case NOTE_CONTEXT_CLOSED:
		csf_trace(GROUP_DESCHEDULED, kctx);
		list_del(&kctx->group.link);
		if (kctx->group.csg_nr >= 0)
			take_off(firmware, kctx);
		break;
	case NOTE_RUN_ENDED:
		if (note->job->ending == END_FAULT && !(note->job->asked.flags & GPUSIM_FATAL))
			csf_trace(GROUP_FAULTED, kctx);
		else if (note->job->ending == END_HARD_STOP)
			csf_trace(GROUP_TIMED_OUT, kctx);
		if (note->job->ending == END_FAULT)
			csf_trace(GROUP_KILLED, kctx);
		if (!kctx->on_hardware && !has_queued_jobs(kctx))
			csf_trace(GROUP_IDLE, kctx);
		return;
	case NOTE_TICK:
		tick(firmware);
		break;
	case NOTE_POWER_DOWN_ASKED:
		for (number = 0; number < csg_slots; number++)
			if (firmware->residents[number])
				take_off(firmware, firmware->residents[number]);
		return;
	case NOTE_POWER_UP:
	case NOTE_POWER_CHECKED:
		break;
	default:
		return;
	}
	hand_out_slots(firmware, note->kbdev);
}

static int csf_load(struct kbase_device *first)
{
	int gpu;

	for (gpu = 0; gpu < MAX_GPUS; gpu++)
		INIT_LIST_HEAD(&firmwares[gpu].waiting);
	return csg_slots && csg_slots <= MAX_CSG_SLOTS ? 0 : -EINVAL;
}

const struct family csf_family = {
	.note = csf_note,
	.load = csf_load,
	.gpuinfo = "Mali-G610 4 cores r0p0 0xA867",
	.traits = TRAIT_FIRMWARE | TRAIT_NO_SOFT_STOP,
};
