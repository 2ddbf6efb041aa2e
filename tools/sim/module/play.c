// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Fires a client's list of events past the scheduler: replays, benchmarks and odd events. */
#include <linux/completion.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>

#include "sim.h"

#define MAX_EVENTS (1 << 20)
#define BATCH 128
#define BATCH_GAP_NS (50 * NSEC_PER_USEC)
/* An event this near is waited for in the interrupt: a timer would come too late. */
#define SPIN_NS (10 * NSEC_PER_USEC)

struct player {
	struct kbase_device *kbdev;
	struct gpusim_play request;
	struct gpusim_event *events; /* each index is replaced by its struct playable */
	u64 total;
	u32 position;
	u64 origin_ns;
	struct hrtimer timer;
	struct completion finished;
};

long play_find(const struct gpusim_name __user *name)
{
	const struct playable *playable;
	struct gpusim_name wanted;
	unsigned int index;

	if (copy_from_user(&wanted, name, sizeof(wanted)))
		return -EFAULT;
	for (index = 0; (playable = sim_playable(index)); index++)
		if (!strncmp(playable->name, wanted.text, sizeof(wanted.text)))
			return index;
	return -ENOENT;
}

static void fire_one(struct player *player)
{
	const struct gpusim_event *event = &player->events[player->position];

	((const struct playable *)(uintptr_t)event->index)->fire(event->values);
	if (++player->position == player->request.count)
		player->position = 0;
}

static bool is_finished(const struct player *player)
{
	return player->request.fired == player->total;
}

/* Interrupts are off meanwhile, so under -icount the time is this loop's instructions alone. */
static void fire_batch(struct player *player)
{
	unsigned int i, count = min_t(u64, BATCH, player->total - player->request.fired);
	unsigned long flags;
	u64 since_ns;

	spin_lock_irqsave(&player->kbdev->hwaccess_lock, flags);
	since_ns = ktime_get_ns();
	for (i = 0; i < count; i++)
		fire_one(player);
	player->request.elapsed_ns += ktime_get_ns() - since_ns;
	spin_unlock_irqrestore(&player->kbdev->hwaccess_lock, flags);
	player->request.fired += count;
}

/* Returns when to go on. */
static u64 fire_due(struct player *player)
{
	u64 due_ns = 0;
	int count;

	spin_lock(&player->kbdev->hwaccess_lock);
	for (count = 0; count < BATCH && !is_finished(player); count++) {
		due_ns = player->origin_ns + player->events[player->position].at_ns;
		if (due_ns > ktime_get_ns() + SPIN_NS)
			break;
		while (ktime_get_ns() < due_ns)
			barrier();
		fire_one(player);
		player->request.fired++;
		if (!player->position)
			player->origin_ns = due_ns;
	}
	spin_unlock(&player->kbdev->hwaccess_lock);
	return due_ns - SPIN_NS / 2;
}

static enum hrtimer_restart player_timer_expired(struct hrtimer *timer)
{
	struct player *player = container_of(timer, struct player, timer);

	if (player->request.pace == GPUSIM_TIMED) {
		hrtimer_set_expires(timer, ns_to_ktime(fire_due(player)));
	} else {
		fire_batch(player);
		hrtimer_set_expires(timer, ktime_add_ns(ktime_get(), BATCH_GAP_NS));
	}
	if (!is_finished(player))
		return HRTIMER_RESTART;
	complete(&player->finished);
	return HRTIMER_NORESTART;
}

static int play_from_timer(struct player *player)
{
	int error;

	init_completion(&player->finished);
	sim_timer_init(&player->timer, player_timer_expired);
	player->origin_ns = ktime_get_ns() + BATCH_GAP_NS;
	hrtimer_start(&player->timer, ktime_get(), HRTIMER_MODE_ABS_PINNED_HARD);
	error = wait_for_completion_interruptible(&player->finished);
	hrtimer_cancel(&player->timer);
	return error ? -EINTR : 0;
}

static int play_from_task(struct player *player)
{
	while (!is_finished(player)) {
		if (signal_pending(current))
			return -EINTR;
		fire_batch(player);
		cond_resched();
	}
	return 0;
}

static int load_events(struct player *player)
{
	const struct gpusim_play *request = &player->request;
	size_t size = request->count * sizeof(*player->events);
	u32 i;

	if (request->count > MAX_EVENTS)
		return -E2BIG;
	if (!request->count || !request->repeats || request->pace > GPUSIM_FLAT_OUT_IRQ)
		return -EINVAL;
	player->events = vmalloc(size);
	if (!player->events)
		return -ENOMEM;
	if (copy_from_user(player->events, u64_to_user_ptr(request->events), size))
		return -EFAULT;
	for (i = 0; i < request->count; i++) {
		player->events[i].index = (uintptr_t)sim_playable(player->events[i].index);
		if (!player->events[i].index)
			return -ENOENT;
	}
	player->total = (u64)request->count * request->repeats;
	return 0;
}

long play_events(struct kbase_device *kbdev, struct gpusim_play __user *request)
{
	struct player *player = kzalloc(sizeof(*player), GFP_KERNEL);
	int error = -EFAULT;

	if (!player)
		return -ENOMEM;
	player->kbdev = kbdev;
	if (copy_from_user(&player->request, request, sizeof(*request)))
		goto out;
	player->request.fired = player->request.elapsed_ns = 0;
	error = load_events(player);
	if (error)
		goto out;
	if (player->request.pace == GPUSIM_FLAT_OUT)
		error = play_from_task(player);
	else
		error = play_from_timer(player);
	if (copy_to_user(request, &player->request, sizeof(*request)))
		error = -EFAULT;
out:
	vfree(player->events);
	kfree(player);
	return error;
}
