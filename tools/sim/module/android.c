// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Fires gpu_frequency, and gpu_work_period with each uid's busy time. */
#include <linux/moduleparam.h>

#include "sim.h"

#define CREATE_TRACE_POINTS
#include "android_events.h"

#define MAX_UIDS 16
#define LONGEST_PERIOD_NS (500 * NSEC_PER_MSEC)

/* r44 to r47 send a summary twice a second. Later ones also report when a uid goes idle. */
static bool work_period_r44;
module_param(work_period_r44, bool, 0644);

/* Times here are on the raw monotonic clock, as the event's are. */
struct period {
	uid_t uid;
	unsigned int running;
	u64 start_ns; /* 0 while there is nothing to report */
	u64 end_ns;
	u64 active_ns;
};

static struct meter {
	struct kbase_device *kbdev;
	struct hrtimer timer;
	bool armed;
	struct period periods[MAX_UIDS];
} meters[MAX_GPUS];

static void advance(struct period *period)
{
	u64 now_ns = ktime_get_raw_ns();

	if (period->running)
		period->active_ns += now_ns - period->end_ns;
	period->end_ns = now_ns;
}

static void report(struct meter *meter, struct period *period)
{
	if (period->running)
		advance(period);
	trace_gpu_work_period(meter->kbdev->id, period->uid, period->start_ns, period->end_ns,
			      period->active_ns);
	period->active_ns = 0;
	period->start_ns = period->running ? period->end_ns : 0;
}

static enum hrtimer_restart meter_expired(struct hrtimer *timer)
{
	struct meter *meter = container_of(timer, struct meter, timer);
	struct period *period;

	spin_lock(&meter->kbdev->hwaccess_lock);
	meter->armed = false;
	for (period = meter->periods; period < meter->periods + MAX_UIDS; period++) {
		if (period->start_ns)
			report(meter, period);
		meter->armed |= period->running > 0;
	}
	if (meter->armed)
		sim_timer_start(timer, ktime_get_ns() + LONGEST_PERIOD_NS);
	spin_unlock(&meter->kbdev->hwaccess_lock);
	return HRTIMER_NORESTART;
}

/* Fewer jobs run at once than there are periods, so an idle one can always make room. */
static struct period *period_of(struct meter *meter, uid_t uid)
{
	struct period *period, *spare = NULL;

	for (period = meter->periods; period < meter->periods + MAX_UIDS; period++) {
		if (period->start_ns && period->uid == uid)
			return period;
		if (!period->running && (!spare || spare->start_ns))
			spare = period;
	}
	if (spare->start_ns)
		report(meter, spare);
	spare->uid = uid;
	spare->start_ns = ktime_get_raw_ns();
	return spare;
}

static void count_run(const struct note *note, int change)
{
	struct meter *meter = &meters[note->kbdev->id];
	struct period *period;

	if (!meter->kbdev) {
		meter->kbdev = note->kbdev;
		sim_timer_init(&meter->timer, meter_expired);
	}
	period = period_of(meter, note->kctx->uid);
	advance(period);
	period->running += change;
	if (!period->running && !work_period_r44)
		report(meter, period);
	if (!meter->armed)
		sim_timer_start(&meter->timer, ktime_get_ns() + LONGEST_PERIOD_NS);
	meter->armed = true;
}

static void android_note(const struct note *note)
{
	const struct kbase_device *kbdev = note->kbdev;

	switch (note->kind) {
	case NOTE_RUN_BEGAN:
		count_run(note, 1);
		break;
	case NOTE_RUN_ENDED:
		count_run(note, -1);
		break;
	case NOTE_POWER_UP:
	case NOTE_CLOCK_CHANGED:
		/* The second argument is the clock's index, whatever its name says. */
		if (kbdev->power == POWER_ON)
			trace_gpu_frequency(kbdev->clock_mhz * 1000, 0);
		break;
	case NOTE_POWER_DOWN:
		trace_gpu_frequency(0, 0);
		break;
	default:
		break;
	}
}

static void android_unload(void)
{
	unsigned int gpu;

	for (gpu = 0; gpu < MAX_GPUS; gpu++)
		if (meters[gpu].kbdev)
			hrtimer_cancel(&meters[gpu].timer);
}

PLAYER(gpu_frequency, v[0], v[1])
PLAYER(gpu_work_period, v[0], v[1], v[2], v[3], v[4])

static const struct playable playables[] = {
	PLAYABLE(gpu_frequency),
	PLAYABLE(gpu_work_period),
	{},
};

const struct family android_family = {
	.note = android_note,
	.unload = android_unload,
	.playables = playables,
};
