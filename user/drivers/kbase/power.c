// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "drivers/kbase/power.h"

#include "drivers/kbase/devices.h"
#include "kbase/power.h"

void kbase_drop_core_power(struct model *m, struct kbase_state *kbase, u32 index)
{
	struct kbase_gpu *gpu = &kbase->gpus[index];

	for (u32 number = 0; !gpu->csf && gpu->number && number < KBASE_L2; number++) {
		u32 name = kbase->names.domains[number];

		state_forget(m, &gpu->domains[number].state, side_now(m));
		states_retract(m, METRIC_POWER_STATE, gpu->number, 0xffff, name);
		states_retract(m, METRIC_POWER_UPS, gpu->number, 0xffff, name);
	}
	gpu->csf = true;
}

/* Rockchip's Midgard driver leaves the cores "on", and has the platform cut their power. */
static bool is_doubted(const struct kbase_state *kbase)
{
	return kbase->unnumbered_gpus && !kbase->gpus->seen_off;
}

void kbase_review_power(struct driver_run *run, u64 now_ns)
{
	const char *model = json_string_value(json_object_get(run->context, "gpu"));
	struct kbase_state *kbase = run->state;
	bool *hidden = run->private;

	if (!run->kernel && model && kbase_is_csf(model))
		kbase_drop_core_power(run->model, kbase, 0);
	if (!is_doubted(kbase) && !*hidden)
		return;
	*hidden = is_doubted(kbase);
	for (u32 number = 0; number < KBASE_DOMAINS; number++) {
		u32 name = kbase->names.domains[number], gpu = kbase->gpus->number;
		u64 keys[] = { series_key(METRIC_POWER_UPS, gpu, PROCESS_NONE, name),
			       series_key(METRIC_POWER_STATE, gpu, PROCESS_NONE,
					  TWO_NAMES(name, kbase->names.on)) };

		for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
			cell_at(run->model, side_find(run->model, keys[i]))->hidden = *hidden;
	}
}

void kbase_explain_power(const struct driver_run *run, struct source *source)
{
	const struct kbase_state *kbase = run->state;

	if (source->state != SOURCE_ACTIVE)
		return;
	if (kbase->gpus->csf)
		source_explain_more(
			source, "csf", "",
			"L2 alone: firmware powers a CSF GPU's shaders and tiler unseen");
	else if (is_doubted(kbase))
		source_explain_more(
			source, "never-off", "",
			"no states yet: the cores have never read as off, and Rockchip's Midgard driver cuts their power without a word");
}
