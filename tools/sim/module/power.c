// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Powers the cores up for work, and down once they have been idle for a while. */
#include <linux/moduleparam.h>

#include "sim.h"

#define POWER_DOWN_NS (40 * NSEC_PER_USEC)

static unsigned int power_up_us = 40;
module_param(power_up_us, uint, 0644);
static unsigned int idle_us = 800;
module_param(idle_us, uint, 0644);

static void wake_after(struct kbase_device *kbdev, u64 delay_ns)
{
	kbdev->power_due_ns = ktime_get_ns() + delay_ns;
	sim_timer_start(&kbdev->power_timer, kbdev->power_due_ns);
}

static void ask(struct kbase_device *kbdev, bool up)
{
	kbdev->power = up ? POWER_GOING_UP : POWER_GOING_DOWN;
	kbdev->power_asked_ns = ktime_get_ns();
	sim_note(kbdev, up ? NOTE_POWER_UP_ASKED : NOTE_POWER_DOWN_ASKED);
	wake_after(kbdev, up ? (u64)power_up_us * NSEC_PER_USEC : POWER_DOWN_NS);
}

/* Call whenever the number of unfinished jobs has changed. */
void power_update(struct kbase_device *kbdev)
{
	if (kbdev->power == POWER_OFF && kbdev->unfinished)
		ask(kbdev, true);
	else if (kbdev->power == POWER_ON && kbdev->unfinished)
		kbdev->power_due_ns = 0;
	else if (kbdev->power == POWER_ON && !kbdev->power_due_ns)
		wake_after(kbdev, (u64)idle_us * NSEC_PER_USEC);
}

static void step(struct kbase_device *kbdev)
{
	kbdev->power_due_ns = 0;
	switch (kbdev->power) {
	case POWER_GOING_UP:
		kbdev->power = POWER_ON;
		truth_power(kbdev);
		sim_note(kbdev, NOTE_POWER_UP);
		scheduler_fill(kbdev);
		sim_note(kbdev, NOTE_POWER_UP_IRQ);
		break;
	case POWER_ON:
		ask(kbdev, false);
		break;
	case POWER_GOING_DOWN:
		kbdev->power = POWER_OFF;
		truth_power(kbdev);
		sim_note(kbdev, NOTE_POWER_DOWN);
		break;
	case POWER_OFF:
		break;
	}
	power_update(kbdev);
}

static enum hrtimer_restart power_timer_expired(struct hrtimer *timer)
{
	struct kbase_device *kbdev = container_of(timer, struct kbase_device, power_timer);

	spin_lock(&kbdev->hwaccess_lock);
	if (kbdev->power_due_ns && ktime_get_ns() >= kbdev->power_due_ns)
		step(kbdev);
	spin_unlock(&kbdev->hwaccess_lock);
	return HRTIMER_NORESTART;
}

void power_init(struct kbase_device *kbdev)
{
	sim_timer_init(&kbdev->power_timer, power_timer_expired);
}
