// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Fires a Mali-400's events. Slot 0 is the core PP0, slot 1 is GP, and slot 2 is PP1. */
#include <linux/fs.h>
#include <linux/module.h>

#include "sim.h"

#define CREATE_TRACE_POINTS
#include "utgard_events.h"

#define TIMELINE_START (1 << 24)
#define TIMELINE_STOP (2 << 24)
#define CHANNEL_GP 1
#define CHANNEL_PP0 5
#define JOB_COUNTER 9
#define COUNT_PER_JOB 1000

/* Early releases have the timeline event alone. */
static bool core_active = true;
module_param(core_active, bool, 0644);

static void utgard_note(const struct note *note)
{
	bool began = note->kind == NOTE_RUN_BEGAN, is_gp;
	unsigned int core, channel;

	if (!began && note->kind != NOTE_RUN_ENDED)
		return;
	is_gp = note->job->asked.slot == 1;
	core = note->job->asked.slot / 2;
	channel = (is_gp ? CHANNEL_GP : CHANNEL_PP0 + core) << 16;
	if (began) {
		trace_mali_timeline_event(channel, 1, note->job->serial, 0, 0, 0);
		trace_mali_timeline_event(TIMELINE_START | channel, note->kctx->tgid,
					  note->kctx->pid, 0, 0, 0);
	} else {
		trace_mali_hw_counter(JOB_COUNTER, COUNT_PER_JOB);
		trace_mali_timeline_event(TIMELINE_STOP | channel, COUNT_PER_JOB, 0, 0, 0, 0);
	}
	if (core_active)
		trace_mali_core_active(note->kctx->tgid, began, is_gp, core, 1, note->job->serial);
}

/* The real driver's device is there to be found; work goes through /dev/gpusim. */
static const struct file_operations no_ops = { .owner = THIS_MODULE };
static struct miscdevice node = { .minor = MISC_DYNAMIC_MINOR, .name = "mali", .fops = &no_ops };
static bool registered;

static int utgard_load(struct kbase_device *first)
{
	int error;

	node.parent = first->mdev.parent;
	error = misc_register(&node);
	registered = !error;
	return error;
}

static void utgard_unload(void)
{
	if (registered)
		misc_deregister(&node);
}

const struct family utgard_family = {
	.note = utgard_note,
	.load = utgard_load,
	.unload = utgard_unload,
	.traits = TRAIT_NOT_KBASE | TRAIT_NO_SOFT_STOP,
};
