/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/*
 * The simulated GPU's parts. The core schedules jobs and power, and tells each family of trace
 * events that is linked in what happened, in the real driver's order.
 *
 * The kbase_* types carry the real driver's names for the members that CO-RE reads.
 */
#ifndef GPUSIM_SIM_H
#define GPUSIM_SIM_H

#include <linux/hrtimer.h>
#include <linux/miscdevice.h>
#include <linux/sched.h>
#include <linux/spinlock.h>
#include <linux/version.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

#include "gpusim_abi.h"

#define MAX_GPUS 8
#define PRIORITIES 3
#define ADDRESS_SPACES 16
#define NOMINAL_MHZ 800

/* A probe must find each function under its name, with its arguments where the ABI puts them. */
#define __probed noinline __used __attribute__((noipa))

/* Why a run ends. A stop may be raised to a later one here, never lowered. */
enum ending {
	END_DONE,
	END_FAULT,
	END_SOFT_STOP,
	END_HARD_STOP,
	END_RESET,
};

struct job {
	struct list_head link; /* in its context's queue, or the device's list to post */
	struct kbase_context *kctx;
	struct gpusim_job asked; /* work_ns counts down, and fault_pages clears once served */
	struct dma_fence *fence;
	u64 submit_ns;
	u64 start_ns;
	u64 whole_ns, counted_ns; /* its work, and how much of that the counters have seen */
	u32 serial;		  /* within its context, from 1 */
	u8 atom_id;
	enum ending ending;
};

struct kbase_context {
	struct kbase_device *kbdev;
	u32 id;
	pid_t tgid;
	pid_t pid;
	int as_nr;
	uid_t uid;
	char comm[TASK_COMM_LEN];
	struct context_queue {
		struct list_head jobs;
		struct list_head turn; /* in the slot's round robin while it has jobs */
	} queues[GPUSIM_SLOTS][PRIORITIES];
	DECLARE_BITMAP(atoms, GPUSIM_MAX_JOBS + 1);
	wait_queue_head_t posted;
	unsigned int outstanding;
	unsigned int on_hardware;
	u32 submitted;
	u64 pages;
	bool closing;
	bool barred; /* a family keeps its jobs off the hardware */
	struct {
		struct list_head link;
		u64 since_ns;
		int csg_nr;
		int last_csg_nr;
	} group;		 /* CSF only */
	struct list_head listed; /* for debugfs */
};

struct slot {
	struct kbase_device *kbdev;
	struct list_head turns[PRIORITIES];
	struct job *head;
	struct job *next;
	struct hrtimer timer;
	u64 due_ns;
	u64 working_since_ns;
	u64 stop_ns; /* when a stop takes effect, or 0 */
	enum ending stop;
	unsigned int ticks;
	bool blocked;	/* NEXT takes nothing until HEAD ends */
	bool told_stop; /* the soft-stop of the job in NEXT has been told already */
	unsigned int pairs;
	bool stalled; /* HEAD waits for a page fault */
};

struct kbase_as {
	unsigned int number;
	struct work_struct work_pagefault;
	struct slot *stalled;
	u64 fault_since_ns;
	bool serving;
};

enum power_state {
	POWER_OFF,
	POWER_GOING_UP,
	POWER_ON,
	POWER_GOING_DOWN,
};

struct kbase_device {
	struct miscdevice mdev;
	char devname[16];
	struct platform_device *parent;
	u32 id;
	spinlock_t hwaccess_lock; /* guards all below, and every context of the device */
	struct slot slots[GPUSIM_SLOTS];
	struct list_head to_post;
	struct work_struct done_work;
	struct work_struct reset_work;
	struct hrtimer tick;
	bool ticking;
	unsigned int unfinished;
	u32 contexts_made;
	u64 pages;
	unsigned int clock_mhz;
	enum power_state power;
	struct hrtimer power_timer;
	u64 power_asked_ns;
	u64 power_due_ns;
	struct kbase_as as[ADDRESS_SPACES];
	/* The real member lies this far in, beyond the reach of a BPF load's 16-bit offset. */
	u8 distance[177 * 1024];
	struct kbase_context *as_to_kctx[ADDRESS_SPACES];
};

/* All but NOTE_ARRIVED and NOTE_POSTED come under hwaccess_lock, with interrupts off. */
enum note_kind {
	NOTE_CONTEXT_OPENED,
	NOTE_CONTEXT_CLOSED,
	NOTE_ARRIVED, /* in the submitting task */
	NOTE_QUEUED,
	NOTE_SUBMITTED, /* written to NEXT */
	NOTE_EVICTED,	/* taken out of NEXT */
	NOTE_MARKED_FOR_RETURN,
	NOTE_RUN_BEGAN,
	NOTE_RUN_ENDED,
	NOTE_SLOTS_CHANGED,
	NOTE_SOFT_STOPPED,
	NOTE_COMPLETED,
	NOTE_POSTED,
	NOTE_TICK,
	NOTE_RESET,
	NOTE_POWER_UP_ASKED,
	NOTE_POWER_UP,
	NOTE_POWER_UP_IRQ, /* after the waiting jobs were submitted */
	NOTE_POWER_CHECKED,
	NOTE_POWER_DOWN_ASKED,
	NOTE_POWER_DOWN,
	NOTE_CLOCK_CHANGED,
	NOTE_PAGES_CHANGED,
	NOTE_SPACE_TAKEN,
	NOTE_SPACE_RELEASED,
	NOTE_FAULT_RAISED, /* a family that serves it stalls the slot */
	NOTE_FAULT_SERVED,
};

struct note {
	enum note_kind kind;
	struct kbase_device *kbdev;
	struct kbase_context *kctx; /* or NULL */
	struct job *job;	    /* or NULL */
};

/* An event that can be fired by name, from its printed numbers. */
struct playable {
	const char *name;
	void (*fire)(const u64 *values);
};

#define PLAYER(event, ...)                     \
	static void play_##event(const u64 *v) \
	{                                      \
		trace_##event(__VA_ARGS__);    \
	}
/* clang-format off */
#define PLAYABLE(event) { #event, play_##event }
/* clang-format on */

enum trait {
	TRAIT_OLD_SCHEDULER = 1 << 0, /* r8: priority stops nothing, and NEXT has other fates */
	TRAIT_NO_SOFT_STOP = 1 << 1,
	TRAIT_FIRMWARE = 1 << 2, /* CSF: the job manager's events exist and never fire */
	TRAIT_NOT_KBASE = 1 << 3,
	TRAIT_ONE_SLOT = 1 << 4,
};

struct family {
	void (*note)(const struct note *note);
	long (*ioctl)(struct kbase_context *kctx, unsigned int command, void __user *argument);
	int (*load)(struct kbase_device *first); /* once the GPUs are there */
	void (*unload)(void);			 /* whether or not load() ran */
	const struct playable *playables;	 /* ends with an empty one */
	const char *gpuinfo;
	unsigned int traits;
};

/* device.c */
extern unsigned int sim_traits;
extern const char *sim_gpuinfo;
void sim_note(struct kbase_device *kbdev, enum note_kind kind);
void sim_note_context(struct kbase_context *kctx, enum note_kind kind);
void sim_note_job(struct job *job, enum note_kind kind);
const struct playable *sim_playable(unsigned int index);
void sim_add_pages(struct kbase_context *kctx, s64 pages);
void sim_post(struct job *job);

/* scheduler.c; all but init and stop want hwaccess_lock held */
void scheduler_init(struct kbase_device *kbdev);
void scheduler_stop(struct kbase_device *kbdev);
void scheduler_add(struct job *job);
void scheduler_fill(struct kbase_device *kbdev);
void scheduler_resume(struct slot *slot);
void scheduler_set_clock(struct kbase_device *kbdev, unsigned int mhz);
void scheduler_kill(struct kbase_context *kctx);

/* power.c */
void power_init(struct kbase_device *kbdev);
void power_update(struct kbase_device *kbdev);

/* play.c */
long play_find(const struct gpusim_name __user *name);
long play_events(struct kbase_device *kbdev, struct gpusim_play __user *request);

/* truth.c */
int truth_init(void);
void truth_exit(void);
void truth_run(const struct job *job, u64 end_ns);
void truth_power(const struct kbase_device *kbdev);
void truth_clock(const struct kbase_device *kbdev);
void truth_fault(const struct job *job, u64 since_ns);
void truth_group(const struct kbase_context *kctx, bool resident);

#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 10, 0)
#define sim_assign_str(field, text) __assign_str(field)
#else
#define sim_assign_str(field, text) __assign_str(field, text)
#endif

static inline void sim_timer_init(struct hrtimer *timer,
				  enum hrtimer_restart (*expired)(struct hrtimer *))
{
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 13, 0)
	hrtimer_setup(timer, expired, CLOCK_MONOTONIC, HRTIMER_MODE_ABS_HARD);
#else
	hrtimer_init(timer, CLOCK_MONOTONIC, HRTIMER_MODE_ABS_HARD);
	timer->function = expired;
#endif
}

/* Timers are moved, never cancelled, under the lock: a handler checks that it is still due. */
static inline void sim_timer_start(struct hrtimer *timer, u64 due_ns)
{
	hrtimer_start(timer, ns_to_ktime(due_ns), HRTIMER_MODE_ABS_HARD);
}

#endif
