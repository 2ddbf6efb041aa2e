/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* A power domain of any driver: its states, which the driver names, and requests to change. */
#pragma once

#include "model/account.h"

/* One lock of the driver covers it. */
struct domain {
	struct state state;
	u32 name;
	u64 asked_ns; /* when a change that is under way was requested, or 0 */
	u32 asked_on;
	u32 on;
};

MODEL_FN bool domain_is_off(const struct domain *domain)
{
	return domain->state.clock && !domain->on;
}

/* Of several requests for one change, the first counts. */
MODEL_FN void domain_ask(struct domain *domain, bool on, u64 now_ns)
{
	if (domain->asked_ns && domain->asked_on == on)
		return;
	domain->asked_ns = now_ns;
	domain->asked_on = on;
}

/* `state` is a name's number, and `on` says whether that state is a powered one. */
MODEL_FN void domain_settle(struct model *m, struct domain *domain, u32 gpu, u32 state, bool on,
			    u64 now_ns)
{
	u64 ups = series_key(METRIC_POWER_UPS, gpu, PROCESS_NONE, domain->name);
	u64 asked_ns = domain->asked_on == on ? domain->asked_ns : 0;
	bool changed = domain->state.clock ? domain->on != on : asked_ns != 0;

	state_change(
		m, &domain->state,
		series_key(METRIC_POWER_STATE, gpu, PROCESS_NONE, TWO_NAMES(domain->name, state)),
		now_ns);
	domain->on = on;
	counter_add(m, ups, changed && on);
	if (changed && on)
		span_of_gpu(m, HISTORY_POWER, ups, asked_ns ? asked_ns : now_ns, now_ns, 0);
	if (changed && asked_ns)
		histogram_observe(
			m, series_key(METRIC_POWER_TRANSITION, gpu, PROCESS_NONE, domain->name),
			now_ns - asked_ns);
	if (changed && asked_ns && on)
		histogram_observe(m,
				  series_key(METRIC_POWER_UP_TIME, gpu, PROCESS_NONE, domain->name),
				  now_ns - asked_ns);
	if (changed || asked_ns)
		domain->asked_ns = 0;
}

MODEL_FN void domain_forget(struct model *m, struct domain *domain, u64 now_ns)
{
	state_forget(m, &domain->state, now_ns);
	domain->asked_ns = 0;
}
