/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/*
 * kbase's power domains. mali_pm_status gives a mask of powered cores, and repeats it after most
 * jobs, so only a change counts. On the new layout a request looks like a report, and the next
 * report of that domain says that it has settled. The old layout has events for requests.
 */
#pragma once

#include "kbase/slots.h"

#define KBASE_FIRST_DOMAIN 0x100 /* shader, then tiler and L2 in steps of 0x10 */
#define KBASE_SHADER 0
#define KBASE_TILER 1
#define KBASE_L2 2
#define KBASE_REPORTED (1ULL << 63)

/* NULL for the core stacks, which are not followed. */
MODEL_FN struct kbase_domain *kbase_domain_at(struct kbase_state *kbase, u32 index, u64 number)
{
	struct kbase_gpu *gpu = kbase_gpu_at(kbase, KBASE_POWER, index);

	if (!gpu || number >= KBASE_DOMAINS)
		return NULL;
	return &gpu->domains[bounded(number, KBASE_DOMAINS)];
}

MODEL_FN u64 kbase_domain_number(u32 id)
{
	return ((u64)id - KBASE_FIRST_DOMAIN) >> 4;
}

/* With the shaders off nothing runs, so whatever seems to was evicted. */
MODEL_FN void kbase_pause_slots(struct model *m, struct kbase_state *kbase, u32 index)
{
	for (u32 i = 0; i < KBASE_SLOTS; i++)
		kbase_slot_pause(m, &kbase->gpus[bounded(index, KBASE_GPUS)].slots[i]);
}

/*
 * A wake-up starts with a request for the tiler alone, where a report starts with L2. But the same
 * request is made on the GPUs that keep both on for good, so only their going off proves it.
 */
MODEL_FN void kbase_note_first_report(struct kbase_gpu *gpu, u32 number)
{
	if (number == KBASE_TILER && !gpu->domains[KBASE_L2].state.clock &&
	    !gpu->domains[KBASE_SHADER].state.clock)
		for (u32 i = 0; i < KBASE_DOMAINS; i++)
			gpu->domains[i].uncounted = true;
}

MODEL_FN void kbase_power_report(struct model *m, struct kbase_state *kbase, u32 index, u32 number,
				 u64 cores)
{
	struct kbase_domain *domain = kbase_domain_at(kbase, index, number);
	struct kbase_gpu *device = &kbase->gpus[bounded(index, KBASE_GPUS)];
	u32 gpu = kbase_gpu_number(m, kbase, index), on = cores != 0;
	u32 name = kbase->names.domains[bounded(number, KBASE_DOMAINS)];
	u64 ups = series_key(METRIC_POWER_UPS, gpu, PROCESS_NONE, name), now_ns = side_now(m);
	bool known, rose;

	if (!domain || (device->csf && number != KBASE_L2))
		return;
	kbase->health[KBASE_POWER].last_ns = now_ns;
	known = domain->state.clock;
	/* If the cores that were asked for are all that is on, the domain was off before. */
	rose = on && (known ? !domain->on : domain->requested_cores == cores);
	if (!known && on && !kbase->unnumbered_gpus)
		kbase_note_first_report(device, number);
	if (domain->rising_ns && on) {
		span_of_gpu(m, HISTORY_POWER, ups, domain->rising_ns, now_ns, 0);
		/* On the new layout L2 comes up through the tiler, with no request of its own. */
		if (number != KBASE_L2 || kbase->has_requests)
			histogram_observe(m,
					  series_key(METRIC_POWER_UP_TIME, gpu, PROCESS_NONE, name),
					  now_ns - domain->rising_ns);
	}
	domain->rising_ns = rose && !kbase->has_requests ? now_ns : 0;
	if (domain->requested_ns) {
		histogram_observe(m, series_key(METRIC_POWER_TRANSITION, gpu, PROCESS_NONE, name),
				  now_ns - domain->requested_ns);
		domain->requested_ns = domain->requested_cores = 0;
	}
	domain->repeat = domain->rising_ns ? 0 : cores | KBASE_REPORTED;
	if (known && domain->on == on)
		return;
	counter_add(m, ups, on ? rose : known && domain->uncounted);
	if (!on) {
		domain->uncounted = false;
		device->seen_off = true;
	}
	if (number == KBASE_SHADER && !on)
		kbase_pause_slots(m, kbase, index);
	domain->on = on;
	state_change(m, &domain->state,
		     series_key(METRIC_POWER_STATE, gpu, PROCESS_NONE,
				TWO_NAMES(name, on ? kbase->names.on : kbase->names.off)),
		     now_ns);
}

/* Whether a mali_pm_status tells anything. Most do not, and must cost next to nothing. */
MODEL_FN bool kbase_power_is_news(struct kbase_state *kbase, u32 index, u32 id, u64 cores)
{
	struct kbase_domain *domain = kbase_domain_at(kbase, index, kbase_domain_number(id));

	return domain && domain->repeat != (cores | KBASE_REPORTED);
}

/* mali_pm_power_on and mali_pm_power_off, of the old layout. */
MODEL_FN void kbase_on_power_request(struct model *m, struct kbase_state *kbase, u32 id, u64 cores,
				     bool up)
{
	struct kbase_domain *domain = kbase_domain_at(kbase, 0, kbase_domain_number(id));

	kbase->has_requests = true;
	if (!domain)
		return;
	if (!domain->requested_ns)
		domain->requested_ns = side_now(m);
	domain->requested_cores = up ? domain->requested_cores | cores : 0;
	domain->rising_ns = up && !domain->on ? domain->requested_ns : 0;
	domain->repeat = 0;
}
