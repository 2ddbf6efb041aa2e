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

/* KBASE_DOMAINS or more for the core stacks, which are not followed. */
MODEL_FN u64 kbase_domain_number(u64 id)
{
	return (id - KBASE_FIRST_DOMAIN) >> 4;
}

/* With the shaders off nothing runs, so whatever seems to was evicted. */
MODEL_FN void kbase_pause_slots(struct model *m, struct kbase_gpu *gpu)
{
	for (u32 i = 0; i < KBASE_SLOTS; i++)
		kbase_slot_pause(m, &gpu->slots[i]);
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

/* A key of the domain's, once its GPU has a number. */
MODEL_FN u64 kbase_domain_key(const struct kbase_state *kbase, const struct kbase_gpu *gpu,
			      u64 number, u32 metric, u32 state_name)
{
	return series_key(
		metric, gpu->number, PROCESS_NONE,
		TWO_NAMES(kbase->names.domains[bounded(number, KBASE_DOMAINS)], state_name));
}

#define DOMAIN_KEY(metric, state_name) kbase_domain_key(kbase, gpu, number, metric, state_name)

/* A report ends the power-up, or the request, that is under way. */
MODEL_FN void kbase_power_settled(struct model *m, struct kbase_state *kbase, u64 index, u64 number,
				  u64 cores, u64 now_ns)
{
	struct kbase_gpu *gpu = in_register(&kbase->gpus[bounded(index, KBASE_GPUS)]);
	struct kbase_domain *domain = in_register(&gpu->domains[bounded(number, KBASE_DOMAINS)]);

	if (domain->rising_ns && cores) {
		span_of_gpu(m, HISTORY_POWER, DOMAIN_KEY(METRIC_POWER_UPS, 0), domain->rising_ns,
			    now_ns, 0);
		/* On the new layout L2 comes up through the tiler, with no request of its own. */
		if (number != KBASE_L2 || kbase->has_requests)
			ONCE(m, histogram_count_shared,
			     histogram_kept(m, &domain->up_histogram,
					    DOMAIN_KEY(METRIC_POWER_UP_TIME, 0)),
			     now_ns - domain->rising_ns);
	}
	if (domain->requested_ns) {
		histogram_observe(m, DOMAIN_KEY(METRIC_POWER_TRANSITION, 0),
				  now_ns - domain->requested_ns);
		domain->requested_ns = domain->requested_cores = 0;
	}
}
VERIFIED_ONCE_WITH(kbase_state, kbase_power_settled, (u64 index, u64 number, u64 cores, u64 now_ns),
		   index, number, cores, now_ns)

/* The first report of a domain, and its first change. */
MODEL_FN void kbase_power_open(struct model *m, struct kbase_state *kbase, u64 index, u64 number,
			       u64 on)
{
	struct kbase_gpu *gpu = &kbase->gpus[bounded(index, KBASE_GPUS)];
	struct kbase_domain *domain = &gpu->domains[bounded(number, KBASE_DOMAINS)];

	kbase_gpu_number(m, kbase, index);
	if (!domain->state.clock && on && !kbase->unnumbered_gpus)
		kbase_note_first_report(gpu, number);
	domain->ups_cell = cell_number(m, DOMAIN_KEY(METRIC_POWER_UPS, 0));
	domain->state_cells[bounded(on, 2)] = cell_number(
		m, DOMAIN_KEY(METRIC_POWER_STATE, on ? kbase->names.on : kbase->names.off));
}
VERIFIED_ONCE_WITH(kbase_state, kbase_power_open, (u64 index, u64 number, u64 on), index, number,
		   on)

/* `on` is a constant, so that each way sheds the other's tests. */
MODEL_FN void kbase_power_change(struct model *m, struct kbase_state *kbase, struct kbase_gpu *gpu,
				 u64 index, u64 number, u64 cores, bool on)
{
	struct kbase_domain *domain = in_register(&gpu->domains[bounded(number, KBASE_DOMAINS)]);
	u64 now_ns;
	bool rose;

	if (unlikely(!domain->state.clock || !domain->state_cells[on]))
		ONCE_WITH(m, kbase, kbase_power_open, index, number, on);
	kbase->health[KBASE_POWER].last_ns = now_ns = side_now(m);
	/* If the cores that were asked for are all that is on, the domain was off before. */
	rose = on && (domain->state.clock ? !domain->on : domain->requested_cores == cores);
	if (domain->rising_ns | domain->requested_ns)
		ONCE_WITH(m, kbase, kbase_power_settled, index, number, cores, now_ns);
	domain->rising_ns = rose && !kbase->has_requests ? now_ns : 0;
	domain->repeat = domain->rising_ns ? 0 : ~cores;
	if (domain->state.clock && domain->on == on)
		return;
	if (rose || (!on && domain->state.clock && domain->uncounted))
		cell_at(m, domain->ups_cell)->value++;
	if (!on) {
		domain->uncounted = false;
		gpu->seen_off = true;
		if (number == KBASE_SHADER)
			kbase_pause_slots(m, gpu);
	}
	domain->on = on;
	state_enter(m, &domain->state, domain->state_cells[on], now_ns);
}

MODEL_FN void kbase_power_report(struct model *m, struct kbase_state *kbase, u64 index, u64 number,
				 u64 cores)
{
	struct kbase_gpu *gpu = in_register(&kbase->gpus[bounded(index, KBASE_GPUS)]);

	if (unlikely(index) && (!kbase_gpu_at(kbase, KBASE_POWER, index) ||
				gpu->domains[bounded(number, KBASE_DOMAINS)].repeat == ~cores))
		return;
	if (gpu->csf && number != KBASE_L2)
		return;
	if (cores)
		kbase_power_change(m, kbase, gpu, index, number, cores, true);
	else
		kbase_power_change(m, kbase, gpu, index, number, 0, false);
}
VERIFIED_ONCE_WITH(kbase_state, kbase_power_report, (u64 index, u64 number, u64 cores), index,
		   number, cores)

/* mali_pm_status. Most repeat what the first GPU told last, and must cost next to nothing. */
MODEL_FN void kbase_on_power_status(struct model *m, struct kbase_state *kbase, u64 index, u64 id,
				    u64 cores)
{
	u64 number = kbase_domain_number(id);

	opaque(number);
	if (number < KBASE_DOMAINS &&
	    unlikely(index || in_register(~kbase->gpus->domains[number].repeat) != cores))
		ONCE_WITH(m, kbase, kbase_power_report, index, number, cores);
}

/* mali_pm_power_on and mali_pm_power_off, of the old layout. */
MODEL_FN void kbase_on_power_request(struct model *m, struct kbase_state *kbase, u32 id, u64 cores,
				     bool up)
{
	u64 number = kbase_domain_number(id);
	struct kbase_domain *domain = &kbase->gpus->domains[bounded(number, KBASE_DOMAINS)];

	kbase->has_requests = true;
	if (number >= KBASE_DOMAINS)
		return;
	if (!domain->requested_ns)
		domain->requested_ns = side_now(m);
	domain->requested_cores = up ? domain->requested_cores | cores : 0;
	domain->rising_ns = up && !domain->on ? domain->requested_ns : 0;
	domain->repeat = 0;
}
