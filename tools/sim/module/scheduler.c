// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Job slots as kbase drives them: HEAD and NEXT, priorities, stops, evictions and resets. */
#include <linux/math64.h>
#include <linux/moduleparam.h>

#include "sim.h"

#define HARD_STOP_NS (25 * NSEC_PER_USEC)
#define SOFT_STOP_TICKS 2
#define RESET_TICKS_AFTER_HARD_STOP 5

static unsigned int tick_ms = 100;
module_param(tick_ms, uint, 0644);
static unsigned int soft_stop_us = 100;
module_param(soft_stop_us, uint, 0644);
static unsigned int hard_stop_ticks = 50;
module_param(hard_stop_ticks, uint, 0644);
static unsigned int stop_next_every;
module_param(stop_next_every, uint, 0644);

#define for_each_slot(slot, kbdev) \
	for (slot = (kbdev)->slots; slot < (kbdev)->slots + GPUSIM_SLOTS; slot++)

static int level_of(const struct job *job)
{
	return GPUSIM_HIGH - job->asked.priority;
}

static struct slot *slot_of(const struct job *job)
{
	return &job->kctx->kbdev->slots[job->asked.slot];
}

static struct context_queue *queue_of(const struct job *job)
{
	return &job->kctx->queues[job->asked.slot][level_of(job)];
}

static void join_turns(struct job *job)
{
	if (list_empty(&queue_of(job)->turn))
		list_add_tail(&queue_of(job)->turn, &slot_of(job)->turns[level_of(job)]);
}

static void finish(struct job *job)
{
	struct kbase_device *kbdev = job->kctx->kbdev;

	kbdev->unfinished--;
	list_add_tail(&job->link, &kbdev->to_post);
	queue_work(system_highpri_wq, &kbdev->done_work);
}

/* A job that left the hardware unfinished goes back to the front of its context's queue. */
static void give_back(struct job *job)
{
	if (job->kctx->closing) {
		job->ending = END_HARD_STOP;
		finish(job);
		return;
	}
	list_add(&job->link, &queue_of(job)->jobs);
	join_turns(job);
}

/* The highest priority first, and its contexts in turn. */
static struct job *pull(struct slot *slot)
{
	struct context_queue *queue;
	int level;

	for (level = 0; level < PRIORITIES; level++) {
		list_for_each_entry(queue, &slot->turns[level], turn) {
			struct job *job = list_first_entry(&queue->jobs, struct job, link);

			if (job->kctx->barred)
				continue;
			list_del(&job->link);
			list_del_init(&queue->turn);
			if (!list_empty(&queue->jobs))
				join_turns(job);
			return job;
		}
	}
	return NULL;
}

/* There are more address spaces than jobs on the hardware, so one is always to be had. */
static void take_address_space(struct kbase_context *kctx)
{
	struct kbase_context **owners = kctx->kbdev->as_to_kctx;
	int number = 0;

	while (number < ADDRESS_SPACES && owners[number])
		number++;
	if (number == ADDRESS_SPACES) {
		for (number = 0; owners[number]->on_hardware; number++)
			;
		sim_note_context(owners[number], NOTE_SPACE_RELEASED);
		owners[number]->as_nr = -1;
	}
	owners[number] = kctx;
	kctx->as_nr = number;
	sim_note_context(kctx, NOTE_SPACE_TAKEN);
}

/* Takes the work done since the last call off the running job. */
static void count_work(struct slot *slot, u64 now_ns)
{
	u64 *left_ns = &slot->head->asked.work_ns;
	u64 done_ns = (now_ns - slot->working_since_ns) * slot->kbdev->clock_mhz;

	if (!slot->stalled)
		*left_ns -= min(*left_ns, DIV_ROUND_UP_ULL(done_ns, NOMINAL_MHZ));
	slot->working_since_ns = now_ns;
}

static void arm(struct slot *slot)
{
	const struct gpusim_job *asked = &slot->head->asked;

	slot->due_ns = U64_MAX;
	if (slot->stalled || asked->flags & GPUSIM_HANG)
		return;
	slot->due_ns = slot->working_since_ns;
	if (!asked->fault_pages)
		slot->due_ns +=
			DIV_ROUND_UP_ULL(asked->work_ns * NOMINAL_MHZ, slot->kbdev->clock_mhz);
	if (slot->stop_ns)
		slot->due_ns = min(slot->due_ns, slot->stop_ns);
	sim_timer_start(&slot->timer, slot->due_ns);
}

static void begin_run(struct slot *slot, u64 now_ns)
{
	slot->head->start_ns = now_ns;
	slot->working_since_ns = now_ns;
	slot->ticks = 0;
	sim_note_job(slot->head, NOTE_RUN_BEGAN);
	arm(slot);
}

static void fill(struct slot *slot)
{
	struct kbase_device *kbdev = slot->kbdev;
	struct job *job;

	while (kbdev->power == POWER_ON && !slot->blocked && !slot->next && (job = pull(slot))) {
		if (job->kctx->as_nr < 0)
			take_address_space(job->kctx);
		job->kctx->on_hardware++;
		sim_note_job(job, NOTE_SUBMITTED);
		if (slot->head) {
			slot->next = job;
		} else {
			slot->head = job;
			begin_run(slot, ktime_get_ns());
		}
		sim_note(kbdev, NOTE_SLOTS_CHANGED);
	}
	if (slot->head && !kbdev->ticking && tick_ms) {
		kbdev->ticking = true;
		sim_timer_start(&kbdev->tick, ktime_get_ns() + (u64)tick_ms * NSEC_PER_MSEC);
	}
}

void scheduler_fill(struct kbase_device *kbdev)
{
	struct slot *slot;

	for_each_slot(slot, kbdev) fill(slot);
}

static void evict_next(struct slot *slot)
{
	struct job *job = slot->next;

	slot->blocked = true;
	if (!job)
		return;
	slot->next = NULL;
	job->kctx->on_hardware--;
	sim_note_job(job, NOTE_EVICTED);
	/* The interrupt of a job fault empties NEXT without a word. */
	if (slot->head->ending != END_FAULT) {
		sim_note_job(job, NOTE_MARKED_FOR_RETURN);
		sim_note(slot->kbdev, NOTE_SLOTS_CHANGED);
	}
	give_back(job);
}

static bool next_is_kin(const struct slot *slot)
{
	return slot->next && slot->next->kctx == slot->head->kctx;
}

static void ask_stop(struct slot *slot, enum ending stop)
{
	bool soft = stop == END_SOFT_STOP;

	if (next_is_kin(slot) || (soft && sim_traits & TRAIT_OLD_SCHEDULER))
		evict_next(slot);
	slot->blocked = true;
	if (stop <= slot->stop)
		return;
	slot->stop = stop;
	if (soft && slot->head->asked.flags & GPUSIM_STUBBORN)
		return;
	slot->stop_ns = ktime_get_ns() + (soft ? soft_stop_us * NSEC_PER_USEC : HARD_STOP_NS);
	arm(slot);
}

static void end_run(struct slot *slot, enum ending ending, u64 now_ns)
{
	struct kbase_device *kbdev = slot->kbdev;
	struct job *job = slot->head;
	bool by_worker;

	job->ending = ending;
	if (ending == END_FAULT && next_is_kin(slot) && !(sim_traits & TRAIT_OLD_SCHEDULER))
		evict_next(slot);
	by_worker = slot->blocked && ending != END_FAULT;
	job->kctx->on_hardware--;
	truth_run(job, now_ns);
	sim_note_job(job, NOTE_RUN_ENDED);
	if (ending == END_SOFT_STOP && !slot->told_stop)
		sim_note_job(job, NOTE_SOFT_STOPPED);

	slot->head = slot->next;
	slot->next = NULL;
	slot->due_ns = U64_MAX;
	slot->stop_ns = 0;
	slot->stop = END_DONE;
	slot->blocked = slot->stalled = false;
	if (slot->head)
		begin_run(slot, now_ns);
	sim_note(kbdev, NOTE_SLOTS_CHANGED);

	if (ending == END_SOFT_STOP) {
		give_back(job);
	} else {
		sim_note_job(job, NOTE_COMPLETED);
		finish(job);
	}
	sim_note(kbdev, NOTE_POWER_CHECKED);
	/* Jobs that were taken off come back through a worker; others start in the interrupt. */
	if (by_worker || slot->told_stop)
		queue_work(system_highpri_wq, &kbdev->done_work);
	else
		fill(slot);
	power_update(kbdev);
}

/* One interrupt finds HEAD done and the job behind it soft-stopped, and tells the second first. */
static void end_and_stop_next(struct slot *slot, u64 now_ns)
{
	slot->told_stop = true;
	sim_note_job(slot->next, NOTE_SOFT_STOPPED);
	end_run(slot, END_DONE, now_ns);
	end_run(slot, END_SOFT_STOP, now_ns);
	slot->told_stop = false;
}

static void slot_interrupt(struct slot *slot, u64 now_ns)
{
	struct gpusim_job *asked = &slot->head->asked;

	count_work(slot, now_ns);
	if (asked->fault_pages) {
		sim_note_job(slot->head, NOTE_FAULT_RAISED);
		if (!slot->stalled)
			asked->fault_pages = 0;
		arm(slot);
	} else if (!asked->work_ns && slot->next && stop_next_every &&
		   ++slot->pairs % stop_next_every == 0) {
		end_and_stop_next(slot, now_ns);
	} else if (!asked->work_ns) {
		end_run(slot, asked->flags & (GPUSIM_FAIL | GPUSIM_FATAL) ? END_FAULT : END_DONE,
			now_ns);
	} else if (slot->stop_ns && now_ns >= slot->stop_ns) {
		end_run(slot, slot->stop, now_ns);
	} else {
		arm(slot);
	}
}

static enum hrtimer_restart slot_timer_expired(struct hrtimer *timer)
{
	struct slot *slot = container_of(timer, struct slot, timer);
	u64 now_ns;

	spin_lock(&slot->kbdev->hwaccess_lock);
	now_ns = ktime_get_ns();
	if (slot->head && now_ns >= slot->due_ns)
		slot_interrupt(slot, now_ns);
	spin_unlock(&slot->kbdev->hwaccess_lock);
	return HRTIMER_NORESTART;
}

/* The page fault that stalled this slot has been served. */
void scheduler_resume(struct slot *slot)
{
	count_work(slot, ktime_get_ns());
	slot->head->asked.fault_pages = 0;
	slot->stalled = false;
	arm(slot);
}

void scheduler_set_clock(struct kbase_device *kbdev, unsigned int mhz)
{
	struct slot *slot;

	for_each_slot(slot, kbdev) if (slot->head) count_work(slot, ktime_get_ns());
	kbdev->clock_mhz = mhz;
	truth_clock(kbdev);
	sim_note(kbdev, NOTE_CLOCK_CHANGED);
	for_each_slot(slot, kbdev) if (slot->head) arm(slot);
}

static void make_way(struct slot *slot, const struct job *job)
{
	if (sim_traits & (TRAIT_OLD_SCHEDULER | TRAIT_NO_SOFT_STOP))
		return;
	if (slot->next && level_of(job) < level_of(slot->next))
		evict_next(slot);
	if (slot->head && level_of(job) < level_of(slot->head))
		ask_stop(slot, END_SOFT_STOP);
}

void scheduler_add(struct job *job)
{
	struct kbase_device *kbdev = job->kctx->kbdev;

	kbdev->unfinished++;
	list_add_tail(&job->link, &queue_of(job)->jobs);
	join_turns(job);
	sim_note_job(job, NOTE_QUEUED);
	make_way(slot_of(job), job);
	power_update(kbdev);
	scheduler_fill(kbdev);
}

/* The context is closing: its waiting jobs are dropped, and its running ones hard-stopped. */
void scheduler_kill(struct kbase_context *kctx)
{
	struct kbase_device *kbdev = kctx->kbdev;
	struct job *job, *after;
	struct slot *slot;
	int level;

	kctx->closing = true;
	for_each_slot(slot, kbdev)
	{
		for (level = 0; level < PRIORITIES; level++) {
			struct context_queue *queue = &kctx->queues[slot - kbdev->slots][level];

			list_del_init(&queue->turn);
			list_for_each_entry_safe(job, after, &queue->jobs, link) {
				list_del(&job->link);
				give_back(job);
			}
		}
		if (slot->next && slot->next->kctx == kctx)
			evict_next(slot);
		if (!slot->head || slot->head->kctx != kctx)
			continue;
		ask_stop(slot, END_HARD_STOP);
		if (slot->head->asked.flags & GPUSIM_HANG)
			schedule_work(&kbdev->reset_work);
	}
	power_update(kbdev);
}

static void watch_slot(struct slot *slot)
{
	slot->ticks++;
	if (hard_stop_ticks && slot->ticks >= hard_stop_ticks + RESET_TICKS_AFTER_HARD_STOP)
		schedule_work(&slot->kbdev->reset_work);
	else if (hard_stop_ticks && slot->ticks >= hard_stop_ticks)
		ask_stop(slot, END_HARD_STOP);
	else if (slot->ticks >= SOFT_STOP_TICKS && !(sim_traits & TRAIT_NO_SOFT_STOP))
		ask_stop(slot, END_SOFT_STOP);
}

static enum hrtimer_restart tick_expired(struct hrtimer *timer)
{
	struct kbase_device *kbdev = container_of(timer, struct kbase_device, tick);
	struct slot *slot;

	spin_lock(&kbdev->hwaccess_lock);
	for_each_slot(slot, kbdev) if (slot->head) watch_slot(slot);
	sim_note(kbdev, NOTE_TICK);
	kbdev->ticking = kbdev->unfinished && tick_ms;
	if (kbdev->ticking)
		sim_timer_start(timer, ktime_get_ns() + (u64)tick_ms * NSEC_PER_MSEC);
	spin_unlock(&kbdev->hwaccess_lock);
	return HRTIMER_NORESTART;
}

/* Every job on the hardware gets an ordinary STOP, the one in NEXT too. */
static void reset_worker(struct work_struct *work)
{
	struct kbase_device *kbdev = container_of(work, struct kbase_device, reset_work);
	struct slot *slot;
	int number;

	spin_lock_irq(&kbdev->hwaccess_lock);
	sim_note(kbdev, NOTE_RESET);
	for (number = 0; number < ADDRESS_SPACES; number++)
		kbdev->as[number].stalled = NULL;
	for_each_slot(slot, kbdev)
	{
		while (slot->head) {
			slot->blocked = true;
			end_run(slot, END_RESET, ktime_get_ns());
		}
	}
	spin_unlock_irq(&kbdev->hwaccess_lock);
}

static void done_worker(struct work_struct *work)
{
	struct kbase_device *kbdev = container_of(work, struct kbase_device, done_work);
	struct job *job, *after;
	LIST_HEAD(done);

	spin_lock_irq(&kbdev->hwaccess_lock);
	scheduler_fill(kbdev);
	list_splice_init(&kbdev->to_post, &done);
	spin_unlock_irq(&kbdev->hwaccess_lock);
	list_for_each_entry_safe(job, after, &done, link)
		sim_post(job);
}

void scheduler_init(struct kbase_device *kbdev)
{
	struct slot *slot;
	int level;

	INIT_LIST_HEAD(&kbdev->to_post);
	INIT_WORK(&kbdev->done_work, done_worker);
	INIT_WORK(&kbdev->reset_work, reset_worker);
	sim_timer_init(&kbdev->tick, tick_expired);
	for_each_slot(slot, kbdev)
	{
		slot->kbdev = kbdev;
		sim_timer_init(&slot->timer, slot_timer_expired);
		for (level = 0; level < PRIORITIES; level++)
			INIT_LIST_HEAD(&slot->turns[level]);
	}
}

void scheduler_stop(struct kbase_device *kbdev)
{
	struct slot *slot;
	int number;

	hrtimer_cancel(&kbdev->tick);
	for_each_slot(slot, kbdev) hrtimer_cancel(&slot->timer);
	for (number = 0; number < ADDRESS_SPACES; number++)
		if (kbdev->as[number].work_pagefault.func)
			cancel_work_sync(&kbdev->as[number].work_pagefault);
	cancel_work_sync(&kbdev->reset_work);
	cancel_work_sync(&kbdev->done_work);
}
