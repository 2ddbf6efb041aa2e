/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/*
 * msm's jobs pass through the DRM scheduler too. Once msm's own events prove to carry exact
 * times, its driver claims the jobs, and the scheduler's leaves them alone. Drivers share nothing
 * but the store, so the claim is an entry there.
 */
#pragma once

#include "model/side.h"

#define MSM_CLAIM_KEY entry_key(TABLE_NAMES, 0x6d736d)

MODEL_FN void msm_claim_jobs(struct model *m)
{
	side_claim(m, TABLE_NAMES, MSM_CLAIM_KEY);
}

MODEL_FN bool msm_has_jobs(struct model *m)
{
	return side_find(m, MSM_CLAIM_KEY);
}
